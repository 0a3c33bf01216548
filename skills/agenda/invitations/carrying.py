"""What becomes of the user's answers when the organiser revises an event."""

from datetime import datetime

from ....daemon.messages.mail import Entry
from ....learners.scheduling.intervals import Interval
from ..numbering import next_number
from ..objections import clash_objection
from ..reasoning.verdicts import judge
from ..state import Agenda
from .copies import dates_elsewhere
from .ordering import in_order
from .records import Part, Thread
from .timetable import HORIZON, coming_dates


def carry_answers(agenda: Agenda, before: Thread, after: Thread, now: datetime) -> Thread:
    """A new version keeps its answer if it asks for no new time. Otherwise it asks again."""
    earlier = {date.span: date.part for date in coming_dates(agenda, before, now)}
    skipped = {span for span, part in earlier.items() if part.own}
    # Her own exceptions are made afresh at the end, for the dates that still exist.
    theirs = (p for p in after.parts if not (p.own and p.entry.end and p.entry.end > now))
    after = after.model_copy(update={"parts": tuple(theirs)})
    dates = coming_dates(agenda, after, now)
    parts: list[Part] = []
    for part in after.parts:
        if part not in before.parts and not part.entry.cancelled:
            spans = [date.span for date in dates if date.part is part]
            old = before.at(part.entry.occurrence) or before.whole
            compared = [span for span in spans if len(spans) == 1 or span not in skipped]
            priors = [earlier.get(span) for span in compared] or [old]
            prior = priors[0] if part.entry.occurrence else old
            if prior and all(p and _stands(prior, p, part) for p in priors):
                carried = ("item", "answer", "proposal", "kept", "displaces")
                part = part.model_copy(update={name: getattr(prior, name) for name in carried})
            elif spans:
                unseen = [span for span in spans if span not in earlier]
                part = _asking(agenda, after.uid, part, old, unseen, now)
                if part.kept and (barred := _barred(agenda, after.uid, part, unseen, now)):
                    skipped |= barred
                    part = part.model_copy(update={"kept": not barred.issuperset(spans)})
        whole = parts[0] if parts and parts[0].entry.occurrence is None else None
        if part.pending and whole and whole.pending and whole.item:
            part = part.model_copy(update={"item": whole.item})
        elif (
            part.pending and not part.item and any(date.part.entry is part.entry for date in dates)
        ):
            part = part.model_copy(update={"item": next_number(agenda.store, "inbox")})
        parts.append(part)
    after = after.model_copy(update={"parts": tuple(parts)})
    parts += (
        date.singled_out("decline" if date.part.answer else None)
        for date in coming_dates(agenda, after, now)
        if date.span in skipped and date.part.blocks and date.planned != date.part.entry.occurrence
    )
    return after.model_copy(update={"parts": in_order(parts)})


def _stands(prior: Part, then: Part, part: Part) -> bool:
    # An organiser who revises an event and keeps its time has passed over the proposal.
    passed_over = prior.answer == "propose" and part.entry.sequence > prior.entry.sequence
    heavier = then.entry.transparent and not part.entry.transparent
    return then.answer == prior.answer and not (passed_over or heavier or prior.entry.cancelled)


def _asking(
    agenda: Agenda, uid: str, part: Part, old: Part | None, unseen: list[Interval], now: datetime
) -> Part:
    """A meeting that the user was going to moves with its organiser, and with nobody else."""
    kept, displaces = bool(old and old.blocks), bool(old and old.filed)
    if part.vouched and not displaces and (held := held_elsewhere(agenda, uid, part.entry, now)):
        kept = displaces = any(span not in held for span in unseen)
    # What she proposed stays held, and shows in the advice.
    proposal = old.proposal if old and old.proposal and old.proposal.span in unseen else None
    return part.model_copy(update={"kept": kept, "displaces": displaces, "proposal": proposal})


def _barred(
    agenda: Agenda, uid: str, part: Part, unseen: list[Interval], now: datetime
) -> set[Interval]:
    """The new times that must not be blocked before she has answered."""
    clashing = {span for span in unseen if clash_objection(agenda, span, now, [uid])}
    rest, place = [span for span in unseen if span not in clashing], part.entry.location
    if (
        rest
        and not judge(agenda, rest, now, location=place, ignoring=[uid], any_hours=True).possible
    ):
        return set(unseen)
    return clashing


def held_elsewhere(agenda: Agenda, uid: str, entry: Entry, now: datetime) -> set[Interval]:
    """The busy times that the user's own calendars give to what `entry` is about."""
    far = max(now, entry.start or now) + 2 * HORIZON
    return {
        Interval(found.start, found.end)
        for found in dates_elsewhere(agenda, uid, Interval(now - HORIZON, far))
        if found.busy and entry.occurrence in (None, found.moved_from or found.start)
    }
