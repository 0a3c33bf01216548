"""Checks recurrence rules and restates them on the wall clock, so that expanding them is safe."""

import calendar
import math
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from dateutil.rrule import rrulestr
from icalendar import vRecur

from .limits import MAX_REPEATS, REPEAT_YEARS
from .properties import Moment, quoted

_FOUR_CENTURIES = 146_097  # Days, after which dates and weekdays repeat.
_SAMPLE = 200
_CYCLE_DAYS = {"MINUTELY": 1, "HOURLY": 1, "DAILY": 1, "WEEKLY": 7}
_IN_A_DAY = {"MINUTELY": 1440, "HOURLY": 24, "DAILY": 1}
_DATE_PARTS = {"BYMONTH", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYSETPOS"}
_TIME_PARTS = {"BYHOUR", "BYMINUTE", "BYSECOND"}
_PARTS = {"FREQ", "INTERVAL", "WKST", "BYDAY", *_DATE_PARTS, *_TIME_PARTS}


class Rule(NamedTuple):
    text: str  # Without COUNT or UNTIL.
    until: datetime | None
    cycle_days: int  # Moving the start by this much leaves later occurrences where they were.
    least_a_day: float  # On average; 0 if that takes more than arithmetic.

    def least_repeats(self, since: datetime, until: datetime) -> int:
        return int((min(until, self.until or until) - since).days * self.least_a_day)

    def recur(self) -> vRecur:
        rule: vRecur = vRecur.from_ical(self.text)
        if self.until:
            rule["UNTIL"] = [self.until]
        return rule


class TooFrequent(ValueError):
    pass


@lru_cache(maxsize=64)
def read_rule(text: str, start: Moment, zone: tzinfo) -> Rule | None:
    """None if the rule names no date at all, as 30 February does."""
    try:
        return _read(text, start, zone)
    except TooFrequent:
        limit = f"{MAX_REPEATS:,} times in {REPEAT_YEARS} years"
        raise ValueError(f"it repeats too often (over {limit})") from None
    except ValueError, TypeError, LookupError, OverflowError:
        raise ValueError(f"RRULE {quoted(text)} is not a valid rule") from None


def skip_ahead(start: datetime, rules: list[Rule], until: datetime) -> datetime:
    """The latest start before `until` from which the rules give the same later occurrences."""
    if not rules:
        return start
    cycle = math.lcm(*(rule.cycle_days for rule in rules))
    until = min([until, *(rule.until for rule in rules if rule.until)])
    # A week short, because BYSETPOS counts differently in the week of the start.
    return start + timedelta(days=max(0, (until - start).days - 8) // cycle * cycle)


def _read(text: str, start: Moment, zone: tzinfo) -> Rule | None:
    parts = vRecur.from_ical("".join(text.upper().split()).strip(";"))
    count = int(parts.pop("COUNT", [0])[0])
    until = _until(parts.pop("UNTIL")[0], start, zone) if "UNTIL" in parts else None
    if str(parts.pop("RSCALE", ["GREGORIAN"])[0]) != "GREGORIAN":
        raise ValueError
    _restate_skip(parts, start.wall)
    _number_weekdays(parts)
    for name in set(parts) - _PARTS:
        if not name.startswith("X-"):
            raise ValueError
        del parts[name]
    frequency, interval = str(parts["FREQ"][0]), int(parts.get("INTERVAL", [1])[0])
    within_day = frequency in ("HOURLY", "MINUTELY")
    if interval < 1 or (within_day and _DATE_PARTS & set(parts)):
        raise ValueError
    if frequency == "SECONDLY":
        raise TooFrequent
    rule = parts.to_ical().decode()
    if next(_starts(rule, _near_the_end(start.wall)), None) is None:
        return None
    if 0 < count <= MAX_REPEATS:
        *_, until = (start.wall, *islice(_starts(rule, start.wall, until), count))
    elif (within_day or _TIME_PARTS & set(parts)) and _too_frequent(rule, start.wall, until):
        raise TooFrequent
    return Rule(rule, until, interval * _CYCLE_DAYS.get(frequency, _FOUR_CENTURIES), _pace(parts))


def _restate_skip(parts: vRecur, start: datetime) -> None:
    """RFC 7529 moves the 31st to a short month's last day, where dateutil leaves it out."""
    skip, frequency = parts.pop("SKIP", ["OMIT"])[0], str(parts["FREQ"][0])
    days = parts.get("BYMONTHDAY", [start.day])
    if skip == "OMIT" or frequency not in ("MONTHLY", "YEARLY") or max(map(abs, days)) <= 28:
        return
    if skip != "BACKWARD" or any(name.startswith("BY") for name in parts):
        raise ValueError
    parts["BYMONTHDAY"], parts["BYSETPOS"] = list(range(28, start.day + 1)), [-1]
    if frequency == "YEARLY":
        parts["BYMONTH"] = [start.month]


def _number_weekdays(parts: vRecur) -> None:
    """dateutil takes BYDAY=1MO,FR for the days that are both, and so finds none."""
    days = list(map(str, parts.get("BYDAY", ())))
    plain, numbered = [d for d in days if d.isalpha()], [d for d in days if not d.isalpha()]
    if plain and numbered:
        weeks = 53 if parts["FREQ"][0] == "YEARLY" and "BYMONTH" not in parts else 5
        parts["BYDAY"] = numbered + [f"{n + 1}{day}" for day in plain for n in range(weeks)]


def _pace(parts: vRecur) -> float:
    frequency, interval = str(parts["FREQ"][0]), int(parts.get("INTERVAL", [1])[0])
    filters = {name for name in parts if name.startswith("BY")}
    if frequency == "WEEKLY" and not filters & _DATE_PARTS:
        return (len({day[-2:] for day in parts.get("BYDAY", ())}) or 1) / 7 / interval
    return 0 if filters else _IN_A_DAY.get(frequency, 0) / interval


def _starts(rule: str, start: datetime, until: datetime | None = None) -> Iterator[datetime]:
    return takewhile(lambda at: until is None or at <= until, rrulestr(rule, dtstart=start))


def _too_frequent(rule: str, start: datetime, until: datetime | None) -> bool:
    """Judged from two samples, since counting to the limit would be slow for many such rules."""
    first = list(islice(_starts(rule, start, until), 2 * _SAMPLE + 1))
    if len(first) <= 2 * _SAMPLE:
        return False
    pace = min(first[_SAMPLE] - first[0], first[-1] - first[_SAMPLE]) / _SAMPLE
    span = timedelta(days=365 * REPEAT_YEARS)
    return (min(span, until - start) if until else span) > pace * MAX_REPEATS


def _near_the_end(start: datetime) -> datetime:
    """The same date and weekday shortly before the year 9999, where dateutil stops searching."""
    return next(
        start.replace(year=year)
        for year in range(9960, 9900, -1)
        if calendar.monthrange(year, 2) == calendar.monthrange(start.year, 2)
    )


def _until(value: object, start: Moment, zone: tzinfo) -> datetime | None:
    if not isinstance(value, datetime):
        value = datetime.combine(value, time(23, 59, 59))  # type: ignore[arg-type]
    if value.year > 9000:
        return None
    if value.tzinfo is None:
        return value
    wall = value.astimezone(zone)
    # For whole days, Outlook writes the last local midnight in UTC; others just append a time.
    if start.is_date and wall.time() != time():
        wall = value.astimezone(UTC)
    return wall.replace(tzinfo=None)
