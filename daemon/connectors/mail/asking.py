"""Finds "when are you free?" in ordinary mail."""

import html
import re
from email.message import Message

from .limits import MAX_BODY
from .mime import content_of, headers, subject_of

_ASKS = re.compile(
    r"""
    \b(?: when | (?:what|which)\ (?:time|day|date)s? )\b [^.?!]{0,40}? \b(?:
        you (?: ['’]re | \ are | \ be | \ might\ be | ['’]d\ be )? \ (?:free|available)
        | suits?\ you | (?: works? | best | good | convenient )\ for\ you
        | (?:can|could)\ we\ (?:meet|talk)
    )\b
    | \b(?: are\ you | would\ you\ be | will\ you\ be )\ (?:free|available)\b
    | \b(?: send | share | know | what )\b [^.?!]{0,20} \byour\ availabilit
    """,
    re.IGNORECASE | re.VERBOSE,
)
_QUOTATION = re.compile(
    r"^(?:>|On .{0,200}\n?.{0,100}wrote:|-- ?$|-{3,} ?(?:Original|Forwarded)|From: )", re.MULTILINE
)
_MARKUP = re.compile(r"<style[^<]*|<[^<>]*>", re.IGNORECASE)


def question_in(message: Message) -> str:
    """The sentences that ask for free times, with their neighbours. No other text goes on."""
    automatic = "".join(headers(message, "Auto-Submitted")).lower() not in ("", "no")
    if automatic or any(name in message for name in ("List-Id", "List-Unsubscribe")):
        return ""
    parts = {part.get_content_type(): part for part in reversed(list(message.walk()))}
    part = parts.get("text/plain", parts.get("text/html"))
    text = content_of(part)[: 4 * MAX_BODY].decode(errors="replace") if part is not None else ""
    if "text/plain" not in parts:
        text = re.sub(r"(?i)<br|<div|<p\b", r"\n\n\g<0>", text.partition("<blockquote")[0])
        text = html.unescape(_MARKUP.sub(" ", text))
    text = _QUOTATION.split(text[:MAX_BODY].replace("\r", ""), maxsplit=1)[0]
    for paragraph in (*re.split(r"\n\s*\n", text), subject_of(message)):
        sentences = re.split(r"(?<=[.?!]) ", " ".join(paragraph.split()))
        for number, sentence in enumerate(sentences):
            if _ASKS.search(sentence):
                return " ".join(s[:300] for s in sentences[max(number - 1, 0) : number + 2])
    return ""
