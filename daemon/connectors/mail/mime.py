"""Takes a mail apart, within limits."""

import codecs
import re
from datetime import datetime
from email import message_from_bytes, policy
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import cast

from ....config.refusal import Refusal
from .limits import MAX_HEADER, MAX_MAIL_BYTES, MAX_PARTS

_MBOX_LINE = re.compile(rb"^From \S+ +(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) .*\n", re.MULTILINE)
_EMLX_LENGTH = re.compile(rb"\A\d+ *\n")


class NotScheduling(Refusal):
    """Ordinary mail, which an account passes over in silence."""


def mails_in(raw: bytes) -> list[bytes]:
    """A saved file is one mail, or an mbox of several (RFC 4155)."""
    bare = raw.removeprefix(codecs.BOM_UTF8).lstrip()
    if len(raw) <= MAX_MAIL_BYTES and _MBOX_LINE.match(bare):
        return _MBOX_LINE.split(bare)[1:]
    return [raw]


def parse(raw: bytes) -> Message:
    if len(raw) > MAX_MAIL_BYTES:
        raise NotScheduling(f"it is larger than {MAX_MAIL_BYTES // 1_000_000} MB")
    raw = _EMLX_LENGTH.sub(b"", raw.removeprefix(codecs.BOM_UTF8).lstrip())
    if not raw:
        raise NotScheduling("it is empty")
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


def headers(message: Message, name: str) -> list[str]:
    values = [value for key, value in message.raw_items() if key.strip().lower() == name.lower()]
    return [
        " ".join(
            value[:MAX_HEADER].encode(errors="surrogateescape").decode(errors="replace").split()
        )
        for value in values[:50]
    ]


def subject_of(message: Message) -> str:
    subject = "".join(headers(message, "Subject")[:1])[:1000]
    return str(policy.default.header_factory("Subject", subject))


def date_of(message: Message) -> datetime | None:
    try:
        written = parsedate_to_datetime("".join(headers(message, "Date")[:1]))
    except ValueError, OverflowError:
        return None
    return written if 1970 < written.year < 9000 else None


def enclosed(part: Message) -> bytes | None:
    """An attached mail that the library leaves unopened, because it is encoded."""
    inner = part.get_payload()
    if part.get_content_type() == "message/rfc822" and isinstance(inner, list):
        if "".join(headers(part, "Content-Transfer-Encoding")).lower() != "base64":
            return None
        part = cast(Message, inner[0])
        del part["Content-Transfer-Encoding"]
        part["Content-Transfer-Encoding"] = "base64"
    elif not is_named(part, ".eml"):
        return None
    return content_of(part)


def is_named(part: Message, ending: str) -> bool:
    return not part.is_multipart() and (part.get_filename() or "").lower().endswith(ending)


def content_of(part: Message) -> bytes:
    """In UTF-8. That is left undecoded, because an iCalendar fold may fall inside a character."""
    if encoding := part.get("Content-Transfer-Encoding"):
        # The library takes "base64 " for an unknown encoding, and leaves the text undecoded.
        part.replace_header("Content-Transfer-Encoding", str(encoding).strip())
    content = cast(bytes, part.get_payload(decode=True) or b"")
    try:
        charset = codecs.lookup(part.get_content_charset("utf-8")).name
        if charset not in ("utf-8", "ascii", "punycode", "idna"):
            return content.decode(charset, "replace").encode(errors="replace")
    except LookupError, ValueError:
        pass
    return content
