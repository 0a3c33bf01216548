"""Ranking the times that a peer proposes, within its daily budget."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from ....daemon.messages.peers import Rank
from ....learners.scheduling.agreement import ranks_of
from ....learners.scheduling.intervals import Interval
from ..availability import open_slots
from ..state import Agenda
from .records import Attendance, for_ranking, others

_DAY = timedelta(days=1)


def feasible(
    agenda: Agenda,
    meeting: Attendance,
    starts: Iterable[datetime],
    now: datetime,
    any_hours: bool = False,
) -> list[Interval]:
    """The slots at `starts` that no event, hold, journey, firm rule or deadline forbids."""
    minutes, people, ignoring = meeting.call.minutes, others(agenda, meeting), [meeting.uid]
    free = [
        slot
        for slot in map(meeting.at, dict.fromkeys(starts))
        if open_slots(agenda, [slot], minutes, now, people, any_hours=any_hours, ignoring=ignoring)
    ]
    risks = agenda.tasks.endangered(free, now, ignoring)
    return [slot for slot, risk in zip(free, risks, strict=True) if risk is None]


def scores(
    agenda: Agenda, meeting: Attendance, slots: Sequence[Interval], now: datetime
) -> list[float]:
    if not slots:
        return []
    return list(
        map(float, agenda.preferences.rank(for_ranking(agenda, meeting), slots, now).scores)
    )


def rank_times(agenda: Agenda, meeting: Attendance, now: datetime) -> tuple[Rank, ...]:
    slots = feasible(agenda, meeting, meeting.call.times, now)
    ranks = dict(zip(slots, ranks_of(scores(agenda, meeting, slots, now)), strict=True))
    return tuple(
        Rank(start=start, rank=ranks.get(meeting.at(start))) for start in meeting.call.times
    )


def spend_budget(agenda: Agenda, meeting: Attendance, now: datetime, allowed: bool) -> bool:
    """Count the call's times against its sender. False, counting none, if they are too many.

    A proposal counts too, because refusing it tells as much as a rank does, unless it is one of
    the times just ranked.
    """
    call, table = meeting.call, agenda.store.table("times asked", dict[str, datetime])
    asked = {key: at for key, at in (table.get(meeting.organiser) or {}).items() if now - at < _DAY}
    starts = filter(None, (*call.times, call.proposal))
    then = {f"{start.timestamp():.0f} {call.minutes}": now for start in starts} | asked
    if not allowed and len(then) > max(len(asked), agenda.settings.peers.times_per_day):
        return False
    table.put(meeting.organiser, then)
    return True
