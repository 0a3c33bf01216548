"""What never happens in a calendar, learned as a concept (Zanuttini 2011, 4.1 and 9.4.4).

Meetings are positive examples. A taboo is a clause that they all satisfy, such as "not Friday,
or not after 17:00, or not with outsiders". Short clauses are the stronger bias and come first;
a longer one must find its evidence in the time that they leave unexplained. A calendar has no
negative examples, so an emptiness that chance cannot explain stands in for them.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import tzinfo
from math import prod
from typing import NamedTuple

from ..logic.concepts import never_together
from ..logic.relations import mask_of
from .intervals import Interval, WeeklyHours, at_minute, days_of, minute_of_day
from .rules import DAY_MINUTES, Never

STEP = 30  # minutes in a slot
MIN_WEEKS = 8  # in which a new meeting began; fewer may be one unusual spell
RISK = 0.02  # of a chance offer, for each shape of rule
INNER_PLACES = 10  # roughly, the distinct places in a day for a gap that touches neither end
NEARBY = 2  # slots on each side that show how busy a time of day would be

Cell = tuple[int, int]  # a weekday, and the minute at which a slot starts


class Held(NamedTuple):
    span: Interval
    outsiders: bool
    series: str  # the same for all occurrences of a recurring meeting


class Taboo(NamedTuple):
    rule: Never
    expected: float  # the meetings that would have broken it, had it been no rule
    chance: float  # that none did


class _Sighting(NamedTuple):
    weekday: int
    slots: frozenset[int]
    outsiders: bool


def find_taboos(
    meetings: Sequence[Held], zone: tzinfo, hours: WeeklyHours, settled: Iterable[Never] = ()
) -> list[Taboo]:
    """Rules that no meeting breaks and that chance does not explain, the most general first.

    Only working time counts as evidence, and none that a `settled` rule covers.
    """
    decisions = _decisions(meetings, zone)
    working = {
        (weekday, slot)
        for weekday, spans in hours.items()
        for span in spans
        for slot in _slots(*span)
    }
    if len({week for week, _ in decisions}) < MIN_WEEKS or not working:
        return []
    sightings = [seen for _, seen in decisions]
    history = _History(sightings, working, list(settled))
    found = []
    for rule in _empty_rules(sightings, working):
        taboo = history.judge(rule)
        if taboo is not None:
            history.settled.append(rule)
            found.append(taboo)
    return found


def breaks(meeting: Held, rule: Never, zone: tzinfo) -> bool:
    return any(_breaks(seen, rule) for seen in _sightings(meeting, zone))


def _decisions(meetings: Sequence[Held], zone: tzinfo) -> list[tuple[int, _Sighting]]:
    """The meetings that count as evidence, each with its week.

    A series is one decision, however often it recurs. So is a meeting at the same time as in
    one of the two weeks before, because people also copy a weekly meeting by hand.
    """
    decisions = []
    series: set[tuple[str, _Sighting]] = set()
    last_week: dict[_Sighting, int] = {}
    for held in sorted(meetings):
        week = held.span.start.astimezone(zone).toordinal() // 7
        for seen in _sightings(held, zone):
            if (held.series, seen) not in series and week - last_week.get(seen, 0) > 2:
                decisions.append((week, seen))
            series.add((held.series, seen))
            last_week[seen] = week
    return decisions


def _slots(start: int, end: int) -> frozenset[int]:
    return frozenset(range(start - start % STEP, end, STEP))


def _sightings(held: Held, zone: tzinfo) -> Iterator[_Sighting]:
    for day in days_of(held.span, zone):
        start = minute_of_day(max(held.span.start, at_minute(day, 0, zone)), zone)
        ends_today = held.span.end < at_minute(day, DAY_MINUTES, zone)
        end = minute_of_day(held.span.end, zone) if ends_today else DAY_MINUTES
        yield _Sighting(day.weekday(), _slots(start, max(end, start + 1)), held.outsiders)


def _empty_rules(sightings: Sequence[_Sighting], working: set[Cell]) -> list[Never]:
    """The widest rules that no meeting breaks, those with fewer conditions first."""
    times = sorted({slot for _, slot in working})
    groups = [
        [Never(weekdays=(weekday,)) for weekday in sorted({day for day, _ in working})],
        [Never(start=slot) for slot in times],
        [Never(end=slot + STEP) for slot in times],
        [Never(outsiders_only=True)],
    ]
    # A variable says that a meeting breaks one of these, so a clause is a rule that has several.
    conditions = [condition for group in groups for condition in group]
    examples = {
        mask_of(index for index, rule in enumerate(conditions) if _breaks(seen, rule))
        for seen in set(sightings)
    }
    rules: list[Never] = []
    for clauses in never_together(examples, [list(map(conditions.index, g)) for g in groups]):
        joined = [_conjunction([conditions[index] for index in clause]) for clause in clauses]
        for rule in sorted(joined, key=lambda r: (r.start - r.end, r.weekdays, r.start)):
            if rule.start < rule.end and not any(_includes(other, rule) for other in rules):
                rules.append(rule)
    return rules


def _conjunction(rules: Sequence[Never]) -> Never:
    return Never(
        min((rule.weekdays for rule in rules), key=len),
        max(rule.start for rule in rules),
        min(rule.end for rule in rules),
        any(rule.outsiders_only for rule in rules),
    )


def _includes(wide: Never, narrow: Never) -> bool:
    return _conjunction([wide, narrow]) == narrow and set(narrow.weekdays) <= set(wide.weekdays)


def _covers(rule: Never, weekday: int, slot: int, outsiders: bool) -> bool:
    return (
        weekday in rule.weekdays
        and rule.start < slot + STEP
        and slot < rule.end
        and outsiders >= rule.outsiders_only
    )


def _breaks(seen: _Sighting, rule: Never) -> bool:
    return any(_covers(rule, seen.weekday, slot, seen.outsiders) for slot in seen.slots)


class _History:
    """Compares an empty stretch with the nearest thing to it that is not empty."""

    def __init__(self, sightings: list[_Sighting], working: set[Cell], settled: list[Never]):
        self.sightings = sightings
        self.working = working
        self.settled = settled

    def judge(self, rule: Never) -> Taboo | None:
        outsiders = rule.outsiders_only
        allowed = {
            cell
            for cell in self.working
            if not any(_covers(other, *cell, outsiders) for other in self.settled)
        }
        empty = {cell for cell in allowed if _covers(rule, *cell, outsiders)}
        if not empty or empty == allowed:
            return None
        slots = {slot for _, slot in empty}
        day_slots = [slot for weekday, slot in self.working if weekday in rule.weekdays]
        one_day = len(rule.weekdays) == 1
        inner = min(day_slots) < rule.start and rule.end <= max(day_slots)
        if inner and len(slots) < 2:
            return None  # people who meet on the hour leave many empty half-hours

        if outsiders:
            expected, chance = self._against_insiders(rule, empty, allowed)
        elif not one_day:
            expected, chance = self._against_nearby_times(slots, allowed)
        elif rule == replace(Never(), weekdays=rule.weekdays):
            expected, chance = _spread(len(self._touching(allowed)), len(empty) / len(allowed))
        else:
            expected, chance = self._against_other_days(rule.weekdays[0], slots, allowed)
        days = len({weekday for weekday, _ in self.working})
        tries = (days if one_day else 1) * (INNER_PLACES if inner else 1)
        return Taboo(rule, expected, chance) if chance * tries <= RISK else None

    def _touching(self, cells: set[Cell]) -> list[_Sighting]:
        return [
            seen
            for seen in self.sightings
            if any((seen.weekday, slot) in cells for slot in seen.slots)
        ]

    def _against_insiders(
        self, rule: Never, empty: set[Cell], allowed: set[Cell]
    ) -> tuple[float, float]:
        """Outsiders may favour some times of day, so one day is compared at the same time."""
        slots = {slot for _, slot in empty}
        same_time = {cell for cell in allowed if cell[1] in slots}
        pool = self._touching(same_time if len(rule.weekdays) == 1 else allowed)
        return _drawn(len(self._touching(empty)), sum(seen.outsiders for seen in pool), len(pool))

    def _against_nearby_times(self, slots: set[int], allowed: set[Cell]) -> tuple[float, float]:
        """A taste fades towards the ends of the day; only a rule stops at once."""
        reach = range(-NEARBY * STEP, NEARBY * STEP + 1, STEP)
        beside = {slot + shift for slot in slots for shift in reach} - slots
        nearby = {cell for cell in allowed if cell[1] in beside}
        width = min(len(slots), NEARBY)
        share = width / (width + max(len({slot for _, slot in nearby}), 1))
        return _spread(len(self._touching(nearby)), share)

    def _against_other_days(
        self, weekday: int, slots: set[int], allowed: set[Cell]
    ) -> tuple[float, float]:
        days = {day for day, slot in allowed if slot in slots}
        pool = self._touching({cell for cell in allowed if cell[0] in days})
        that_day = sum(seen.weekday == weekday for seen in pool)
        return _drawn(that_day, sum(bool(seen.slots & slots) for seen in pool), len(pool))


def _spread(meetings: int, share: float) -> tuple[float, float]:
    """How many more would be in a `share` of the time, and the chance that all these miss it."""
    return meetings * share / (1 - share), (1 - share) ** meetings


def _drawn(drawn: int, marked: int, pool: int) -> tuple[float, float]:
    """Fisher's exact test: how many marked ones a draw should have, and its chance of none."""
    chance = prod(max(1 - marked / (pool - taken), 0) for taken in range(drawn))
    return drawn * marked / max(pool - drawn, 1), chance
