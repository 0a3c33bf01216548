"""Turns the bytes of a mail into a `Mail` for each scheduling message in it (iMIP, RFC 6047)."""

import re
from datetime import UTC, timedelta, tzinfo
from email.message import Message
from email.utils import getaddresses
from typing import cast, get_args

from ....config.refusal import Refusal
from ....config.settings import as_address
from ...messages.mail import Itip, Mail, Method
from .asking import question_in
from .authentication import verdict
from .limits import MAX_CALENDAR_PARTS
from .mime import NotScheduling, content_of, date_of, enclosed, headers, is_named, parse, subject_of
lazy from .itip import read_itip, stated_method

_CALENDAR_TYPES = ("text/calendar", "application/ics", "text/x-vcalendar")


def read_mail(raw: bytes, home: tzinfo, trusted_server: str | None = None) -> list[Mail]:
    """What is forwarded inside a mail counts as sent by whoever forwarded it."""
    message = parse(raw)
    authors = {address for _, address in getaddresses(headers(message, "From")) if "@" in address}
    author = as_address(authors.pop()) if len(authors) == 1 else None
    try:
        itips = _itips(message, home)
    except NotScheduling:
        raise
    except Refusal as refusal:
        raise Refusal(f"an invitation from {author or 'an unknown sender'}: {refusal}") from None
    question = "" if itips or not author else question_in(message)
    if not itips and not question:
        if any(part.get_content_type() == "application/ms-tnef" for part in message.walk()):
            raise NotScheduling("it holds Outlook's winmail.dat, which I cannot read")
        raise NotScheduling("it holds no invitation, and does not ask when you are free")
    identifier = re.search(r"<[!-;=?-~]{1,490}>", "".join(headers(message, "Message-ID")))
    written = date_of(message)
    offset = written.utcoffset() if written else None
    mail = Mail(
        message_id=identifier[0] if identifier else None,
        author=author,
        authentication=verdict(headers(message, "Authentication-Results"), trusted_server, author),
        subject=subject_of(message),
        written=written and (written if written.tzinfo else written.replace(tzinfo=UTC)),
        utc_offset=None if offset is None else offset // timedelta(minutes=1),
        question=question,
    )
    return [mail.model_copy(update={"itip": itip}) for itip in itips] or [mail]


def _itips(message: Message, home: tzinfo) -> list[Itip]:
    if message.get_content_type() == "multipart/report":
        raise NotScheduling("it is a delivery report")
    parts = [part for part in message.walk() if _is_calendar(part)]
    attached = [raw for part in message.walk() if (raw := enclosed(part))]
    if len(parts) + len(attached) > MAX_CALENDAR_PARTS:
        raise NotScheduling(f"it has more than {MAX_CALENDAR_PARTS} invitations or mails attached")
    parts += (p for raw in attached for p in parse(raw).walk() if _is_calendar(p))
    if not parts:
        return []
    methods, found = [], dict[object, Itip]()
    parts = sorted(parts, key=lambda part: part.get_content_type() != "text/calendar")
    for part in parts[:MAX_CALENDAR_PARTS]:
        ical = content_of(part)
        methods.append(stated_method(ical) or str(part.get_param("method", "")).upper()[:30])
        if methods[-1] in get_args(Method):
            itip = read_itip(ical, cast(Method, methods[-1]), home)
            # Google sends the same message twice: inline, and as an attachment.
            versions = ((entry.occurrence, entry.sequence, entry.stamp) for entry in itip.entries)
            found.setdefault((itip.method, itip.uid, *versions), itip)
    if found:
        return list(found.values())
    if methods[0] in ("ADD", "REFRESH"):
        raise Refusal(f"its method, {methods[0]}, is not supported; use your calendar program")
    raise NotScheduling(
        "its calendar part asks for no answer; save that part, and run: paribus calendar add"
    )


def _is_calendar(part: Message) -> bool:
    return part.get_content_type() in _CALENDAR_TYPES or is_named(part, ".ics")
