"""The properties of one component that Paribus uses, parsed with icalendar.

Descriptions, alarms and attachments are most of a calendar's bytes and are never parsed.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

from icalendar import vDate, vDatetime, vDuration
from icalendar.parser import Contentline, unescape_backslash

from .limits import MAX_TEXT
from .zones import Zones

_TIMING = "DTSTART|DTEND|DURATION|RRULE|RDATE|EXDATE|RECURRENCE-ID|SEQUENCE|STATUS|FREEBUSY"
_DETAILS = "SUMMARY|LOCATION|TRANSP|ORGANIZER|ATTENDEE|CREATED|DTSTAMP|X-PARIBUS-ORIGIN"
_TODO = "DUE|PRIORITY|PERCENT-COMPLETE|COMPLETED|ESTIMATED-DURATION"
_LINE = re.compile(
    rf"\n(BEGIN|END|{_TIMING}|{_DETAILS}|{_TODO})(?![\w-])"
    r'((?:[^:"\n]+|"[^"\n]*")*+):?([^\n]*)',
    re.IGNORECASE | re.ASCII,
)
# Exchange leaves "(UTC+09:00) Osaka" unquoted, so that its colon seems to end the parameters.
_UNQUOTED_ZONE = re.compile(r';TZID=([^";:\n]{1,60}:[^";:\n]{1,200}):(?=\d{8}T)')
# C0 and C1 controls, line separators, and the marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class Line(NamedTuple):
    name: str
    head: str  # The parameters, unparsed.
    value: str

    def parameter(self, name: str) -> str:
        return _parameters(self.head).get(name, "") if self.head else ""

    def __str__(self) -> str:
        return f"{self.name}{self.head}:{self.value}"


class Moment(NamedTuple):
    wall: datetime  # Naive.
    zone: tzinfo | None  # None if it floats.
    is_date: bool = False


class Properties:
    def __init__(self, body: bytes, zones: Zones) -> None:
        self.zones = zones
        self.faults: list[str] = []
        self.lines: dict[str, list[Line]] = {}
        self.closed = False
        nested = False
        text = _UNQUOTED_ZONE.sub(r';TZID="\1":', body.decode(errors="replace"))
        for name, head, value in _LINE.findall(text):
            name = name.upper()
            if name == "BEGIN":
                nested = True
            elif name == "END":
                nested = False
                if value.strip().upper() in ("VEVENT", "VTODO", "VFREEBUSY"):
                    self.closed = True
                    break
            elif not nested and (value := value.strip()):
                self.lines.setdefault(name, []).append(Line(name, head, value))

    def first(self, name: str) -> Line | None:
        lines = self.lines.get(name)
        return lines[0] if lines else None

    def timing_lines(self) -> list[str]:
        """The lines that say when it is, and nothing of what it is."""
        return [str(line) for name in _TIMING.split("|") for line in self.lines.get(name, ())]

    def word(self, name: str) -> str:
        return line.value.upper() if (line := self.first(name)) else ""

    def text(self, name: str) -> str:
        return printable(unescape_backslash(line.value)) if (line := self.first(name)) else ""

    def number(self, name: str) -> int:
        word = self.word(name).removeprefix("+")
        return int(word) if word.isdecimal() and len(word) < 19 else 0

    def moment(self, name: str) -> Moment | None:
        return self.read_moment(line, line.value) if (line := self.first(name)) else None

    def listed(self, name: str) -> Iterator[tuple[Line, str]]:
        for line in self.lines.get(name, ()):
            yield from ((line, part) for part in map(str.strip, line.value.split(",")) if part)

    def read_moment(self, line: Line, value: str) -> Moment:
        plain = value.upper().replace("-", "").replace(":", "")
        try:
            if len(plain) == 8:
                day = vDate.from_ical(plain)  # type: ignore[no-untyped-call]
                return Moment(datetime(day.year, day.month, day.day), None, True)  # noqa: DTZ001
            wall = vDatetime.from_ical(plain.removesuffix("Z"))  # type: ignore[no-untyped-call]
        except ValueError:
            raise ValueError(f"{line.name} {quoted(value)} is not a date or time") from None
        if plain.endswith("Z"):
            return Moment(wall, UTC)
        name = line.parameter("TZID")
        zone = self.zones.find(name) if name else None
        if name and zone is None:
            self.faults.append(f"the time zone {quoted(name)} is unknown, so I took it as yours")
        return Moment(wall, zone)


def read_duration(name: str, value: str) -> tuple[timedelta, timedelta]:
    """Its days and weeks, which follow the wall clock, and the rest, which is exact."""
    try:
        value = value.upper()
        days, whole = map(vDuration.from_ical, (value.partition("T")[0], value))
        return days, whole - days
    except ValueError:
        raise ValueError(f"{name} {quoted(value)} is not a length of time") from None


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text[:MAX_TEXT]).strip()


def quoted(text: str) -> str:
    return f'"{printable(text[:60])}"'


@lru_cache(maxsize=4096)
def _parameters(head: str) -> Mapping[str, str]:
    try:
        _, parameters, _ = Contentline(f"X{head}:").parts()  # type: ignore[no-untyped-call]
    except ValueError:
        # One malformed parameter, usually a person's name, must not hide the others.
        parts = (part.partition("=") for part in head.split(";"))
        return {key.strip().upper(): value.strip(' "') for key, _, value in parts}
    return {
        key: (value if isinstance(value, str) else ",".join(value)).strip()
        for key, value in parameters.items()
    }
