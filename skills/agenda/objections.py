"""Why one slot cannot be booked, in sentences."""

from collections.abc import Collection, Iterable
from datetime import datetime

from ...learners.scheduling.intervals import Interval
from ...learners.scheduling.wording import listed
from .availability import broken_rules, clashes, travel_around
from .state import Agenda

_CLASHES_NAMED = 3


def clash_objection(
    agenda: Agenda, slot: Interval, now: datetime, ignoring: Collection[str] = ()
) -> str | None:
    """What nothing overrides: an event or a hold."""
    found = clashes(agenda, slot, now, ignoring)
    if len(found) > _CLASHES_NAMED:
        found[_CLASHES_NAMED:] = [f"{len(found) - _CLASHES_NAMED} more"]
    return f"{agenda.words.span(slot)} clashes with {listed(found)}." if found else None


def other_objections(
    agenda: Agenda,
    slot: Interval,
    people: Iterable[str],
    now: datetime,
    ignoring: Collection[str] = (),
) -> list[str]:
    """What the user may override: firm rules, travel time and deadlines."""
    reasons = [
        f'{agenda.words.span(slot)} breaks your firm rule "{agenda.words.rule(rule)}".'
        for rule in broken_rules(agenda, slot, people, now, ignoring)
    ]
    reasons += [
        f"{agenda.words.span(slot)} {why}."
        for closed, why in travel_around(agenda, slot, ignoring)
        if closed.overlaps(slot)
    ]
    return reasons + [risk for risk in agenda.tasks.endangered([slot], now, ignoring) if risk]
