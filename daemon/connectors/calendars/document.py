"""Cuts iCalendar text into one group of components for each UID, without parsing them.

Parsing costs about fifty times as much as this, so only the groups whose digest has changed are
parsed. It also keeps one broken component from taking the others with it.
"""

import codecs
import re
from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from .limits import MAX_BYTES, MAX_EVENTS
from .model import Problem, Unreadable

_BEGIN = re.compile(
    rb"\n(?i:BEGIN[ \t]*:[ \t]*V(EVENT|TODO|FREEBUSY|TIMEZONE|JOURNAL|CALENDAR))[ \t]*(?=[\r\n])"
)
_END_OF_CALENDAR = re.compile(rb"\n(?i:END[ \t]*:[ \t]*VCALENDAR)")
_ALARM = re.compile(rb"\n(?i:BEGIN:VALARM)(?:\n(?!(?i:END:|BEGIN:))|[^\n]+)*+")
_UID = re.compile(rb"\n(?i:UID)(?:[ \t;][^:\n]*)?:([^\n]*)")
_STAMP = re.compile(rb"\nDTSTAMP[^\n]*")
_TZID = re.compile(rb"\n(?i:TZID)(?:[ \t;][^:\n]*)?:([^\n]*)")
_DEFAULT_ZONE = re.compile(rb"\n(?i:X-WR-TIMEZONE)(?:[ \t;][^:\n]*)?:([^\n]*)")
_START = re.compile(rb"\n(?i:DTSTART)")


class Component(NamedTuple):
    kind: bytes  # EVENT, TODO or FREEBUSY.
    body: bytes  # Unfolded lines, each after a line feed.
    number: int  # Which match of _BEGIN opened it.


class Document:
    def __init__(self, data: bytes) -> None:
        if len(data) > MAX_BYTES:
            raise too_large()
        self._data = data
        self.groups: dict[str, list[Component]] = {}
        self.zones: dict[bytes, bytes] = {}
        self.default_zone = b""
        self.problems: list[Problem] = []
        pieces = _BEGIN.split(_unfolded(data), MAX_EVENTS + 1)
        if len(pieces) == 1:
            raise Unreadable(_what_it_is(data))
        if len(pieces) > 2 * MAX_EVENTS + 1:
            raise too_many()
        wrapped = pieces[1].upper() == b"CALENDAR"
        self.cut_short = wrapped and not _END_OF_CALENDAR.search(pieces[-1])
        if self.cut_short:
            self.problems.append(Problem("", "the text stops before END:VCALENDAR"))
        for number, (kind, body) in enumerate(zip(pieces[1::2], pieces[2::2], strict=True)):
            self._add(Component(kind.upper(), body, number))

    def _add(self, component: Component) -> None:
        kind, body, number = component
        if kind == b"TIMEZONE":
            if named := _TZID.search(body):
                self.zones[named[1].strip()] = body
        elif kind == b"CALENDAR":
            if named := _DEFAULT_ZONE.search(body):
                self.default_zone = named[1].strip()
        elif kind != b"JOURNAL":
            end = body.find(b"\nEND:V" + kind)
            if end >= 0 and len(body) > end + len(kind) + 6:
                self._check_stray(body[end:], number)
                component = Component(kind, body := body[: end + len(kind) + 6], number)
            # Apple gives alarms a UID of their own.
            named = _UID.search(_ALARM.sub(b"", body) if b"VALARM" in body else body)
            uid = named[1].strip()[:1000].decode(errors="replace") if named else ""
            self.groups.setdefault(uid or _digest(_STAMP.sub(b"", body)), []).append(component)
        if kind == b"CALENDAR":
            self._check_stray(body, number)

    def _check_stray(self, text: bytes, number: int) -> None:
        if _START.search(text):
            reason = "an event after this one lacks its BEGIN:VEVENT"
            self.problems.append(Problem(f"line {self.line_of(number)}", reason))

    def digests(self) -> Iterator[tuple[str, str]]:
        """Each UID with a digest of all that bears on it. Feeds restamp DTSTAMP on each request."""
        # A known name such as Europe/Paris is not looked up here, but hashing it does no harm.
        zones = [(name.split(b"\\")[0], _digest(b).encode()) for name, b in self.zones.items()]
        zones.sort()
        for uid, group in self.groups.items():
            text = group[0].body if len(group) == 1 else b"".join(sorted(c.body for c in group))
            used = [digest for name, digest in zones if name in text]
            yield uid, _digest(b"".join((_STAMP.sub(b"", text), self.default_zone, *used)))

    def line_of(self, number: int) -> int:
        return self._lines[min(number, len(self._lines) - 1)]

    @cached_property
    def _lines(self) -> list[int]:
        text = _with_line_feeds(self._data)
        lines, line, position = [], 0, 0
        for match in _BEGIN.finditer(text):
            line += text.count(b"\n", position, match.start() + 1)
            position = match.start() + 1
            lines.append(line)
        return lines or [1]


def too_large() -> Unreadable:
    return Unreadable(f"it is larger than {MAX_BYTES // 1_000_000} MB")


def too_many() -> Unreadable:
    return Unreadable(f"it has more than {MAX_EVENTS:,} events")


def _with_line_feeds(data: bytes) -> bytes:
    text = data.replace(b"\r", b"" if b"\n" in data else b"\n")
    return b"\n" + text.removeprefix(codecs.BOM_UTF8)


def _unfolded(data: bytes) -> bytes:
    # On bytes, because a fold may fall inside a character.
    return _with_line_feeds(data).replace(b"\n ", b"").replace(b"\n\t", b"")


def _digest(text: bytes) -> str:
    return sha256(text).hexdigest()[:20]


def _what_it_is(data: bytes) -> str:
    opening = data[:2000].removeprefix(codecs.BOM_UTF8).lstrip().lower()
    if not opening:
        return "it is empty"
    if opening.startswith(b"<"):
        return "it is a web page, not a calendar; use the iCal (.ics) address or export"
    if opening.startswith(b"pk\x03\x04"):
        return "it is a zip archive; unpack it and add the .ics file inside"
    if b"begin:vcalendar" in opening:
        return "BEGIN:VCALENDAR is not on a line of its own"
    return "it is not iCalendar text in UTF-8 (no BEGIN:VCALENDAR)"
