"""Cuts iCalendar text into components without parsing them, and finds those that have changed.

Parsing costs many times as much, so only the UIDs with a changed component are parsed. Cutting
also keeps one broken component from taking the others with it.
"""

import codecs
import re
from bisect import bisect
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache, partial
from hashlib import sha256
from itertools import accumulate, groupby
from typing import NamedTuple

from .limits import MAX_BYTES, MAX_EVENTS
from .model import Problem, Unreadable, trusted_zone

_BEGIN = re.compile(
    rb"\n(?i:BEGIN[ \t]*:[ \t]*V(EVENT|TODO|FREEBUSY|TIMEZONE|JOURNAL|CALENDAR))[ \t]*(?=[\r\n])"
)
_END_OF_CALENDAR = re.compile(rb"\n(?i:END[ \t]*:[ \t]*VCALENDAR)")
_ALARM = re.compile(rb"\n(?i:BEGIN:VALARM)(?:\n(?!(?i:END:|BEGIN:))|[^\n]+)*+")
_UID = re.compile(rb"\n(?i:UID)(?:[ \t;][^:\n]*)?:([^\n]*)")
_STAMP = re.compile(rb"\nDTSTAMP[^\n]*")
_TZID = re.compile(rb"\n(?i:TZID)(?:[ \t;][^:\n]*)?:([^\n]*)")
_DEFAULT_ZONE = re.compile(rb"\n(?i:X-WR-TIMEZONE)(?:[ \t;][^:\n]*)?:([^\n]*)")
_END = b"\nEND:VEVENT"
_READ = frozenset((b"EVENT", b"TODO", b"FREEBUSY"))


class Component(NamedTuple):
    kind: bytes  # EVENT, TODO or FREEBUSY.
    body: bytes  # Unfolded lines, each after a line feed.
    number: int  # Which match of _BEGIN opened it.


class Scope(NamedTuple):
    """What one VCALENDAR says of zones. Two in a file may give one name different meanings."""

    default_zone: bytes = b""
    zones: tuple[tuple[bytes, bytes], ...] = ()


Groups = dict[str, list[Component]]


class Document:
    def __init__(self, data: bytes) -> None:
        if len(data) > MAX_BYTES:
            raise too_large()
        text = data if b"\n" in data else data.replace(b"\r", b"\n")
        # Files that were joined keep their byte-order marks.
        text = (b"\n" + text).replace(b"\n" + codecs.BOM_UTF8, b"\n")
        self._before, *pieces = _BEGIN.split(text, MAX_EVENTS + 1)
        if not pieces:
            raise Unreadable(_what_it_is(data))
        if len(pieces) > 2 * MAX_EVENTS:
            raise too_many()
        self._kinds: list[bytes] = list(map(bytes.upper, pieces[::2]))
        self._bodies: list[bytes] = pieces[1::2]
        self._numbers = [n for n, kind in enumerate(self._kinds) if kind in _READ]
        self.zones: dict[bytes, bytes] = {}
        self.default_zone = b""
        self._openings: list[int] = []
        scopes: list[dict[bytes | None, bytes]] = [{}]
        for number in (n for n, kind in enumerate(self._kinds) if kind not in _READ):
            kind, body, _ = self._component(number)
            if kind == b"CALENDAR":
                self._openings.append(number)
                scopes.append({})
            if kind == b"TIMEZONE" and (named := _TZID.search(body)):
                self.zones[named[1].strip()] = scopes[-1][named[1].strip()] = body
            if named := _DEFAULT_ZONE.search(body):
                self.default_zone = scopes[-1][None] = named[1].strip()
        shared = tuple(self.zones.items())  # For a calendar that defines none.
        self._scopes = [
            Scope(own.get(None, b""), tuple((n, body) for n, body in own.items() if n) or shared)
            for own in scopes
        ]
        # With any of these, events may be missing from the text and yet not from the calendar.
        self.problems: list[Problem] = []
        if self._kinds[0] == b"CALENDAR" and not _END_OF_CALENDAR.search(self._bodies[-1]):
            self.problems.append(Problem("", "the text stops before END:VCALENDAR"))
        if text.count(_END) > self._kinds.count(b"EVENT"):
            self.problems += self._strays()

    def __len__(self) -> int:
        return len(self._numbers)

    @cached_property
    def groups(self) -> Groups:
        """The components of each UID."""
        return self._grouped(self._numbers)

    def changes(self, before: Mapping[str, str]) -> tuple[Groups, dict[str, str]]:
        """The UIDs that changed, with no components if they have gone; and the next `before`.

        That maps the digest of each component to its UID. A key that is no component's digest
        makes its UID count as changed.
        """
        digests = self._digests()
        new = self._grouped(number for digest, number in digests.items() if digest not in before)
        uids = {component.number: uid for uid, group in new.items() for component in group}
        after = {digest: before.get(digest) or uids[number] for digest, number in digests.items()}
        changed: Groups = {uid: [] for digest, uid in before.items() if digest not in after} | new
        for digest, uid in after.items():
            if uid in changed and digest in before:
                changed[uid].append(self._component(digests[digest]))
        return changed, after

    def scope_of(self, number: int) -> Scope:
        return self._scopes[bisect(self._openings, number)]

    def line_of(self, number: int) -> int:
        return self._lines[number]

    def _digests(self) -> dict[str, int]:
        """Of all that bears on each component. Feeds change DTSTAMP at every request."""
        digests = {}
        for place, numbers in groupby(self._numbers, partial(bisect, self._openings)):
            default, zones = self._scopes[place].default_zone, _made_up_zones(self._scopes[place])
            for number in numbers:
                text = _STAMP.sub(b"", self._bodies[number], 1) + default
                if zones:
                    plain = _unfolded(text).lower()
                    text += "".join([digest for name, digest in zones if name in plain]).encode()
                digests[sha256(text).hexdigest()[:20]] = number
        return digests

    def _component(self, number: int) -> Component:
        return Component(self._kinds[number], _unfolded(self._bodies[number]), number)

    def _grouped(self, numbers: Iterable[int]) -> Groups:
        groups: Groups = {}
        for component in map(self._component, numbers):
            body = component.body
            # Apple gives alarms a UID of their own.
            named = _UID.search(_ALARM.sub(b"", body) if b"VALARM" in body else body)
            uid = named[1].strip()[:1000].decode(errors="replace") if named else ""
            groups.setdefault(uid or _digest(_STAMP.sub(b"", body)), []).append(component)
        return groups

    def _strays(self) -> Iterable[Problem]:
        for number, (kind, body) in enumerate(zip(self._kinds, self._bodies, strict=True)):
            if body.count(_END) > (kind == b"EVENT"):
                reason = "an event after this one lacks its BEGIN:VEVENT"
                yield Problem(f"line {self.line_of(number)}", reason)

    @cached_property
    def _lines(self) -> list[int]:
        breaks = (body.count(b"\n") + 1 for body in self._bodies)
        return list(accumulate(breaks, initial=self._before.count(b"\n") + 1))


def too_large() -> Unreadable:
    return Unreadable(f"it is larger than {MAX_BYTES // 1_000_000} MB")


def too_many() -> Unreadable:
    return Unreadable(f"it has more than {MAX_EVENTS:,} events")


@lru_cache(maxsize=64)
def _made_up_zones(scope: Scope) -> list[tuple[bytes, str]]:
    """How each name begins, and a digest of its definition."""
    return sorted(
        (name.split(b"\\")[0].strip(b'"').lower(), _digest(body))
        for name, body in scope.zones
        if not trusted_zone(name.decode(errors="replace"))
    )


def _unfolded(body: bytes) -> bytes:
    # On bytes, because a fold may fall inside a character.
    return body.replace(b"\r", b"").replace(b"\n ", b"").replace(b"\n\t", b"")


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
