"""Learning from the user's answers (Zanuttini 2011, section 4.2.2).

An answer that nothing forced is evidence of her taste. One that nothing explains may mean that
an obligation or a rule is missing, and those two explanations are put to her, once.
"""

from datetime import datetime

from ....config.refusal import Refusal
from ....daemon.messages.base import Instant, Record, Reply
from ....daemon.messages.invitations import AnswerItem, AnswerWithdrawn, ExplainAnswer
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....daemon.store import Table
from ....learners.scheduling.intervals import Interval, minute_of_day
from ....learners.scheduling.rules import DAY_MINUTES, Never
from ..bookings import BookingRecord, TakeBookingBack, add_booking
from ..firm_rules import add_firm_rules
from ..state import Agenda
from .advice import meeting_of
from .records import Advice, Item, Thread
from .subjects import Invitation

_NOON, _EVENING = 12 * 60, 18 * 60


class Puzzle(Record):
    """A refusal that was asked about. There is at most one for each part of each weekday."""

    item: str
    start: Instant
    end: Instant
    rule: Never
    solved: bool = False


def learn_from(
    agenda: Agenda, item: Item, invitation: Invitation, after: Thread, advice: Advice, now: datetime
) -> None:
    part, slot, key = after.asked_by(item.id), invitation.span, _key(item.id)
    if not part or part.entry.all_day or part.entry.transparent or not slot.minutes:
        return
    preferences, meeting = agenda.preferences, meeting_of(agenda, invitation)
    shown = item.advice or advice
    offered = [Interval(time.start, time.end) for time in shown.times[:1]]
    if part.answer == "propose" and part.proposal:
        chosen = part.proposal.span
        rivals = [other for other in offered if other != chosen] + [slot] * (not advice.clashes)
        # Taking the advised time when the first was impossible says nothing of her own.
        if rivals:
            preferences.note_pick(key, meeting, chosen, rivals, now)
            return
    elif part.answer == "accept" and not invitation.part.proposal:
        preferences.note_pick(key, meeting, slot, offered, now)
        return
    elif part.answer == "decline" and not advice.clashes:
        preferences.note_refusal(key, meeting, slot, now)
        return
    preferences.withdraw(key)


def unlearn(agenda: Agenda, item: str) -> Outputs:
    agenda.preferences.withdraw(_key(item))
    for key, puzzle in _puzzles(agenda).items():
        if puzzle.item == item and not puzzle.solved:
            _puzzles(agenda).delete(key)
    yield AnswerWithdrawn(item=item)


def wonder(
    agenda: Agenda,
    item: Item,
    invitation: Invitation,
    order: AnswerItem,
    advice: Advice,
    now: datetime,
) -> str:
    """The question to ask, if she turned down a time that nothing known speaks against."""
    entry, slot = invitation.part.entry, invitation.span
    refused = order.answer in ("decline", "propose") and advice.action == "accept"
    explained = advice.clashes or advice.unsure or agenda.calendar.doubts(now)
    if not refused or explained or entry.all_day or entry.transparent or not slot.minutes:
        return ""
    minute = minute_of_day(slot.start, agenda.zone)
    edges = (0, _NOON, _EVENING, DAY_MINUTES)
    rule = Never(
        weekdays=(slot.start.astimezone(agenda.zone).weekday(),),
        start=max(edge for edge in edges if edge <= minute),
        end=min(edge for edge in edges if edge > minute),
    )
    key = f"{rule.weekdays[0]} {rule.start}"
    if key in _puzzles(agenda):
        return ""
    _puzzles(agenda).put(key, Puzzle(item=item.id, start=slot.start, end=slot.end, rule=rule))
    return (
        f"Nothing that I know of stood in the way of {agenda.words.moment(slot.start)}. "
        "Am I missing something?\n"
        "1. An obligation: block that time.\n"
        f"2. A rule: {agenda.words.rule(rule)}.\n"
        "3. Nothing."
    )


@handles
def explain(agenda: Agenda, command: ExplainAnswer, now: datetime) -> Outputs:
    asked = ((k, p) for k, p in _puzzles(agenda).items() if p.item == command.item and not p.solved)
    key, puzzle = next(asked, ("", None))
    if puzzle is None:
        raise Refusal(f"I have no open question about item {command.item}.")
    _puzzles(agenda).put(key, puzzle.model_copy(update={"solved": True}))
    if command.missing == "nothing":
        yield Reply(text="All right. I will not ask about that time again.")
        return
    # Her answer now has a cause, so it no longer speaks of her taste.
    yield from unlearn(agenda, command.item)
    if command.missing == "rule":
        for output in add_firm_rules(agenda, [puzzle.rule], now):
            yield Reply(text=output.text) if isinstance(output, Reply) else output
        return
    uid = f"{agenda.new_id()}@paribus"
    booking = BookingRecord(start=puzzle.start, end=puzzle.end, title="Busy")
    yield from add_booking(agenda, uid, booking, now)
    agenda.on_undo(uid, TakeBookingBack(uid=uid), now)
    yield Reply(text=f"Blocked {agenda.words.span(Interval(puzzle.start, puzzle.end))}.")


def _key(item: str) -> str:
    return f"invitation {item}"


def _puzzles(agenda: Agenda) -> Table[Puzzle]:
    return agenda.store.table("puzzling_answers", Puzzle)
