"""Phrases about one meeting, one task or one stretch of the calendar."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ..intervals import Interval, WeeklyHours, at_minute, local_days
from ..rules import DAY_MINUTES
from ..wording import Wording
from .clauses import Clause, Sentence, read_sentence
from .clocks import Hours
from .dates import WEEK, WEEKDAY
from .lengths import length
from .scanner import Ambiguous, Scanner, Unreadable
from .titles import title_from
from .windows import Resolver, dates_of, framed

_LENGTH = r"(?:half an |an |[\d.]+ ?|\w+ (?=hours|minutes))(?:h|hrs?|hours?|m|mins?|minutes?)\b"
_AFTER_TITLE = rf",\s|(?<!^)\s(?=(?:for )?{_LENGTH}|(?:by|due|before)\s)"
# A length anywhere, or a day at the end, belongs to the task and not to its title.
_NO_TITLE = rf"\b{_LENGTH}|\b(?:{WEEKDAY}|today|tomorrow|week|month|by|due|before|not|or)$"


@dataclass(frozen=True)
class Phrase:
    """What a request for a meeting says. Nothing in it lies in the past."""

    minutes: int | None = None
    spans: tuple[Interval, ...] = ()  # where the meeting must lie; empty if no time was named
    starts: tuple[datetime, ...] = ()  # if only exact starts were named: "monday at 3 or 4"
    explicit_hours: bool = False  # if so, take `spans` as they are, working hours or not
    people: tuple[str, ...] = ()
    title: str | None = None
    other_zone: ZoneInfo | None = None
    echo: str = ""  # the reading of the time, for the user to check

    @property
    def start(self) -> datetime | None:
        return self.starts[0] if len(self.starts) == 1 else None


def read_phrase(
    text: str,
    now: datetime,
    zone: tzinfo,
    hours: WeeklyHours,
    twelve_hour: bool = False,
    *,
    usual_minutes: int = 30,
    horizon_days: int = 14,
    near: Interval | None = None,
) -> Phrase:
    """Read a request such as "45 min with colleague@example.org next tuesday after 2".

    `usual_minutes` stands in for a missing length, and `horizon_days` for a missing last day.
    Bare weekdays and clock times are taken to lie in `near`, the period last talked about.
    """
    s = Scanner(text, now.astimezone(zone))
    sentence = read_sentence(s)
    minutes, other = sentence.minutes, sentence.zone
    if minutes is not None and not 0 < minutes <= DAY_MINUTES:
        raise Unreadable("A meeting lasts from 1 minute to 24 hours.")
    people, title = tuple(dict.fromkeys(sentence.people)), title_from(sentence.words)
    other_zone = (
        other if isinstance(other, ZoneInfo) and other != zone and other.key != "UTC" else None
    )
    if not sentence.wanted and not sentence.unwanted:
        return Phrase(minutes, people=people, title=title, other_zone=other_zone)
    words = Wording(zone, twelve_hour)
    usual = minutes or usual_minutes
    window = Resolver(s, sentence, hours, words, usual, horizon_days, near).window()
    if minutes and all(span.minutes < minutes for span in window.spans):
        raise Unreadable(f"There is no room for {words.length(minutes)} in {window.echo}.")
    spans, starts = tuple(window.spans), tuple(window.starts)
    return Phrase(minutes, spans, starts, window.explicit, people, title, other_zone, window.echo)


class TaskPhrase(NamedTuple):
    title: str | None
    minutes: int | None
    due: datetime | None


def read_task(text: str, now: datetime, zone: tzinfo, hours: WeeklyHours) -> TaskPhrase:
    """Read a task such as "grant report, 10 hours, by Friday"."""
    text = Scanner(text).text
    for joint in re.finditer(_AFTER_TITLE, text, re.IGNORECASE):
        title, rest = text[: joint.start()].rstrip(",; "), text[joint.end() :]
        if '"' in title or re.search(_NO_TITLE, title, re.IGNORECASE):
            break
        try:
            found = _read_task(rest, now, zone, hours)
        except Ambiguous, Unreadable:
            continue
        # With its deadline's day named after it, a title may hold any words: "monday's talk".
        if found.due and not found.title and _names_a_day(rest, now):
            return found._replace(title=title)
    return _read_task(text, now, zone, hours)


def _names_a_day(text: str, now: datetime) -> bool:
    return any(clause.days for clause in read_sentence(Scanner(text, now, "task")).wanted)


def _read_task(text: str, now: datetime, zone: tzinfo, hours: WeeklyHours) -> TaskPhrase:
    s = Scanner(text, now.astimezone(zone), "task")
    sentence = read_sentence(s)
    title = title_from([*sentence.words, sentence.people])
    timed = sentence.wanted or sentence.unwanted
    return TaskPhrase(
        title, sentence.minutes, _due(s, sentence, hours, sentence.zone or zone) if timed else None
    )


def read_deadline(text: str, now: datetime, zone: tzinfo, hours: WeeklyHours) -> datetime:
    """The instant of "by Friday" (the end of that day), "before Friday" or "tomorrow noon"."""
    title, minutes, due = _read_task(text, now, zone, hours)
    if title or minutes or not due:
        raise Unreadable(
            f"{text!r} is not a deadline; try “friday”, “12 March 17:00” or “in 3 days”."
        )
    return due


def _due(s: Scanner, sentence: Sentence, working: WeeklyHours, zone: tzinfo) -> datetime:
    clause, *others = sentence.wanted or [Clause()]
    if others or sentence.unwanted or len(clause.days) > 1 or len(clause.hours) > 1:
        raise Unreadable("A deadline is one day or one moment.")
    choice = framed([clause], clause.days[0]) if clause.days else []
    hours = clause.hours[0] if clause.hours else Hours()
    ends = [days.last for days in choice if days.last]
    if (choice and not ends) or (hours.start and hours.soft and not hours.name):
        raise Unreadable("That says when to start; a deadline says when to finish.")
    found = [min(ends, default=s.today)]
    if any(days.first for days in choice) and not (found := dates_of(choice, s.today, 1)):
        raise Unreadable("No day fits all of that.")
    if len(found) == 7:  # a week ends with its last working day
        found = [day for day in found if working.get(day.weekday()) and day >= s.today] or found
    day = found[-1]
    minute = min([hours.end, *(days.closes for days in choice if days.last == day)])
    if at_minute(day, minute, zone) <= s.now and all(days.pivot for days in choice):
        day += WEEK if choice else timedelta(days=1)
    return at_minute(day, minute, zone)


def read_days(text: str, now: datetime, zone: tzinfo) -> Interval:
    """Whole days, past ones too: "yesterday", "next week", "8-12 March"."""
    s = Scanner(text, now.astimezone(zone))
    sentence = read_sentence(s)
    wanted = sentence.wanted
    found = [
        day
        for c in wanted
        for choice in c.days
        for day in dates_of(framed(wanted, choice), s.today, 7)
    ]
    if not found or sentence.unwanted or sentence.minutes or title_from(sentence.words):
        raise Unreadable(f"{text!r} names no days; try “tomorrow”, “next week” or “8-12 March”.")
    return local_days(min(found), max(found) + timedelta(days=1), zone)


def read_length(text: str) -> int:
    """The minutes in "45 min", "1.5h" or "an hour and a half"."""
    s = Scanner(text, purpose="task")
    if (minutes := length(s)) is None or not s.done:
        raise Unreadable(f"{text!r} is not a length; try “45 min” or “1.5h”.")
    return minutes
