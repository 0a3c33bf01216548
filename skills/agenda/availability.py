"""Which time is free, and what stands in the way of the rest.

`ignoring` names meetings, by UID, whose events and holds do not count: the one being moved.
"""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta

from ...daemon.messages.calendars import Occurrence
from ...learners.scheduling.intervals import Interval, intersect, weekly_spans
from ...learners.scheduling.rules import FirmRule
from ...learners.scheduling.slots import free_slots
from .state import Agenda, Hold

# Daily caps need whole days, and buffers the meetings just outside a span.
_MARGIN_MINUTES = 25 * 60


def busy_events(agenda: Agenda, span: Interval, ignoring: Collection[str] = ()) -> list[Occurrence]:
    return [
        event
        for event in agenda.calendar.between(span)
        if event.busy and event.start < event.end and event.uid not in ignoring
    ]


def live_holds(
    agenda: Agenda, span: Interval, now: datetime, ignoring: Collection[str] = ()
) -> list[Hold]:
    return [
        hold
        for hold in agenda.holds.values()
        if hold.expires > now and hold.span.overlaps(span) and hold.meeting not in ignoring
    ]


def taken(
    agenda: Agenda, span: Interval, now: datetime, ignoring: Collection[str] = ()
) -> list[Interval]:
    """Busy and held time that overlaps `span`, neither merged nor clipped."""
    return _spans(busy_events(agenda, span, ignoring), live_holds(agenda, span, now, ignoring))


def _spans(events: Iterable[Occurrence], holds: Iterable[Hold]) -> list[Interval]:
    return [Interval(event.start, event.end) for event in events] + [hold.span for hold in holds]


def has_outsiders(agenda: Agenda, people: Iterable[str]) -> bool:
    own = {address.rpartition("@")[2] for address in agenda.settings.addresses}
    return any(person.rpartition("@")[2] not in own for person in people)


def forbidden(
    agenda: Agenda,
    span: Interval,
    people: Iterable[str],
    now: datetime,
    ignoring: Collection[str] = (),
) -> list[tuple[FirmRule, list[Interval]]]:
    """Each firm rule, with the time around `span` that it closes to a meeting with `people`."""
    if not (rules := agenda.rules.values()):
        return []
    around = span.widened(_MARGIN_MINUTES)
    events = [event for event in busy_events(agenda, around, ignoring) if not event.all_day]
    meetings = _spans(events, live_holds(agenda, around, now, ignoring))
    outsiders = has_outsiders(agenda, people)
    return [(rule, rule.forbidden(span, meetings, agenda.zone, outsiders)) for rule in rules]


def travel_around(
    agenda: Agenda, span: Interval, ignoring: Collection[str] = ()
) -> list[tuple[Interval, str]]:
    """The time near `span` that journeys close to a meeting at the usual place, each with why."""
    travel = agenda.tasks.travel
    if not travel.longest:
        return []
    return [
        (
            Interval(event.start, event.end).widened(minutes),
            f'leaves less than the {agenda.words.length(minutes)} of travel for "{event.title}"',
        )
        for event in busy_events(agenda, span.widened(travel.longest), ignoring)
        if (minutes := travel.minutes(travel.place_of(event.location)))
    ]


def open_slots(
    agenda: Agenda,
    spans: Sequence[Interval],
    minutes: float,
    now: datetime,
    people: Iterable[str] = (),
    *,
    any_hours: bool = False,
    ignoring: Collection[str] = (),
) -> list[Interval]:
    """Future slots within `spans` that no event, hold, journey or rule forbids. Not deadlines."""
    spans = [span for span in spans if span.end > now]
    if not spans:
        return []
    first = max(min(span.start for span in spans), now - timedelta(days=1))
    whole = Interval(first, max(span.end for span in spans))
    hours = [whole] if any_hours else weekly_spans(agenda.settings.hours, whole, agenda.zone)
    closed = taken(agenda, whole, now, ignoring)
    closed += [travel for travel, _ in travel_around(agenda, whole, ignoring)]
    for _, ruled_out in forbidden(agenda, whole, people, now, ignoring):
        closed += ruled_out
    return free_slots(intersect(spans, hours), closed, minutes, agenda.zone, now)


def clashes(
    agenda: Agenda, slot: Interval, now: datetime, ignoring: Collection[str] = ()
) -> list[str]:
    """The events and holds that overlap `slot`, in words."""
    words = agenda.words
    return [
        f'"{event.title or "untitled"}" ({words.span(Interval(event.start, event.end))})'
        for event in busy_events(agenda, slot, ignoring)
    ] + [
        f'a time held for "{hold.title or "a meeting"}" ({words.span(hold.span)})'
        for hold in live_holds(agenda, slot, now, ignoring)
    ]


def broken_rules(
    agenda: Agenda,
    slot: Interval,
    people: Iterable[str],
    now: datetime,
    ignoring: Collection[str] = (),
) -> list[FirmRule]:
    return [
        rule
        for rule, ruled_out in forbidden(agenda, slot, people, now, ignoring)
        if any(slot.overlaps(span) for span in ruled_out)
    ]
