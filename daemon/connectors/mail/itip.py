"""Reads the iCalendar part of a mail as a scheduling message (RFC 5546)."""

import re
from datetime import datetime, tzinfo
from typing import cast, get_args

from pydantic import ValidationError

from ....config.refusal import Refusal, describe_invalid
from ....config.settings import as_address
from ...messages.mail import MAX_ENTRIES, MAX_GUESTS, Entry, Guest, Itip, Method, Status
from ..calendars.components import address_of
from ..calendars.document import Document
from ..calendars.model import to_instant
from ..calendars.properties import Line, Properties, printable
from ..calendars.timing import Timing
from ..calendars.zones import Zones
from .limits import MAX_CALENDAR_BYTES

_METHOD = re.compile(rb"^METHOD[ \t]*:[ \t]*([\w-]{1,30})", re.IGNORECASE | re.MULTILINE)
_TIMING = ("RECURRENCE-ID", "DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE")
_ZONE_LINE = re.compile(
    r"^(?:(?:BEGIN|END):(?:STANDARD|DAYLIGHT)|(?:TZOFFSET\w+|DTSTART|RRULE|RDATE)[;:][ -~]*)$",
    re.IGNORECASE | re.MULTILINE,
)


def stated_method(ical: bytes) -> str:
    return found[1].decode().upper() if (found := _METHOD.search(ical)) else ""


def read_itip(ical: bytes, method: Method, home: tzinfo) -> Itip:
    """Times without a zone are taken in `home`. A time that is in doubt is refused."""
    if len(ical) > MAX_CALENDAR_BYTES:
        raise Refusal(f"its calendar part is larger than {MAX_CALENDAR_BYTES // 1_000_000} MB")
    try:
        return _read(Document(ical), method, home)
    except ValidationError as error:
        raise Refusal(f"its calendar part is wrong ({describe_invalid(error)})") from None
    except (ValueError, OverflowError) as error:
        raise Refusal(f"its calendar part cannot be read: {error}") from None


def _read(document: Document, method: Method, home: tzinfo) -> Itip:
    if document.problems:
        raise ValueError(document.problems[0].reason)
    groups = {uid: group for uid, group in document.groups.items() if group[0].kind == b"EVENT"}
    if len(groups) != 1:
        raise ValueError(f"it is about {len(groups) or 'no'} events, and must be about one")
    ((uid, group),) = groups.items()
    if len(group) > MAX_ENTRIES:
        raise ValueError(f"it changes more than {MAX_ENTRIES} occurrences")
    zones = Zones(document.zones, document.default_zone, home)
    events = [Properties(component.body, zones) for component in group]
    entries = tuple(_entry(event, method) for event in events)
    named = next(filter(None, (event.first("ORGANIZER") for event in events)), Line("", "", ""))
    start = events[0].first("DTSTART")
    zone = zones.find(start.parameter("TZID")) if start and start.parameter("TZID") else None
    return Itip(
        method=method,
        uid=uid,
        organizer=as_address(address_of(named)),
        organizer_alias=as_address(named.parameter("EMAIL")),
        sent_by=as_address(named.parameter("SENT-BY")),
        entries=entries,
        zones=_zone_texts(document),
        zone=getattr(zone, "key", None),
    )


def _entry(event: Properties, method: Method) -> Entry:
    start = end = occurrence = None
    all_day = False
    replaced = event.first("RECURRENCE-ID")
    cancelled = event.word("STATUS") in ("CANCELLED", "CANCELED")
    needs_time = method in ("REQUEST", "COUNTER") and not cancelled
    if needs_time and not event.first("DTSTART"):
        raise ValueError("it has no DTSTART")
    if needs_time or replaced:
        timing = Timing(event)
        start, end = map(to_instant, timing.span(timing.start.wall))
        all_day = timing.start.is_date
        if timing.replaces:
            occurrence = to_instant(timing.seconds(timing.replaces))
    if event.faults:
        raise ValueError(event.faults[0].removesuffix(", so I took it as yours"))
    return Entry(
        start=start,
        end=end,
        title=event.text("SUMMARY"),
        location=event.text("LOCATION"),
        guests=tuple(filter(None, map(_guest, event.lines.get("ATTENDEE", [])[:MAX_GUESTS]))),
        sequence=event.number("SEQUENCE"),
        stamp=_stamp(event),
        occurrence=occurrence,
        onward=bool(replaced and replaced.parameter("RANGE").upper() == "THISANDFUTURE"),
        cancelled=cancelled,
        all_day=all_day,
        transparent=event.word("TRANSP") == "TRANSPARENT",
        timing=tuple(
            str(line).replace("\t", "") for name in _TIMING for line in event.lines.get(name, ())
        ),
    )


def _guest(line: Line) -> Guest | None:
    address = as_address(line.parameter("EMAIL")) or as_address(address_of(line))
    if not address or line.parameter("CUTYPE").upper() in ("ROOM", "RESOURCE"):
        return None
    status = line.parameter("PARTSTAT").upper()
    known = cast(Status, status) if status in get_args(Status) else "NEEDS-ACTION"
    return Guest(address=address, status=known)


def _stamp(event: Properties) -> datetime | None:
    try:
        moment = event.moment("DTSTAMP")
    except ValueError:
        return None
    if moment is None or not 1970 < moment.wall.year < 9000:
        return None
    return moment.wall.replace(tzinfo=moment.zone or event.zones.floating)


def _zone_texts(document: Document) -> tuple[str, ...]:
    """Only the lines that define a zone are kept, since these go on into the user's calendar."""
    texts = [
        "\n".join(
            [
                "BEGIN:VTIMEZONE",
                f"TZID:{printable(name.decode(errors='replace'))}",
                *_ZONE_LINE.findall(body.decode(errors="replace")),
                "END:VTIMEZONE",
            ]
        )
        for name, body in document.zones.items()
    ]
    if default := printable(document.default_zone.decode(errors="replace")):
        texts.insert(0, f"X-WR-TIMEZONE:{default}")
    return tuple(texts)
