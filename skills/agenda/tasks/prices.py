"""What a minute of task work costs at each time of the week.

Three things raise the price: that the user does not like the time, that requests for meetings
usually come for it (Zanuttini 2011, section 4.2.1), and that blocks were missed then. The
thesis learns "possible request" as a Boolean concept; a frequency ranks times as well.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache
from itertools import product

from ....config.hours import read_hours
from ....daemon.messages.agenda import Span
from ....daemon.messages.invitations import InvitationReceived
from ....daemon.service import handles
from ....learners.scheduling.intervals import Interval, lasting, minute_of_day, weekly_spans
from ....learners.scheduling.tasks.model import DAY, instant_of
from ....learners.scheduling.tasks.program import PRICE_STEP, Price
from ..state import Agenda
lazy from ....learners.scheduling.attributes import Meeting

Cell = tuple[int, int]  # a weekday, and a half-hour of it

_DISLIKE, _REQUESTS, _MISSES, _AFTERNOON = 0.6, 1.0, 0.8, 0.2
_STRONG_TASTE = 1.5  # in log-odds: the difference that earns the whole of `_DISLIKE`
_WEEK = timedelta(weeks=1)
_REMEMBERED, _LOOK_BACK = 200, 12 * _WEEK


def remember(agenda: Agenda, what: str, span: Interval) -> None:
    table = agenda.store.table(what, Span)
    table.put(span.start.isoformat(), Span(start=span.start, end=span.end))
    for key, _ in table.items()[:-_REMEMBERED]:
        table.delete(key)


@handles
def note_request(agenda: Agenda, event: InvitationReceived, now: datetime) -> None:
    remember(agenda, "requested_times", Interval(event.start, event.end))


def task_prices(agenda: Agenda, now: datetime) -> Price:
    """Worked out at the first call, since many changes need no new block."""
    by_cell = cache(lambda: _prices(agenda, now))

    @cache
    def of_step(step: int) -> float:
        return by_cell()[_cell(agenda, instant_of(step * PRICE_STEP))]

    return lambda minute: of_step(minute // PRICE_STEP)


def _prices(agenda: Agenda, now: datetime) -> dict[Cell, float]:
    def recalled(what: str) -> set[Interval]:
        spans = agenda.store.table(what, Span).values()
        return {Interval(span.start, span.end) for span in spans if span.end > now - _LOOK_BACK}

    # A recurring meeting is in the calendar already, so it says nothing of requests to come.
    met = {
        Interval(event.start, event.end)
        for event in agenda.calendar.between(Interval(now - _LOOK_BACK, now))
        if event.attendees and not event.recurring
    }
    requests = _frequencies(agenda, met | recalled("requested_times"))
    misses = _frequencies(agenda, recalled("missed_blocks"))
    dislike = _dislike(agenda, now)
    return {
        # Few levels keep the program small.
        cell: round(
            dislike.get(cell, _DISLIKE)
            + _REQUESTS * requests.get(cell, 0)
            + _MISSES * misses.get(cell, 0),
            1,
        )
        for cell in product(range(7), range(DAY // PRICE_STEP))
    }


def _cell(agenda: Agenda, instant: datetime) -> Cell:
    return instant.astimezone(agenda.zone).weekday(), minute_of_day(
        instant, agenda.zone
    ) // PRICE_STEP


def _steps(spans: Iterable[Interval]) -> list[datetime]:
    return [
        span.start + timedelta(minutes=offset)
        for span in spans
        for offset in range(0, round(span.minutes), PRICE_STEP)
    ]


def _frequencies(agenda: Agenda, spans: Iterable[Interval]) -> dict[Cell, float]:
    """Below 1, and low on little evidence. A time of day counts on other weekdays too."""
    cells = Counter(_cell(agenda, at) for at in _steps(s for s in spans if s.minutes <= 8 * 60))
    times = Counter(time for _, time in cells.elements())
    pooled = {(day, time): cells[day, time] + times[time] / 5 for day in range(7) for time in times}
    most = max(pooled.values(), default=0)
    return {cell: count / (most + 2) for cell, count in pooled.items()}


def _dislike(agenda: Agenda, now: datetime) -> dict[Cell, float]:
    # A week that is not this one, so that short notice plays no part.
    week = Interval(now + _WEEK, now + 2 * _WEEK + timedelta(days=1))
    if liked := agenda.settings.tasks.liked_hours:
        starts = _steps(weekly_spans(read_hours(liked), week, agenda.zone))
        return {_cell(agenda, start): 0 for start in starts}
    starts = _steps(weekly_spans(agenda.settings.hours, week, agenda.zone))
    slots = [lasting(start, PRICE_STEP) for start in starts]
    scores = agenda.preferences.taste.rank(Meeting(PRICE_STEP), slots, [], now).scores.tolist()
    cells, best = [_cell(agenda, start) for start in starts], max(scores)
    if best - min(scores) < _STRONG_TASTE / 5:
        # With nothing known, a slight slope spreads long work over several days.
        return {cell: _AFTERNOON * (cell[1] * PRICE_STEP >= 13 * 60) for cell in cells}
    return {
        cell: _DISLIKE * min(1, (best - score) / _STRONG_TASTE)
        for cell, score in zip(cells, scores, strict=True)
    }
