"""What to answer, and why (Zanuttini 2011, section 4.2.1).

What is impossible comes first: events, firm rules, travel and deadlines. Then what is merely
unlike the user: her working hours, what she tends to decline, and her taste.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from ....daemon.messages.agenda import Span
from ....learners.scheduling.intervals import (
    Interval,
    intersect,
    minute_of_day,
    subtract,
    weekly_spans,
)
from ....learners.scheduling.slots import varied
from ....learners.scheduling.wording import counted, listed
from ..availability import open_slots
from ..reachability.declines import decline_pattern
from ..reasoning.verdicts import Verdict, case_of, judge, verdict_on
from ..state import Agenda
from ..suggestions import possible_slots
from .records import Advice
from .subjects import Counter, Invitation
lazy from ....learners.scheduling.attributes import Meeting

_EARLIER, _LATER = timedelta(days=3), timedelta(days=7)
_NOTICE = timedelta(hours=2)  # The other side needs time to read a proposal.
_COST_OF_A_DAY = 0.15  # In log-odds: an organiser chose the date for some reason.
_DAYTIME = (8 * 60, 19 * 60)
_MOVABLE_PEOPLE = 8  # A larger meeting is not moved for one guest,
_INTIMATE_PEOPLE = 3  # and only a small one for her taste,
_CLEARLY_BETTER = 2.0  # when she is about seven times likelier to choose the other time.
_NAMED = 6
MOST_SKIPPED = 10
_AFTER_HOURS = "You are free, but it is outside your working hours."


def meeting_of(agenda: Agenda, invitation: Invitation) -> Meeting:
    thread = invitation.thread
    return Meeting(
        minutes=max(invitation.span.minutes, 1),
        title=invitation.part.entry.title,
        people=invitation.people(agenda),
        other_zone=ZoneInfo(thread.zone) if thread.zone not in (None, agenda.zone.key) else None,
        uid=thread.uid,
    )


def verdict_at(
    agenda: Agenda, slot: Interval, people: Sequence[str], place: str, uid: str, now: datetime
) -> Verdict:
    """Working hours are a habit that an invitation may break, so they are judged apart."""
    return judge(agenda, [slot], now, people=people, location=place, ignoring=[uid], any_hours=True)


def invitation_at(agenda: Agenda, invitation: Invitation, slot: Interval, now: datetime) -> Verdict:
    people, place = invitation.people(agenda), invitation.part.entry.location
    return verdict_at(agenda, slot, people, place, invitation.thread.uid, now)


def on_invitation(agenda: Agenda, invitation: Invitation, now: datetime) -> Advice:
    if invitation.part.entry.transparent or invitation.span.minutes == 0:
        return Advice(action="accept", why="It blocks no time.")
    advice = (_on_series if invitation.is_series else _on_single)(agenda, invitation, now)
    spans = [date.span for date in invitation.dates]
    rivals = [
        f"item {number}"
        for number, times in invitation.rivals
        if times[0].start < spans[-1].end and spans[0].start < times[-1].end
        if intersect(spans, times)
    ]
    if advice.action != "accept" or not rivals:
        return advice
    why = f"{advice.why} It overlaps {listed(_some(rivals))}, which you have not answered."
    return advice.model_copy(update={"why": why})


def _some(names: list[str]) -> list[str]:
    return names[:_NAMED] + [f"{len(names) - _NAMED} more"] * (len(names) > _NAMED)


def _on_single(agenda: Agenda, invitation: Invitation, now: datetime) -> Advice:
    part, slot = invitation.part, invitation.span
    verdict = invitation_at(agenda, invitation, slot, now)
    if verdict.possible is False:
        return _elsewhen(agenda, invitation, verdict.reason, now, (_span(slot),))
    if part.proposal and part.proposal.span == slot:
        advice = Advice(action="accept", why="It is the time that you proposed.")
    else:
        advice = _by_habit(agenda, invitation, now)
    return _qualified(advice, verdict)


def _elsewhen(
    agenda: Agenda, invitation: Invitation, why: str, now: datetime, clashes: tuple[Span, ...] = ()
) -> Advice:
    movable = len(invitation.people(agenda)) <= _MOVABLE_PEOPLE
    times = other_times(agenda, invitation, now) if movable else ()
    return Advice(action="propose" if times else "decline", why=why, times=times, clashes=clashes)


def _qualified(advice: Advice, verdict: Verdict) -> Advice:
    """With the tasks that would move, or the doubt that remains."""
    unsure = "I could not tell whether your tasks would fit" if verdict.possible is None else ""
    why = f"{advice.why} {verdict.reason}".strip()
    return advice.model_copy(update={"why": why, "unsure": unsure})


def on_counter(agenda: Agenda, counter: Counter, now: datetime) -> Advice:
    event, slot = counter.event, counter.span
    if event.recurring and not counter.entry.occurrence:
        return Advice(action="decline", why="Only your calendar program can move a whole series.")
    verdict = verdict_at(agenda, slot, event.attendees, event.location, event.uid, now)
    if verdict.possible is False:
        return Advice(action="decline", why=verdict.reason, clashes=(_span(slot),))
    if _outside_hours(agenda, slot):
        return Advice(action="decline", why="It is outside your working hours.")
    others = len(event.attendees) - 1
    caution = f" I cannot see whether {counted(others, 'other guest')} can come." * (others > 0)
    return _qualified(Advice(action="accept", why=f"You are free then.{caution}"), verdict)


def good_times(
    agenda: Agenda,
    meeting: Meeting,
    spans: Sequence[Interval],
    now: datetime,
    *,
    near: datetime | None = None,
    any_hours: bool = False,
) -> tuple[Span, ...]:
    """A few different times that nothing forbids, best first, by day for the other side too."""
    minutes, ignoring = round(meeting.minutes), [meeting.uid] if meeting.uid else []
    free = possible_slots(agenda, meeting, spans, now, any_hours=any_hours, ignoring=ignoring)
    slots = [slot for slot in free if slot.start >= now + _NOTICE and slot.start != near]
    if zone := meeting.other_zone:
        first, last = _DAYTIME
        daytime = [s for s in slots if first <= minute_of_day(s.start, zone) <= last - minutes]
        slots = daytime or slots
    if not slots:
        return ()
    scores = agenda.preferences.rank(meeting, slots, now).scores
    if near:
        scores = scores - [_COST_OF_A_DAY * abs(s.start - near) / timedelta(days=1) for s in slots]
    ranked = [slots[place] for place in (-scores).argsort(kind="stable")]
    return tuple(_span(ranked[place]) for place in varied(ranked, 3, agenda.zone))


def _around(slot: Interval) -> list[Interval]:
    return [Interval(slot.start - _EARLIER, slot.start + _LATER)]


def other_times(agenda: Agenda, invitation: Invitation, now: datetime) -> tuple[Span, ...]:
    slot = invitation.span
    if invitation.part.entry.all_day:
        return ()
    # The other dates of its series are no place to move it to.
    others = [Interval(e.start, e.end) for e in agenda.calendar.find(invitation.thread.uid)]
    spans = subtract(_around(slot), [*others, slot])
    (near,), meeting = _around(slot), meeting_of(agenda, invitation)
    wanted = [time for _, times in invitation.rivals for time in times if time.overlaps(near)]
    times = good_times(agenda, meeting, subtract(spans, wanted), now, near=slot.start)
    if wanted and not times:
        times = good_times(agenda, meeting, spans, now, near=slot.start)
    verdicts = (invitation_at(agenda, invitation, Interval(t.start, t.end), now) for t in times)
    return tuple(time for time, verdict in zip(times, verdicts, strict=True) if verdict.possible)


def _by_habit(agenda: Agenda, invitation: Invitation, now: datetime) -> Advice:
    slot, meeting = invitation.span, meeting_of(agenda, invitation)
    if not invitation.part.entry.all_day and _outside_hours(agenda, slot):
        return _elsewhen(agenda, invitation, _AFTER_HOURS, now)
    if habit := decline_pattern(agenda, slot, invitation.thread.organizer):
        return Advice(action="decline", why=f"You are free, but {habit}.")
    minutes, ignoring = round(meeting.minutes), [invitation.thread.uid]
    rivals = open_slots(agenda, _around(slot), minutes, now, meeting.people, ignoring=ignoring)
    ranking = agenda.preferences.rank(meeting, [slot, *rivals], now)
    scores = ranking.scores
    disliked = (scores < scores[0]).mean() < 0.25 and scores.max() - scores[0] > _CLEARLY_BETTER
    if disliked and len(meeting.people) <= _INTIMATE_PEOPLE:
        times = other_times(agenda, invitation, now)
        best = [n for n, s in enumerate(ranking.slots) if times and s.start == times[0].start]
        if best and scores[best[0]] - scores[0] > _CLEARLY_BETTER:
            liked = ", ".join(ranking.reasons(best[0], 0)[:2])
            why = f"You are free, but that other time suits you far better: {liked}."
            return Advice(action="propose", why=why, times=times)
    liked = ", ".join(ranking.reasons(0)[:2]) if scores[0] > scores.mean() else ""
    return Advice(
        action="accept", why="You are free" + (f", and it suits you: {liked}." if liked else ".")
    )


def _on_series(agenda: Agenda, invitation: Invitation, now: datetime) -> Advice:
    """Each date is judged alone, and then those that pass together: they share the deadlines."""
    people, place = invitation.people(agenda), invitation.part.entry.location
    slots = [date.span for date in invitation.dates]
    scene = agenda.tasks.scene(now, also=slots, ignoring=[invitation.thread.uid])
    budget = agenda.tasks.budget()

    def verdict(some: Sequence[Interval]) -> Verdict:
        case = case_of(agenda, scene, some, people, place, any_hours=True)
        return verdict_on(agenda, scene, case, now, budget)

    faults = {slot: found for slot in slots if (found := verdict([slot])).possible is False}
    good = [slot for slot in slots if slot not in faults]
    together = verdict(good) if good else Verdict(True, "")
    dates, clashing = counted(len(slots), "date"), tuple(map(_span, faults))
    if together.possible is False:
        return Advice(action="decline", why=together.reason, clashes=tuple(map(_span, slots)))
    if faults:
        named = _some([agenda.words.day(slot.start) for slot in faults])
        first = next(iter(faults.values())).reason
        why = f"It clashes on {len(faults)} of {dates}: {listed(named)}. {first}"
        few = len(faults) <= min(len(good), MOST_SKIPPED)
        advice = Advice(action="accept" if few else "decline", why=why, clashes=clashing)
        return _qualified(advice, together)
    if 2 * sum(_outside_hours(agenda, slot) for slot in slots) > len(slots):
        return Advice(action="decline", why=_AFTER_HOURS)
    if habit := decline_pattern(agenda, slots[0], invitation.thread.organizer, recurring=True):
        return Advice(action="decline", why=f"You are free, but {habit}.")
    every = {1: "its one date", 2: "both dates"}.get(len(slots), f"all {dates}")
    return _qualified(Advice(action="accept", why=f"You are free on {every}."), together)


def _outside_hours(agenda: Agenda, slot: Interval) -> bool:
    """Mostly so: a meeting that runs a little over is no reason to object."""
    inside = weekly_spans(agenda.settings.hours, slot, agenda.zone)
    return slot.minutes < 24 * 60 and 2 * sum(span.minutes for span in inside) < slot.minutes


def _span(slot: Interval) -> Span:
    return Span(start=slot.start, end=slot.end)
