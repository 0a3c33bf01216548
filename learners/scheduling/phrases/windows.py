"""From the days and hours that a sentence names to spans of real time, and their echo."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from ..intervals import (
    Interval,
    WeeklyHours,
    at_minute,
    days_of,
    intersect,
    lasting,
    merge,
    subtract,
    weekly_spans,
)
from ..rules import DAY_MINUTES
from ..wording import Wording, listed, weekdays_named
from .clauses import Clause, Sentence
from .clocks import Hours
from .dates import WEEK, coming, monday_of
from .periods import Days
from .scanner import Scanner, Unreadable
from .zones import zone_name

MAX_DAYS = 731
_DAY = timedelta(days=1)
_OUT_OF_HOURS = 180  # minutes searched by "after 7pm" and "before 8am"


def framed(clauses: Sequence[Clause], choice: Sequence[Days]) -> list[Days]:
    """Put bare weekdays in the period named beside them: "tuesday or friday next week"."""

    def frames(days: Sequence[Days]) -> list[Days]:
        return [d for d in days if d.pivot is None and (d.first or d.last)]

    own = frames(choice)
    if not own and any(days.pivot for days in choice):
        others = [other for clause in clauses for other in clause.days]
        shared = [frames(o) for o in others if frames(o) and any(days.pivot for days in o)]
        own = [days for days in shared[0] if not days.single] if len(shared) == 1 else []
        choice = [*choice, *own]
    weeks = [d.first for d in own if d.first and d.last and monday_of(d.first) == monday_of(d.last)]
    placed = []
    for days in choice:
        if days.pivot and days.weekdays and own:
            days = Days(weekdays=days.weekdays)
        elif days.pivot and weeks:
            days = days.moved(monday_of(weeks[0]) - monday_of(days.pivot))
        placed.append(days)
    return placed


def dates_of(choice: Sequence[Days], today: date, horizon: int) -> list[date]:
    """The dates that meet every condition. An open end lies `horizon` days after the start."""
    first = max((days.first for days in choice if days.first), default=today)
    last = min((days.last for days in choice if days.last), default=None)
    if last and last < today and not any(days.first for days in choice):
        first = last
    count = (last - first).days + 1 if last else horizon + max(0, (today - first).days)
    if count > MAX_DAYS:
        raise Unreadable("That is more than two years; name a shorter period.")
    every = (first + _DAY * n for n in range(count))
    return [day for day in every if all(day in days for days in choice)]


@dataclass
class Window:
    spans: list[Interval]
    starts: list[datetime]
    explicit: bool
    echo: str


@dataclass
class Resolver:
    s: Scanner
    sentence: Sentence
    working: WeeklyHours
    words: Wording  # in the user's zone
    minutes: int
    horizon: int
    near: Interval | None = None  # the period that is being talked about

    @property
    def zone(self) -> tzinfo:
        """The zone of the phrase's dates and clock times."""
        return self.sentence.zone or self.words.zone

    def window(self) -> Window:
        wanted = self.sentence.wanted or [Clause()]
        parts = [self._clause(clause) for clause in wanted]
        spans = [span for part in parts for span in part.spans]
        if not spans:
            raise Unreadable("No day fits all of that.")
        explicit = any(part.explicit for part in parts)
        if explicit:  # then nobody else will apply working hours to the other alternatives
            spans = [s for p in parts for s in (p.spans if p.explicit else self._at_work(p.spans))]
        echo = " or ".join(part.echo for part in parts if part.spans)
        for clause in self.sentence.unwanted:
            spans = subtract(spans, self._ruled_out(clause, spans))
            echo += f", except {self._ruled_out_words(clause)}"
        if not spans:
            raise Unreadable(f"That leaves no time: {echo}.")
        now = self.s.now.astimezone(UTC)
        named = sorted({start for part in parts for start in part.starts})
        spans = merge(spans)
        starts = [
            t
            for t in named
            if t >= now and any(s.contains(lasting(t, self.minutes)) for s in spans)
        ]
        spans = subtract(spans, [lasting(t, self.minutes) for t in named if t < now])
        spans = [Interval(max(span.start, now), span.end) for span in spans if span.end > now]
        if not spans:
            raise Unreadable(f"That has passed: {echo}.")
        only_starts = all(c.hours and all(hours.exact for hours in c.hours) for c in wanted)
        if only_starts and not starts:
            raise Unreadable(f"That leaves no time: {echo}.")
        return Window(spans, starts if only_starts else [], explicit, echo)

    def _clause(self, clause: Clause) -> Window:
        days: set[date] = set()
        limits: list[Interval] = []
        edges = ""
        for stated in clause.days or [[]]:
            choice = self._nearby(framed(self.sentence.wanted, stated))
            found = self._dates(choice, clause)
            days.update(found)
            limits += self._limits(choice, found)
            edges += self._edge_words(choice)
        ordered = sorted(days)
        ordered = [
            day for day in ordered if day >= self.s.today - _DAY * (self.zone != self.words.zone)
        ] or ordered
        if not ordered:
            return Window([], [], False, "")
        day_off = any(not self.working.get(day.weekday()) for day in ordered)
        spans: list[Interval] = []
        starts: list[datetime] = []
        explicit = day_off
        for hours in clause.hours or ([Hours()] if day_off else []):
            if hours.exact:
                starts += (self._instant(day, hours.start) for day in ordered)
                explicit = True
            else:
                found_spans, outside = self._spans(hours, ordered)
                spans += found_spans
                explicit |= outside or not hours.name
        if not clause.hours and not day_off:
            spans = limits
        if edges:
            spans = intersect(spans, limits)
            starts = [t for t in starts if any(s.start <= t < s.end for s in limits)]
        spans += (lasting(start, self.minutes) for start in starts)
        return Window(spans, starts, explicit, self._echo(ordered, clause.hours, edges, spans))

    def _nearby(self, choice: list[Days]) -> list[Days]:
        """After a search of next week, "Wednesday" and "at 3" are in that week."""
        if not self.near or self.near.end <= self.s.now:
            return choice
        first, *rest = days_of(self.near, self.words.zone)
        last = rest[-1] if rest else first
        bounded = [days for days in choice if days.first or days.last]
        if not all(days.pivot for days in bounded):
            return choice
        if not (pivots := [days.pivot for days in bounded if days.pivot]):
            within = [*choice, Days(first, last)]
            return within if dates_of(within, self.s.today, self.horizon) else choice
        day = coming(pivots[0].weekday(), first)
        if day > last:
            day = coming(day.weekday(), monday_of(first))
        return [days.moved(max(day - pivots[0], timedelta())) for days in choice]

    def _dates(self, choice: list[Days], clause: Clause) -> list[date]:
        today = self.s.today
        found = dates_of(choice, today, self.horizon)
        named = {day for days in choice for day in days.weekdays or ()}
        if (
            len(found) > 2
            or not all(days.single for days in choice if days.first or days.last)
            or not choice
        ):
            usual = [
                d
                for d in found
                if self.working.get(d.weekday()) or (d.weekday() in named and len(named) < 5)
            ]
            ahead = [day for day in usual if day >= today]
            found = usual if ahead or len(found) > 2 else found
        if (
            not choice
            and clause.hours
            and all(h.exact for h in clause.hours)
            and not self.sentence.unwanted
        ):
            return [day for day in found if not self._over(day, clause)][:1]  # "at 3" is the next
        if found == [today] and all(days.pivot for days in choice) and self._over(today, clause):
            return [today + WEEK]
        return found

    def _over(self, day: date, clause: Clause) -> bool:
        hours = clause.hours or [Hours()]
        ends = [at_minute(day, h.start, self.zone) for h in hours if h.exact]
        ends += (s.end for h in hours if not h.exact for s in self._spans(h, [day])[0])
        return all(end < self.s.now for end in ends)

    def _limits(self, choice: Sequence[Days], found: Sequence[date]) -> list[Interval]:
        return [
            Interval(
                at_minute(day, max([0, *(d.opens for d in choice if d.first == day)]), self.zone),
                at_minute(
                    day, min([DAY_MINUTES, *(d.closes for d in choice if d.last == day)]), self.zone
                ),
            )
            for day in found
        ]

    def _at_work(self, spans: Sequence[Interval]) -> list[Interval]:
        return [
            part for span in spans for part in weekly_spans(self.working, span, self.words.zone)
        ]

    def _spans(self, hours: Hours, days: Sequence[date]) -> tuple[list[Interval], bool]:
        """The spans, and whether they may lie outside working hours."""

        def on(day: date, start: int, end: int) -> Interval:
            return Interval(at_minute(day, start, self.zone), at_minute(day, end, self.zone))

        if not hours.soft:
            return [on(day, hours.start, hours.end) for day in days], True
        week = [span for spans in self.working.values() for span in spans] or [(9 * 60, 18 * 60)]
        opens = max(hours.start, min(start for start, _ in week))
        closes = min(hours.end, max(end for _, end in week))
        if closes - opens >= min(self.minutes, hours.end - hours.start):
            usual = [on(day, opens, closes) for day in days]
            days_off = [
                span
                for day, span in zip(days, usual, strict=True)
                if not self.working.get(day.weekday())
            ]
            found = [*self._at_work(usual), *days_off]
            fits = any(span.minutes >= self.minutes for span in found) or hours == Hours()
            return (found, bool(days_off)) if fits else (usual, True)
        reach = max(_OUT_OF_HOURS, self.minutes)
        opens = hours.start or max(0, hours.end - reach)
        return [on(day, opens, min(hours.end, opens + reach)) for day in days], True

    def _instant(self, day: date, minute: int) -> datetime:
        wall = datetime.combine(day, time(), self.zone) + timedelta(minutes=minute)
        early, late = wall.utcoffset(), wall.replace(fold=1).utcoffset()
        if early is None or late is None or early == late:
            return wall.astimezone(UTC)
        when = f"{self.words.minute(minute)} on {self.words.day(wall.date())}"
        if early < late:
            raise Unreadable(f"There is no {when}: the clocks go forward.")
        start, self.s.at = self.sentence.zone_at or (len(self.s.text),) * 2
        offsets = (f"UTC{wall.replace(fold=fold).isoformat()[-6:]}" for fold in (0, 1))
        raise self.s.ask(f"The clocks go back, so {when} comes twice. Which?", start, *offsets)

    def _ruled_out(self, clause: Clause, spans: Sequence[Interval]) -> list[Interval]:
        every = sorted({day for span in spans for day in days_of(span, self.zone)})
        out: list[Interval] = []
        for choice in clause.days or [[]]:
            choice = [*map(_every_week, choice)]
            found = [day for day in every if all(day in days for days in choice)]
            within = [
                Interval(
                    at_minute(day, h.start, self.zone),
                    at_minute(day, h.start + 60 if h.exact else h.end, self.zone),
                )
                for day in found
                for h in clause.hours or [Hours()]
            ]
            out += intersect(within, self._limits(choice, found))
        return out

    def _ruled_out_words(self, clause: Clause) -> str:
        named = []
        for days in (_every_week(days) for choice in clause.days for days in choice):
            if days.first and days.last:
                named.append(self.words.days(days.first, days.last))
            elif end := days.first or days.last:
                named.append(f"{'from' if days.first else 'until'} {self.words.day(end)}")
            else:
                named.append(weekdays_named(days.weekdays or ()))
        return f"{listed(named)} {listed(map(self._hours_words, clause.hours))}".strip()

    def _edge_words(self, choice: Sequence[Days]) -> str:
        text = ""
        for days in choice:
            if days.opens and days.first:
                text += f", from {self.words.day(days.first)[:3]} {self.words.minute(days.opens)}"
            if days.closes < DAY_MINUTES and days.last:
                text += f", until {self.words.day(days.last)[:3]} {self.words.minute(days.closes)}"
        return text

    def _hours_words(self, hours: Hours) -> str:
        start, end = (
            self.words.minute(m - DAY_MINUTES * (m > DAY_MINUTES)) for m in (hours.start, hours.end)
        )
        if hours.exact:
            return start
        if hours.start == 0:
            return f"before {end}" if hours.end < DAY_MINUTES else ""
        return f"after {start}" if hours.end == DAY_MINUTES and hours.soft else f"{start}–{end}"

    def _echo(
        self, days: list[date], hours: Sequence[Hours], edges: str, spans: Sequence[Interval]
    ) -> str:
        weekdays = {day.weekday() for day in days}
        between = [days[0] + _DAY * n for n in range((days[-1] - days[0]).days + 1)]
        skipped = [day for day in between if day not in days]
        text = self.words.days(days[0], days[-1])
        if any(self.working.get(day.weekday()) for day in skipped) or (skipped and len(days) == 2):
            regular = len(days) > 4 and not any(day.weekday() in weekdays for day in skipped)
            text = (
                f"{weekdays_named(weekdays)}, {text}"
                if regular
                else listed(map(self.words.day, days), "or")
            )
        if days[0].year == days[-1].year != self.s.today.year:
            text += f" {days[0].year}"
        text = f"{text} {listed(filter(None, map(self._hours_words, hours)), 'or')}".strip() + edges
        if self.zone != self.words.zone:
            text += f" {zone_name(self.zone)}"
            if len(spans) == 1 and hours:
                here = (
                    self.words.moment(spans[0].start)
                    if hours[0].exact
                    else self.words.span(spans[0])
                )
                text += f" ({here.removeprefix(self.words.day(days[0])).strip()} here)"
        return text


def _every_week(days: Days) -> Days:
    """ "Not on Monday" rules out every Monday."""
    return Days(weekdays=days.weekdays) if days.pivot and days.weekdays else days
