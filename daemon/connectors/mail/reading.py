"""Turns the bytes of a mail into a `Mail` (iMIP, RFC 6047)."""

import codecs
import html
import re
from datetime import UTC, datetime, timedelta, tzinfo
from email import message_from_bytes, policy
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import cast, get_args

from ....config.refusal import Refusal
from ....config.settings import as_address
from ...messages.mail import Itip, Mail, Method
from .authentication import verdict
from .limits import MAX_BODY, MAX_HEADER, MAX_MAIL_BYTES, MAX_PARTS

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


class NotScheduling(Refusal):
    """Ordinary mail, which an account passes over in silence."""


def read_mail(raw: bytes, home: tzinfo, trusted_server: str | None = None) -> Mail:
    message = _parse(raw)
    authors = {address for _, address in getaddresses(_headers(message, "From")) if "@" in address}
    author = as_address(authors.pop()) if len(authors) == 1 else None
    try:
        itip = _itip(message, home)
    except NotScheduling:
        raise
    except Refusal as refusal:
        raise Refusal(f"an invitation from {author or 'an unknown sender'}: {refusal}") from None
    question = "" if itip or not author else _question(message)
    if not itip and not question:
        raise NotScheduling("it holds no invitation, and does not ask when you are free")
    identifier = re.search(r"<[!-;=?-~]{1,490}>", "".join(_headers(message, "Message-ID")))
    written = _written(message)
    offset = written.utcoffset() if written else None
    return Mail(
        message_id=identifier[0] if identifier else None,
        author=author,
        authentication=verdict(_headers(message, "Authentication-Results"), trusted_server, author),
        subject=_subject(message),
        written=written and (written if written.tzinfo else written.replace(tzinfo=UTC)),
        utc_offset=None if offset is None else offset // timedelta(minutes=1),
        itip=itip,
        question=question,
    )


def _parse(raw: bytes) -> Message:
    if len(raw) > MAX_MAIL_BYTES:
        raise NotScheduling(f"it is larger than {MAX_MAIL_BYTES // 1_000_000} MB")
    raw = raw.removeprefix(codecs.BOM_UTF8).lstrip()
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise NotScheduling("it is an Outlook .msg file; save the mail as .eml")
    if raw[:15].upper() == b"BEGIN:VCALENDAR":
        raw = b"Content-Type: text/calendar\n\n" + raw
    too_many = NotScheduling(f"it has more than {MAX_PARTS:,} parts, or nests them too deeply")
    made = 0

    def counted_part(policy: policy.Policy = policy.compat32) -> Message:
        nonlocal made
        if (made := made + 1) > MAX_PARTS:
            raise too_many
        return Message(policy)

    try:
        # The older policy leaves headers unparsed, so a crafted one can do no harm.
        return message_from_bytes(raw, counted_part)
    except RecursionError:
        raise too_many from None


def _headers(message: Message, name: str) -> list[str]:
    values = [value for key, value in message.raw_items() if key.strip().lower() == name.lower()]
    return [
        " ".join(
            value[:MAX_HEADER].encode(errors="surrogateescape").decode(errors="replace").split()
        )
        for value in values[:50]
    ]


def _subject(message: Message) -> str:
    subject = "".join(_headers(message, "Subject")[:1])[:1000]
    return str(policy.default.header_factory("Subject", subject))


def _written(message: Message) -> datetime | None:
    try:
        written = parsedate_to_datetime("".join(_headers(message, "Date")[:1]))
    except (ValueError, OverflowError):
        return None
    return written if 1970 < written.year < 9000 else None


def _itip(message: Message, home: tzinfo) -> Itip | None:
    if message.get_content_type() == "multipart/report":
        raise NotScheduling("it is a delivery report")
    parts = [part for part in message.walk() if _is_calendar(part)]
    if not parts:
        return None
    from .itip import read_itip, stated_method

    methods = []
    # Google sends the same text twice: inline, and as an attachment.
    for part in sorted(parts, key=lambda part: part.get_content_type() != "text/calendar"):
        ical = _content(part)
        methods.append(stated_method(ical) or str(part.get_param("method", "")).upper()[:30])
        if methods[-1] in get_args(Method):
            return read_itip(ical, cast(Method, methods[-1]), home)
    if methods[0] in ("ADD", "REFRESH"):
        raise Refusal(f"its method, {methods[0]}, is not supported; use your calendar program")
    raise NotScheduling("its calendar part asks for no answer; add it with `paribus calendar add`")


def _is_calendar(part: Message) -> bool:
    kinds = ("text/calendar", "application/ics", "text/x-vcalendar")
    named = (part.get_filename() or "").lower().endswith(".ics")
    return not part.is_multipart() and (part.get_content_type() in kinds or named)


def _content(part: Message) -> bytes:
    """In UTF-8. That is left undecoded, because an iCalendar fold may fall inside a character."""
    if encoding := part.get("Content-Transfer-Encoding"):
        # The library takes "base64 " for an unknown encoding, and leaves the text undecoded.
        part.replace_header("Content-Transfer-Encoding", str(encoding).strip())
    content = cast(bytes, part.get_payload(decode=True) or b"")
    try:
        charset = codecs.lookup(part.get_content_charset("utf-8")).name
        if charset not in ("utf-8", "ascii", "punycode", "idna"):
            return content.decode(charset, "replace").encode(errors="replace")
    except (LookupError, ValueError):
        pass
    return content


def _question(message: Message) -> str:
    """The sentences that ask for free times, with their neighbours. No other text goes on."""
    automatic = "".join(_headers(message, "Auto-Submitted")).lower() not in ("", "no")
    if automatic or any(name in message for name in ("List-Id", "List-Unsubscribe")):
        return ""
    parts = {part.get_content_type(): part for part in reversed(list(message.walk()))}
    part = parts.get("text/plain", parts.get("text/html"))
    text = _content(part)[: 4 * MAX_BODY].decode(errors="replace") if part is not None else ""
    if "text/plain" not in parts:
        text = re.sub(r"(?i)<br|<div|<p\b", r"\n\n\g<0>", text.partition("<blockquote")[0])
        text = html.unescape(_MARKUP.sub(" ", text))
    text = _QUOTATION.split(text[:MAX_BODY].replace("\r", ""), maxsplit=1)[0]
    for paragraph in (*re.split(r"\n\s*\n", text), _subject(message)):
        sentences = re.split(r"(?<=[.?!]) ", " ".join(paragraph.split()))
        for number, sentence in enumerate(sentences):
            if _ASKS.search(sentence):
                return " ".join(s[:300] for s in sentences[max(number - 1, 0) : number + 2])
    return ""
