"""Runs of days: "next week", "8-12 March", "before Friday", "the next 3 days", "mondays"."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta

from ..rules import DAY_MINUTES
from . import clocks, dates
from .dates import COUNT, DAY, MONTH, NOT_A_TIME, NTH, WEEK, WEEKDAY, YEAR, coming, monday_of
from .scanner import Scanner, Unreadable, attempt

_DAY = timedelta(days=1)
_STRICT = ("before", "b4", "prior to", "earlier than", "<", "after", "past", "later than", ">")
WEEKEND = frozenset({5, 6})
_STAGE = (
    r"(?:(?:at|towards?|near|around|in) )?(?:the )?"
    r"(?:(earl(?:y|ier)|start|beginning)|(mid(?:dle)?)|(late|later|end)|(first half)"
    r"|(second half)|rest)"
    r"(?: of| in| on in)?-?"
)


@dataclass(frozen=True)
class Days:
    """From `first` to `last`, both included; a missing end is open."""

    first: date | None = None
    last: date | None = None
    weekdays: frozenset[int] | None = None
    # Set when only a weekday was named: the date taken for it, which "next week" may yet move.
    pivot: date | None = None
    opens: int = 0  # minutes after midnight on the first day
    closes: int = DAY_MINUTES  # and on the last

    @property
    def single(self) -> bool:
        return self.first is not None and self.first == self.last

    def __contains__(self, day: date) -> bool:
        inside = (self.first or day) <= day <= (self.last or day)
        return inside and (self.weekdays is None or day.weekday() in self.weekdays)

    def moved(self, by: timedelta) -> Days:
        first, last, pivot = (day and day + by for day in (self.first, self.last, self.pivot))
        return replace(self, first=first, last=last, pivot=pivot)


def _week_of(day: date) -> Days:
    return Days(monday_of(day), monday_of(day) + 6 * _DAY)


@attempt
def _week(s: Scanner) -> Days | None:
    start = s.at
    if s.take("(?:the )?week after next(?: week)?"):
        return _week_of(s.today + 2 * WEEK)
    if m := s.take(
        r"(?:the )?(this|the|next|nxt|coming|this coming|last) ?(?:week|wk)(?! of"
        r"| \d\d?\b(?![:.]| ?[-a-z]))|(?<=or )next(?=$|,)"
    ):
        if m[1] in ("this", "the"):
            return _week_of(s.today + 2 * _DAY * (s.today.weekday() == 6))
        return _week_of(s.today - WEEK if m[1] == "last" else s.today + WEEK)
    if s.take(r"(?:the )?week (?:of|starting|beginning|commencing)(?: on)?|w/c"):
        if not (day := dates.single_day(s)):
            return None
        return _week_of(day + _DAY * (day.weekday() == 6))  # some weeks start on Sunday
    if m := s.take(rf"(?:calendar )?(?:week|wk|cw) ?(\d\d?){NOT_A_TIME}"):
        year, this_week, _ = s.today.isocalendar()
        try:
            return _week_of(date.fromisocalendar(year + (int(m[1]) < this_week - 8), int(m[1]), 1))
        except ValueError:
            raise Unreadable(f"There is no {s.since(start)}.") from None
    if m := s.take(rf"(?:the )?({NTH}) week (?:of|in)"):
        if not (first := dates.month(s)):
            return None
        index = dates.nth(m[1])
        first = first + WEEK * index if index >= 0 else dates.month_end(first) - 6 * _DAY
        return Days(first, first + 6 * _DAY)
    if m := s.take(rf"in ({COUNT}) (weeks?|fortnight|months?)(?:'? time|'s time)?"):
        return _week_of(dates.shifted(s.today, dates.count(m[1]), m[2]))
    return None


@attempt
def _whole(s: Scanner) -> Days | None:
    """A week or a month, or a stage of one."""
    if s.take("eow"):
        return Days(coming(4, s.today) - _DAY, coming(4, s.today))
    stage = s.take(_STAGE)
    bare = s.take("(week|month)(?! of| after)") if stage else s.take("mid(week)")
    first = s.today.replace(day=1) if bare and bare[1] == "month" else None
    week = _week_of(s.today) if bare and not first else _week(s)
    if not week and not (first := first or dates.month(s)):
        return None
    index = stage.lastindex if stage else 2 if bare else None
    if week and week.first:
        if index is None:
            return week
        opens, closes = ((0, 1), (1, 3), (3, 4), (0, 2), (2, 4))[index - 1]
        if stage and stage[3] == "later" and s.today in week:
            return Days(s.today + _DAY, week.last)
        days = Days(week.first + _DAY * opens, week.first + _DAY * closes)
        return days.moved(WEEK) if bare and days.last and days.last < s.today else days
    assert first
    last = dates.month_end(first)
    if index is None:
        return Days(first, last)
    if stage and stage[3] == "later" and first <= s.today:
        return Days(s.today + _DAY, last)
    opens, closes = ((1, 10), (11, 20), (21, last.day), (1, 15), (16, last.day))[index - 1]
    return Days(first.replace(day=opens), first.replace(day=closes))


@attempt
def _ahead(s: Scanner) -> Days | None:
    opener = r"(?:(?:with)?in |over |during )?(?:the )?(?:next|coming)|within"
    units = "(?:working |work ?|business )?days?|weeks?|fortnight|months?"
    m = s.take(rf"(?:{opener}) ({COUNT}) ({units})|in (a few) (days)")
    if m:
        return Days(s.today, dates.shifted(s.today, dates.count(m[1] or m[3]), m[2] or m[4]))
    if m := s.take(
        r"(?:(?:with)?in|over) the (?:next|coming) (week|month)|(?:the )?next (fortnight)"
    ):
        return Days(s.today, dates.shifted(s.today, 1, m[1] or m[2]))
    return None


@attempt
def _weekdays(s: Scanner) -> Days | None:
    start = s.at
    if m := s.take(r"(?:at |over )?(this |the |next |this coming )?week-?end(s)?"):
        if m[2]:
            return Days(weekdays=WEEKEND)
        saturday = monday_of(s.today) + 5 * _DAY
        if m[1] == "next ":
            saturday = coming(5, s.today + _DAY)
            if s.today.weekday() < 5:
                both = (f"{d.isoformat()} to {d + _DAY}" for d in (saturday, saturday + WEEK))
                raise s.ask("Which weekend?", start, *both)
        return Days(
            saturday, saturday + _DAY, WEEKEND, saturday if m[1] in (None, "the ") else None
        )
    if s.take(r"(?:an? |any )?(?:week ?days?|work(?:ing)? ?days?)|during the week(?! of| after)"):
        return Days(weekdays=frozenset(range(5)))
    if m := s.take(rf"(?:an?|any) ({WEEKDAY})|((?:mon|tues|wednes|thurs|fri|satur|sun)day)s"):
        return Days(weekdays=frozenset({dates.weekday_number(m[1] or m[2])}))
    if m := s.take(rf"({WEEKDAY})\.?"):
        day = coming(dates.weekday_number(m[1]), s.today)
        _refuse_day_or_hour(s, day, start)
        return Days(day, day, frozenset({day.weekday()}), day)
    return None


def _refuse_day_or_hour(s: Scanner, day: date, start: int) -> None:
    """ "Friday 12" may be the 12th, if that is a Friday."""
    if m := s.peek(rf"(\d\d?){NOT_A_TIME}(?! ?(?:-|to|or|till?|until) ?\d)"):
        for candidate in (day + WEEK * n for n in range(4)):
            if candidate.day == int(m[1]) and s.purpose != "ban":
                weekday, s.at = s.since(start), m.end()
                options = dates.in_full(candidate), f"{weekday} at {m[1]}"
                raise s.ask("Is that a date or an hour?", start, *options)


@attempt
def _range(s: Scanner) -> Days | None:
    start = s.at
    opener = s.take("between|from")
    link = f"and|{clocks.THROUGH}" if opener and "between" in opener[0] else clocks.THROUGH
    if m := s.take(rf"(?:the )?{DAY} ?(?:{link}) ?(?:the )?{DAY}(?: of)? ({MONTH})\.?{YEAR}"):
        last = dates.dated(s, m[2], dates.month_number(m[3]), m[4], start)
        return _ordered(s, dates.day_of_month(s, int(m[1]), last - 27 * _DAY, start), last, start)
    if m := s.take(rf"({MONTH})\.? {DAY} ?(?:{link}) ?{DAY}{NOT_A_TIME}(?! (?:{MONTH})\b){YEAR}"):
        first = dates.dated(s, m[2], dates.month_number(m[1]), m[4], start)
        return Days(first, dates.day_of_month(s, int(m[3]), first, start))
    if m := s.take(
        rf"({WEEKDAY})s? ?(?:{link}) ?({WEEKDAY})s?(?!,? \d\d?(?:st|nd|rd|th| (?:{MONTH}))\b)"
    ):
        opens = coming(dates.weekday_number(m[1]), s.today)
        closes = coming(dates.weekday_number(m[2]), opens + _DAY)
        run = frozenset((opens + _DAY * n).weekday() for n in range((closes - opens).days + 1))
        return Days(opens, closes, run, opens)
    if m := s.take(rf"(?:{WEEKDAY}) (\d\d?) ?- ?(?=(?:{WEEKDAY}) \d)"):  # as the echo has it
        if not (end := dates.fixed_day(s)):
            return None
        return _ordered(s, dates.day_of_month(s, int(m[1]), end - 27 * _DAY, start), end, start)
    if not (begin := s.today if s.take("now") else dates.single_day(s)):
        return None
    since = _edge(s)
    if not s.take(link):
        return None
    end = dates.single_day(s, begin)
    if not end and (whole := _whole(s)):
        end = whole.last
    if not end:
        return None
    until = _edge(s) if since else None
    span = replace(_ordered(s, begin, end, start), opens=since.start if since else 0)
    return replace(span, closes=until.end) if until else span


def _ordered(s: Scanner, first: date, last: date, start: int) -> Days:
    if last < first:
        raise Unreadable(f"“{s.since(start)}” ends before it starts.")
    return Days(first, last)


@attempt
def _edge(s: Scanner) -> clocks.Hours | None:
    """The time of day in "by Friday noon", as opposed to "by Friday, in the afternoon"."""
    if s.peek(rf"in|during|over|for|\w+s|{clocks.BEFORE}|{clocks.AFTER}|\S+ ?(?:h|hours?)"):
        return None
    found = clocks.hours(s)
    return found if found and (found.exact or found.name) else None


@attempt
def _bound(s: Scanner) -> Days | None:
    start = s.at
    before = s.take(rf"on or before|due(?: by| on)?|{clocks.BEFORE}")
    if not before and not s.take(rf"on or after|{clocks.AFTER}|starting(?: on)?"):
        return None
    word = s.since(start).lower()
    strict = word in _STRICT
    # "By 3pm Friday" allows Thursday, where "before 3pm Friday" is about Friday alone.
    deadline = word in ("by", "due", "due by", "no later than")
    edge = _edge(s) if deadline and not s.peek(rf"\d\S* ?(?:of )?(?:{MONTH})") else None
    s.take("on")
    begin = s.at
    day = dates.single_day(s)
    named = Days(day, day) if day else _whole(s) or _weekdays(s)
    if not named or not named.first or not named.last:
        return None
    first, last, typed = named.first, named.last, s.since(begin).lower()
    pivot = day if re.fullmatch(rf"(?:{WEEKDAY})\.?", typed) else None
    edge = edge or (_edge(s) if day else None)
    if not before:
        s.take(r"on(?! \w)|onwards?")
        if edge:
            return Days(first, pivot=pivot, opens=edge.end if strict else edge.start)
        return Days(last + _DAY if strict else first, pivot=pivot)
    if edge:
        closes = edge.start if strict and edge.name != "end of day" else edge.end
        return Days(last=last, pivot=pivot, closes=closes)
    if word == "by" and first > s.today and re.fullmatch(rf"next \w+|{MONTH}", typed) and not day:
        raise s.ask("By its start or its end?", start, f"before {typed}", f"by the end of {typed}")
    if not strict or "end" in typed.split():
        return Days(last=last, pivot=pivot)
    until = Days(last=first - _DAY, pivot=pivot)
    return until.moved(WEEK) if pivot == s.today else until  # "before Friday", said on a Friday


@attempt
def days(s: Scanner) -> Days | None:
    if found := _range(s) or _bound(s) or _ahead(s):
        return found
    # "With April", "may I" and "March planning" name no time.
    alone = s.peek(rf"(?:{MONTH})(?! ?\d| the \d)")
    in_a_title = s.follows("with|w ?/") or s.peek(
        r"\w+ (?!(?:or|at|on|in|with|for|after|before|not|except)\b)[a-z]+"
    )
    if alone and in_a_title and not s.follows("or|not|except"):
        return None
    if day := dates.fixed_day(s):
        found = Days(day, day)
    elif not (found := _weekdays(s) or _whole(s)):
        if not s.take("on|in|during|for"):
            return None
        day = dates.fixed_day(s)
        found = Days(day, day) if day else _weekdays(s) or _whole(s)
    if found and found.first and s.take(r"onwards?|or (?:later|after)(?=$|,)|at the earliest"):
        return Days(first=found.first, pivot=found.pivot)
    if found and found.last and s.take(r"or (?:earlier|before|sooner)(?=$|,)|at the latest"):
        return Days(last=found.last, pivot=found.pivot)
    return found
