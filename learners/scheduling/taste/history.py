"""Past meetings as evidence: each was chosen among the half-hours of its week that were free."""

import zlib
from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import NamedTuple, Protocol

import numpy as np

from ...cpnet.utility.tables import Codes
from ..attributes import DAY, Meeting, Spans, describe, wall_seconds
from ..intervals import Interval, WeeklyHours
from .evidence import Evidence, Source
from .memory import Memory
from .traits import Traits, traits_of

WEEK = 7 * DAY
STEP = 1800
_EPOCH = 719_162 * DAY  # 1970 in `wall_seconds`
LONGEST = 4 * 3600  # anything longer is a trip or a workshop, whose time was not a choice


class Event(Protocol):
    """What is needed of a calendar's entries."""

    @property
    def uid(self) -> str: ...
    @property
    def start(self) -> datetime: ...
    @property
    def end(self) -> datetime: ...
    @property
    def title(self) -> str: ...
    @property
    def all_day(self) -> bool: ...
    @property
    def busy(self) -> bool: ...
    @property
    def declined(self) -> bool: ...
    @property
    def attendees(self) -> Sequence[str]: ...
    @property
    def organizer(self) -> str | None: ...
    @property
    def organised_by_me(self) -> bool: ...
    @property
    def recurring(self) -> bool: ...
    @property
    def moved_from(self) -> datetime | None: ...
    @property
    def origin(self) -> str | None: ...


class Lesson(NamedTuple):
    """An event to learn from."""

    event: Event
    source: Source


def meeting_of(event: Event) -> Meeting:
    people = tuple(event.attendees)
    if event.organizer and not event.organised_by_me and event.organizer not in people:
        people += (event.organizer,)
    return Meeting((event.end - event.start).total_seconds() / 60, event.title, people)


def lessons(
    events: Sequence[Event], zone: tzinfo, hours: WeeklyHours, limit: int
) -> dict[str, Lesson]:
    """The last `limit` events that show a choice, as booked, by a key that changes if they do.

    A series counts once, and once more if it was ever moved. Paribus's own bookings do not count:
    if she chose one, that was noted then.
    """
    found: dict[str, Lesson] = {}
    series = set()
    # Where most events name their people, those that do not are reminders and errands.
    names_people = 2 * sum(bool(event.attendees) for event in events) > len(events)
    for event in reversed(events):
        if (
            event.all_day
            or event.origin in ("booking", "task")
            or not (event.busy or event.declined)
        ):
            continue
        moved = event.moved_from is not None and event.organised_by_me and event.busy
        if (event.uid, moved) in series or (event.recurring and event.declined):
            continue
        if event.moved_from is not None and not moved:
            continue
        weekday, minute = divmod(wall_seconds(event.start, zone) % WEEK // 60, 24 * 60)
        if (event.end - event.start).total_seconds() > LONGEST or not any(
            start <= minute < end for start, end in hours.get(weekday, ())
        ):
            continue
        series.add((event.uid, moved))
        source = "moved" if moved else _source(event, names_people)
        mark = zlib.crc32(ascii((event.uid, event.title, event.attendees)).encode())
        found[f"{source} {mark:08x} {weekday} {minute}"] = Lesson(event, source)
        if len(found) == limit:
            break
    return dict(sorted(found.items(), key=lambda item: _booked_at(item[1].event, zone)))


def _source(event: Event, names_people: bool) -> Source:
    if event.declined:
        return "declined"
    if not event.organised_by_me:
        return "attended"
    return "alone" if names_people and not event.attendees else "organised"


def _booking_order(event: Event) -> tuple[bool, int]:
    """Series come first, and the rest in an arbitrary but fixed order.

    CREATED is not used. Imports and bulk entry go day by day, and a day's load then gives away
    where the next meeting goes, which hides the real habits.
    """
    return not event.recurring, zlib.crc32(event.uid.encode(errors="replace"))


def _booked_at(event: Event, zone: tzinfo) -> float:
    """A moment at the start of its week, in `_booking_order`.

    In order of start, each meeting would follow one of the same day, and seem to copy it.
    """
    single, place = _booking_order(event)
    return wall_seconds(event.start, zone) // WEEK * WEEK - _EPOCH + single + place / 2**32


def week_grid(hours: WeeklyHours) -> Codes:
    """The working half-hours, in seconds after Monday's midnight."""
    spans = sorted((day, *span) for day, spans in hours.items() for span in spans)
    starts = (range(d * DAY + 60 * start, d * DAY + 60 * end, STEP) for d, start, end in spans)
    return np.array([start for some in starts for start in some], np.int64)


def free_among(starts: Codes, length: int, busy: Spans) -> Codes:
    clashes = (starts[:, None] < busy.ends) & (busy.starts < starts[:, None] + length)
    return np.asarray(starts[~clashes.any(axis=1)])


class _Week(NamedTuple):
    """Busy time, in the order in which it was booked."""

    order: list[tuple[bool, int]]
    spans: Spans
    meetings: np.typing.NDArray[np.bool_]  # the rest are days off
    traits: list[Traits]

    def before(self, event: Event) -> np.typing.NDArray[np.bool_]:
        return np.arange(len(self.order)) < bisect_left(self.order, _booking_order(event))


class Diary:
    """Turns lessons into evidence. `events` must cover their weeks."""

    def __init__(self, events: Sequence[Event], zone: tzinfo, hours: WeeklyHours) -> None:
        self._zone, self._grid = zone, week_grid(hours)
        self._events: dict[int, list[Event]] = {}
        self._weeks: dict[int, _Week] = {}
        for event in events:
            if event.busy:
                self._events.setdefault(wall_seconds(event.start, zone) // WEEK, []).append(event)

    def _week(self, number: int) -> _Week:
        if number not in self._weeks:
            events = sorted(self._events.get(number, ()), key=_booking_order)
            self._weeks[number] = _Week(
                [_booking_order(event) for event in events],
                Spans.of([Interval(event.start, event.end) for event in events], self._zone),
                np.array([not event.all_day for event in events], bool),
                [traits_of(meeting_of(event)) for event in events],
            )
        return self._weeks[number]

    def was_free(self, event: Event) -> bool:
        """Whether nothing that was booked before it was in its way."""
        own = Spans.of([Interval(event.start, event.end)], self._zone)
        week = self._week(own.starts[0] // WEEK)
        earlier = week.spans.only(week.before(event))
        return len(free_among(own.starts, own.ends[0] - own.starts[0], earlier)) == 1

    def evidence(self, lesson: Lesson, memory: Memory) -> Evidence:
        """`memory` holds what came before. The calendar does not say with how much notice."""
        event, source = lesson
        start = wall_seconds(event.start, self._zone)
        length = max(int((event.end - event.start).total_seconds()), 60)
        week = self._week(start // WEEK)
        earlier = week.before(event)
        if event.moved_from is not None:
            others = np.array([wall_seconds(event.moved_from, self._zone)])
        else:
            grid = self._grid + start // WEEK * WEEK
            grid = grid[(grid > start) | (grid <= start - STEP)]
            others = free_among(grid, length, week.spans.only(earlier))
        starts = np.concatenate([[start], others])
        traits, booked = traits_of(meeting_of(event)), earlier & week.meetings
        options = describe(
            Spans(starts, starts + length),
            week.spans.only(booked),
            week.spans.only(booked & memory.alike(traits, week.traits)),
            memory.usual(traits),
        )
        return Evidence.of(source, _booked_at(event, self._zone), traits, options)
