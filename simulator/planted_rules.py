"""Simulated people who keep firm rules that they never state, among tastes that are not rules."""

import random
from dataclasses import dataclass
from datetime import date, timedelta, tzinfo
from math import exp

from ..learners.scheduling.intervals import at_minute, lasting
from ..learners.scheduling.rules import Never
from ..learners.scheduling.taboos import Held

OPENS, CLOSES, HALF_HOUR = 9 * 60, 18 * 60, 30
HOURS = dict.fromkeys(range(5), ((OPENS, CLOSES),))
SHAPES = (
    "a day",
    "an end of every day",
    "lunch",
    "a part of one day",
    "outsiders on a day",
    "outsiders at an end of every day",
    "outsiders in a part of one day",
)


def random_rule(shape: str, rng: random.Random) -> Never:
    day, outsiders = (rng.randrange(5),), shape.startswith("outsiders")
    if shape == "lunch":
        start = rng.choice((720, 750))
        return Never(start=start, end=start + rng.choice((60, 90)))
    if shape.endswith("a day"):
        return Never(day, outsiders_only=outsiders)
    if shape.endswith("every day"):
        start, end = rng.choice(((0, 570), (0, 600), (0, 660), (960, 1440), (1020, 1440)))
        return Never(start=start, end=end, outsiders_only=outsiders)
    start, end = rng.choice(
        ((0, 660), (0, 720), (780, 1440), (900, 1440), (960, 1440), (1020, 1440))
    )
    return Never(day, start, end, outsiders)


def forbidden(rules: list[Never]) -> set[tuple[int, int, bool]]:
    """The working half-hours that the rules close: (weekday, minute, to outsiders)."""
    return {
        (weekday, minute, outsiders)
        for rule in rules
        for weekday in set(rule.weekdays) & HOURS.keys()
        for minute in range(max(rule.start, OPENS), min(rule.end, CLOSES), HALF_HOUR)
        for outsiders in {True, rule.outsiders_only}
    }


@dataclass(frozen=True)
class Person:
    rules: list[tuple[str, Never]]  # each with its shape
    weekly_meetings: float
    outside_share: float
    taste: dict[tuple[int, int, bool], float]  # the appeal of each start, never zero

    @classmethod
    def draw(cls, rng: random.Random, rules: int) -> Person:
        planted: list[tuple[str, Never]] = []
        while len(planted) < rules:
            shape = rng.choice(SHAPES)
            rule = random_rule(shape, rng)
            new, old = forbidden([rule]), [forbidden([other]) for _, other in planted]
            # A rule that another one mostly covers leaves no trace of its own.
            if all(2 * len(new & cells) < min(len(new), len(cells)) for cells in old):
                planted.append((shape, rule))
        peak, width = rng.uniform(600, 960), rng.uniform(150, 360)
        shift, lunch = rng.gauss(0, 45), rng.uniform(0.15, 0.8)
        days = [exp(rng.gauss(0, 0.35)) for _ in HOURS]
        afternoons = [exp(rng.gauss(0, 0.3)) for _ in HOURS]
        taste = {
            (weekday, minute, outsiders): days[weekday]
            * exp(-(((minute - peak - shift * outsiders) / width) ** 2) / 2)
            * (lunch if 720 <= minute < 810 else 1)
            * (afternoons[weekday] if minute >= 780 else 1)
            * (0.5 if minute % 60 else 1)
            for weekday in HOURS
            for minute in range(OPENS, CLOSES, HALF_HOUR)
            for outsiders in (False, True)
        }
        return cls(planted, rng.uniform(8, 25), rng.uniform(0.2, 0.5), taste)

    def history(self, monday: date, weeks: int, zone: tzinfo, rng: random.Random) -> list[Held]:
        """Single meetings and up to four weekly ones, never overlapping, with weeks of leave."""
        closed = forbidden([rule for _, rule in self.rules])

        def book(taken: set[tuple[int, int]]) -> tuple[int, int, int, bool] | None:
            minutes, outsiders = (
                rng.choice((30, 30, 60, 60, 60, 90)),
                rng.random() < self.outside_share,
            )
            starts = [start for start in self.taste if start[2] == outsiders]
            for day, minute, _ in rng.choices(starts, [self.taste[s] for s in starts], k=30):
                cells = {(day, slot) for slot in range(minute, minute + minutes, HALF_HOUR)}
                shut = any((*cell, outsiders) in closed for cell in cells)
                if minute + minutes <= CLOSES and not shut and not cells & taken:
                    taken |= cells
                    return day, minute, minutes, outsiders
            return None

        standing: set[tuple[int, int]] = set()
        series = {f"weekly-{number}": book(standing) for number in range(rng.randint(0, 4))}
        copied = rng.random() < 0.5  # by hand, so that nothing marks them as a series
        meetings = []
        for week in range(weeks):
            if rng.random() < 0.12:
                continue
            taken = set(standing)
            singles = round(rng.gauss(self.weekly_meetings, 3)) - len(series)
            booked = series | {f"{week}-{number}": book(taken) for number in range(singles)}
            for name, booking in booked.items():
                if booking is not None:
                    day, minute, minutes, outsiders = booking
                    start = at_minute(monday + timedelta(7 * week + day), minute, zone)
                    uid = f"{name}-{week}" if copied else name
                    meetings.append(Held(lasting(start, minutes), outsiders, uid))
        return meetings
