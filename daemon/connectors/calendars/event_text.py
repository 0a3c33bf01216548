"""The iCalendar text of the events that Paribus writes.

None has an ORGANIZER or an ATTENDEE, because a server that schedules would mail those people.
"""

import re
from datetime import UTC, datetime
from hashlib import sha256

lazy from icalendar import Event
lazy from icalendar.parser import Contentline

from ...messages.calendars import WriteEvent
from .document import Document
lazy from .properties import Properties
lazy from .zones import Zones, definition_lines

GENERIC_TITLE = "Busy"


def file_name(uid: str) -> str:
    """An invitation's UID is chosen by its sender, so it cannot serve as a path."""
    return f"paribus-{sha256(uid.encode()).hexdigest()[:32]}.ics"


def is_own_name(name: str) -> bool:
    return re.fullmatch(r"paribus-[0-9a-f]{32}\.ics", name) is not None


def event_text(event: WriteEvent, owner: str, stamp: datetime, *, titled: bool) -> bytes:
    shared = Event()
    shared.add("UID", "".join(filter(str.isprintable, event.uid)))
    shared.add("DTSTAMP", stamp.astimezone(UTC).replace(microsecond=0))
    shared.add("SUMMARY", (event.title if titled else "") or GENERIC_TITLE)
    shared.add("X-PARIBUS-ORIGIN", event.origin, {"X-OWNER": owner})
    if titled and event.location:
        shared.add("LOCATION", event.location)
    if titled and event.attendees:
        shared.add("DESCRIPTION", f"With {', '.join(event.attendees)}")
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Paribus//Paribus//EN"]
    zones, timings = _timings(event)
    lines += zones
    for timing in timings:
        lines += ["BEGIN:VEVENT", *filter(None, shared.content_lines()[1:-2]), *timing]
        lines.append("END:VEVENT")
    lines.append("END:VCALENDAR")
    folded = (Contentline(line).to_ical() for line in lines)  # type: ignore[no-untyped-call]
    return b"\r\n".join([*folded, b""])


def _timings(event: WriteEvent) -> tuple[list[str], list[list[str]]]:
    """The lines that define zones, and for each VEVENT those that say when it is."""
    if event.ical is None:
        times = [f"DTSTART:{event.start:%Y%m%dT%H%M%SZ}", f"DTEND:{event.end:%Y%m%dT%H%M%SZ}"]
        return [], [[*times, f"SEQUENCE:{event.sequence}"]]
    document = Document(event.ical.encode())
    lookup = Zones({}, b"", UTC)
    zones = [line for body in document.zones.values() for line in definition_lines(body)]
    return zones, [
        Properties(c.body, lookup).timing_lines()
        for group in document.groups.values()
        for c in group
        if c.kind == b"EVENT"
    ]
