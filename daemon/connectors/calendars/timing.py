"""When the events of one UID take place (RFC 5545, sections 3.8.2 to 3.8.5).

recurring-ical-events combines rules, exclusions and changed occurrences. It is handed naive
times on the wall clock of the series, because its own handling of zones makes PT24H a day on the
wall clock, drops the last day of a date-only UNTIL, and matches exclusions across zones by wall
time.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from icalendar import Event
lazy import recurring_ical_events as library

from .limits import MAX_RULES
from .model import Time, to_instant, to_seconds
from .properties import Line, Moment, Properties, read_duration
from .rules import Rule, read_rule, skip_ahead

_NONE, _DAY = timedelta(), timedelta(days=1)
# Inside the range of datetime by more than any offset from UTC.
FIRST = to_seconds(datetime(1, 1, 9, tzinfo=UTC))
LAST = to_seconds(datetime(9999, 12, 22, tzinfo=UTC))


class Length(NamedTuple):
    on_the_wall: timedelta
    exact: timedelta


class Reach(NamedTuple):
    longest: int
    earliest: int
    latest: int


class Timing:
    """The times that one VEVENT states. Raises ValueError if it has no usable start."""

    def __init__(self, properties: Properties) -> None:
        self.properties = properties
        self.sequence = properties.number("SEQUENCE")
        self.cancelled = properties.word("STATUS") in ("CANCELLED", "CANCELED")
        self.replaces = properties.moment("RECURRENCE-ID")
        self.periods = list(self._dates("FREEBUSY"))
        start = properties.moment("DTSTART") or self.replaces
        if self.periods:
            start = self.periods[0][0]
        if start is None:
            raise ValueError("it has no DTSTART")
        if len({line.value for line in properties.lines.get("DTSTART", ())}) > 1:
            properties.faults.append("it has more than one DTSTART")
        self.start = start
        zones = properties.zones
        self.zone = start.zone or (zones.home if start.is_date else zones.floating)
        self.length = Length(_DAY if start.is_date else _NONE, _NONE)
        with self._tolerating():
            self.length = self.periods[0][1] or self.length if self.periods else self._length()
        self.rules: list[Rule] = []
        self.excluded: list[Moment] = []
        if self.replaces is None:
            self._read_recurrence()
        self.recurs = bool(self.rules or self.periods or self.excluded)

    def seconds(self, moment: Moment) -> int:
        return to_seconds(moment.wall.replace(tzinfo=moment.zone or self.zone))

    def wall(self, moment: Moment) -> datetime:
        """What the clock of this event shows at `moment`."""
        if moment.zone is None or moment.zone is self.zone:
            return moment.wall
        return moment.wall.replace(tzinfo=moment.zone).astimezone(self.zone).replace(tzinfo=None)

    def slot(self, moment: Moment) -> datetime:
        """The start in this series that an EXDATE or a RECURRENCE-ID refers to."""
        if moment.is_date or not self.start.is_date:
            wall = self.wall(moment)
            return datetime.combine(wall, self.start.wall.time()) if moment.is_date else wall
        # A day of a whole-day series, given as a time: midnight there or here.
        here = self.wall(moment)
        wall = here if moment.zone is UTC and here.hour == here.minute == 0 else moment.wall
        return wall.replace(hour=0, minute=0, second=0)

    def span(self, wall: datetime, length: Length | None = None) -> tuple[int, int]:
        on_the_wall, exact = length or self.length
        start = end = to_seconds(wall.replace(tzinfo=self.zone))
        if on_the_wall:
            end = to_seconds((wall + on_the_wall).replace(tzinfo=self.zone))
        end += int(exact.total_seconds())
        start, end = sorted((start, end))
        return min(max(start, FIRST), LAST), min(max(end, FIRST), LAST)

    def least_repeats(self, since: int, until: int) -> int:
        first = max(self.start.wall, _naive(since))
        counts = (rule.least_repeats(first, _naive(until)) for rule in self.rules)
        return 0 if self.cancelled else max(counts, default=0) - len(self.excluded)

    def _length(self) -> Length:
        length = Length(_NONE, _NONE)
        if end := self.properties.moment("DTEND"):
            length = self._until(self.start, end)
        if not any(length) and (line := self.properties.first("DURATION")):
            length = Length(*read_duration(line.name, line.value))
        # Some programs end a one-day event on the day that it starts.
        return length if any(length) else self.length

    def _until(self, start: Moment, end: Moment) -> Length:
        if start.zone is None and end.zone is None:
            return Length(end.wall - start.wall, _NONE)
        return Length(_NONE, timedelta(seconds=self.seconds(end) - self.seconds(start)))

    def _read_recurrence(self) -> None:
        lines = self.properties.lines
        if "RRULE" in lines:
            texts = sorted({line.value for line in lines["RRULE"]})
            if len(texts) > MAX_RULES:
                self.properties.faults.append(f"it has more than {MAX_RULES} RRULE lines")
            for text in texts[:MAX_RULES]:
                with self._tolerating():
                    if rule := read_rule(text, self.start, self.zone):
                        self.rules.append(rule)
        if "RDATE" in lines:
            self.periods += self._dates("RDATE")
        if "EXDATE" in lines:
            self.excluded += (moment for moment, _ in self._dates("EXDATE"))

    def _dates(self, name: str) -> Iterator[tuple[Moment, Length | None]]:
        for line, value in self.properties.listed(name):
            if line.parameter("FBTYPE").upper() != "FREE":
                with self._tolerating():
                    yield self._period(line, value)

    def _period(self, line: Line, value: str) -> tuple[Moment, Length | None]:
        first, _, last = value.partition("/")
        start = self.properties.read_moment(line, first)
        if not last:
            return start, None
        if "P" in last.upper():
            return start, Length(*read_duration(line.name, last))
        end = self.properties.read_moment(line, last)
        if start.zone is None or end.zone is None:
            return start, Length(end.wall - start.wall, _NONE)
        return start, self._until(start, end)

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        """A part that cannot be read is noted and left out, so that the rest still blocks time."""
        try:
            yield
        except ValueError as error:
            self.properties.faults.append(str(error))


class Schedule:
    """The versions of one UID that are in force, and their times."""

    def __init__(self, timings: Sequence[Timing]) -> None:
        self.patterns = _newest([timing for timing in timings if timing.replaces is None])
        self._clock = self.patterns[0] if self.patterns else timings[0]
        changes: dict[datetime, list[Timing]] = {}
        for timing in timings:
            if timing.replaces:
                changes.setdefault(self._slot(timing.replaces), []).append(timing)
        self._changes = {slot: _newest(changes[slot])[0] for slot in sorted(changes)}
        self.timings = [*self.patterns, *self._changes.values()]
        for change in self._changes.values():
            # A changed occurrence that states no end is far likelier unchanged than of no length.
            stated = change.properties.lines.keys() & {"DTEND", "DURATION"}
            if not stated and change.start.is_date == self._clock.start.is_date and self.patterns:
                change.length = self._clock.length

    def replaced(self) -> list[int | None]:
        """For each of `timings`, the planned start that it replaces."""
        return [None for _ in self.patterns] + [self._clock.span(s)[0] for s in self._changes]

    def reach(self) -> Reach | None:
        """Generous bounds on the occurrences, or None if no rule makes any."""
        rules = [rule for pattern in self.patterns for rule in pattern.rules]
        if not rules:
            return None
        spans = [timing.span(timing.start.wall) for timing in self.timings]
        planned = zip(spans, self.replaced(), strict=True)
        moved = max(abs(start - at) if at else 0 for (start, _), at in planned)
        spans += (p.span(p.slot(at), length) for p in self.patterns for at, length in p.periods)
        longest = max(end - start for start, end in spans) + 7200  # The clocks may go back.
        ends = [self._clock.span(r.until)[0] + moved + longest if r.until else LAST for r in rules]
        return Reach(longest, min(spans)[0], max(*ends, *(end for _, end in spans)))

    def times(self, since: int = FIRST, until: int = LAST) -> list[Time]:
        """The occurrences that start from `since` and before `until`."""
        times: set[Time] = set()
        for number, pattern in enumerate(self.patterns):
            if pattern.recurs or self._changes:
                times.update(self._expanded(pattern, number, since, until))
            elif not pattern.cancelled:
                times.add(Time(*pattern.span(pattern.start.wall), number))
        if not self.patterns:
            changes = zip(self.timings, self.replaced(), strict=True)
            for number, (change, planned) in enumerate(changes):
                if not change.cancelled:
                    times.add(Time(*change.span(change.start.wall), number, planned))
        return sorted((t for t in times if since <= t.start < until), key=lambda t: t[:3])

    def _slot(self, moment: Moment) -> datetime:
        return self._clock.slot(moment) if self.patterns else self._clock.wall(moment)

    def _expanded(self, pattern: Timing, number: int, since: int, until: int) -> Iterator[Time]:
        # The library widens the range by as much as an occurrence has moved.
        moves = {slot: pattern.wall(change.start) for slot, change in self._changes.items()}
        moved = max((abs(to - slot) for slot, to in moves.items()), default=_NONE)
        low = max(_naive(since), _naive(FIRST) + moved) - 2 * _DAY
        high = min(_naive(until), _naive(LAST) - moved) + 2 * _DAY
        start = skip_ahead(pattern.start.wall, pattern.rules, low - moved)
        lengths = {
            pattern.wall(moment) if length else pattern.slot(moment): length
            for moment, length in pattern.periods
        }
        events = [_skeleton(pattern, start, list(lengths))]
        events += (_change(change, slot, moves[slot]) for slot, change in self._changes.items())
        numbers = {slot: n for n, slot in enumerate(self._changes, len(self.patterns))}
        series = library.Series([library.EventAdapter(event) for event in events])
        for found in series.between(low, high):
            if not found.recurrence_ids:
                if not pattern.cancelled:
                    first, last = pattern.span(found.start, lengths.get(found.start))
                    yield Time(first, last, number, first if pattern.recurs else None)
                continue
            slot = found.recurrence_ids[0]
            change = self._changes[slot]
            if change.cancelled or (pattern.cancelled and change.sequence <= pattern.sequence):
                continue
            later: timedelta = found.start - moves[slot]  # Not zero with RANGE=THISANDFUTURE.
            wall = change.start.wall
            if later:
                wall = change.wall(Moment(moves[slot] + later, pattern.zone))
            yield Time(*change.span(wall), numbers[slot], pattern.span(slot + later)[0])


def _newest(timings: list[Timing]) -> list[Timing]:
    """The highest SEQUENCE, then the latest DTSTAMP (RFC 5546, 2.1.5). A tie keeps them all."""
    if len(timings) < 2:
        return timings
    ranks = [(timing.sequence, timing.properties.word("DTSTAMP")) for timing in timings]
    best = max(ranks)
    current = [timing for timing in timings if timing.sequence == best[0]]
    patterns = [timing for timing in current if not timing.replaces]
    starts = len({timing.start.wall for timing in patterns})
    titles = len({timing.properties.text("SUMMARY") for timing in patterns})
    if starts > 2 or (starts > 1 and titles > 1):
        return current  # Not revisions: a program that gives different events one UID.
    return [timing for timing, rank in zip(timings, ranks, strict=True) if rank == best]


def _naive(seconds: int) -> datetime:
    return to_instant(seconds).replace(tzinfo=None)


def _event(timing: Timing, start: datetime) -> Event:
    event = Event()
    event.add("DTSTART", start)
    event.add("SEQUENCE", min(timing.sequence, 2**31 - 1))
    return event


def _skeleton(pattern: Timing, start: datetime, dates: list[datetime]) -> Event:
    event = _event(pattern, start)
    for rule in pattern.rules:
        event.add("RRULE", rule.recur())
    if dates:
        event.add("RDATE", dates)
    for moment in pattern.excluded:
        event.add("EXDATE", [pattern.slot(moment)])
        if moment.is_date:
            event.add("EXDATE", [moment.wall.date()])
    return event


def _change(change: Timing, slot: datetime, start: datetime) -> Event:
    event = _event(change, start)
    line = change.properties.lines["RECURRENCE-ID"][0]
    onward = line.parameter("RANGE").upper() == "THISANDFUTURE"
    event.add("RECURRENCE-ID", slot, {"RANGE": "THISANDFUTURE"} if onward else {})
    if change.properties.lines.keys() & {"RRULE", "RDATE", "EXDATE"}:
        # The library drops such a change if a newer pattern no longer has its date.
        event.add("RDATE", [start])
    return event
