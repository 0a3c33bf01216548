"""The user's answers, and what they do to her calendar."""

from collections.abc import Generator
from datetime import datetime, timedelta

from ....config.refusal import Refusal
from ....daemon.messages.base import Message, Reply
from ....daemon.messages.calendars import Sync
from ....daemon.messages.invitations import Answered, AnswerItem, DismissItem, InvitationAnswered
from ....daemon.messages.mail import Guest
from ....daemon.outputs import Await, Output, Outputs
from ....daemon.service import handles
from ....learners.scheduling.intervals import Interval, lasting
from ....learners.scheduling.wording import counted
from ..availability import live_holds
from ..bookings import SYNC_PATIENCE
from ..log import record
from ..reading import read_request
from ..state import Agenda, Hold
from .advice import MOST_SKIPPED, good_times, invitation_at, meeting_of, other_times, verdict_at
from .filing import save
from .following import follow
from .inbox import fresh_advice
from .learning import learn_from, wonder
from .naming import name_of, quoted
from .ordering import in_order
from .records import Advice, Item, Part, Step, Thread, items, threads
from .replies import queue_reply
from .subjects import Counter, Invitation, Subject, describe, find, inbox_changed, revision_of
from .undoing import UNDO_TIME, remember

_HELD = timedelta(days=3)
_DONE = {"accept": "Accepted", "tentative": "Tentatively accepted", "decline": "Declined"}


class AnswerNow(Message):
    order: AnswerItem


@handles
def answer(agenda: Agenda, order: AnswerItem, now: datetime) -> Outputs:
    item, _ = find(agenda, order.item, now)
    # A calendar may have changed since the last poll.
    then = AnswerNow(order=order.model_copy(update={"item": item.id}))
    yield Await(Sync(local_only=True), then, SYNC_PATIENCE)


@handles
def answer_now(agenda: Agenda, message: AnswerNow, now: datetime) -> Outputs:
    item, _ = find(agenda, message.order.item, now)
    if thread := threads(agenda).get(item.uid or ""):
        yield from follow(agenda, thread, now)
    item, subject = find(agenda, item.id, now)
    if isinstance(subject, Invitation):
        _refuse_unseen_clash(agenda, item, subject, message.order, now)
    answered = yield from give_answer(agenda, item, subject, message.order, "you", now)
    yield inbox_changed(agenda, now)
    yield answered


def _refuse_unseen_clash(
    agenda: Agenda, item: Item, invitation: Invitation, order: AnswerItem, now: datetime
) -> None:
    """She may accept a clash that the advice showed her, but not one that has arisen since.

    A held time is promised to others, who may take it up at any moment.
    """
    accepting = ("accept", "tentative")
    if (
        order.answer not in accepting
        or item.answer in accepting
        or order.force
        or order.skip_clashes
    ):
        return
    advice = fresh_advice(agenda, item, invitation, now)
    shown = item.advice.clashes if item.advice else ()
    for clash in advice.clashes:
        held = live_holds(agenda, Interval(clash.start, clash.end), now, [invitation.thread.uid])
        if held or clash not in shown:
            raise Refusal(f'Not accepted: {advice.why} To insist, add "anyway" or --force.')


@handles
def dismiss(agenda: Agenda, order: DismissItem, now: datetime) -> Outputs:
    item, subject = find(agenda, order.item, now)
    text = f"Dismissed {describe(agenda, item, subject)}."
    items(agenda).put(item.id, item.model_copy(update={"dismissed": True}))
    remember(agenda, item.id, Step(text=text, expires=now + UNDO_TIME, item=item), now)
    yield inbox_changed(agenda, now)
    yield Reply(text=f"{text} Nothing was sent.")


def give_answer(
    agenda: Agenda, item: Item, subject: Subject, order: AnswerItem, by: str, now: datetime
) -> Generator[Output, None, Answered]:
    named_time = bool(order.start or order.when)
    if named_time and not (order.answer == "propose" and isinstance(subject, Invitation)):
        raise Refusal("A time can only be proposed in answer to an invitation.")
    already = Answered(item=item.id, text="You have given that answer already.")
    refinable = order.answer in ("accept", "tentative") and isinstance(subject, Invitation)
    if item.answer == order.answer and not (named_time or refinable):
        return already
    advice = fresh_advice(agenda, item, subject, now)
    before, after, question = threads(agenda).get(item.uid or ""), None, ""
    if isinstance(subject, Invitation):
        after, text = _answer_invitation(agenda, item, subject, order, advice, now)
        if _answers_in(after) == _answers_in(subject.thread):
            return already
        if by == "you":
            learn_from(agenda, item, subject, after, advice, now)
            question = wonder(agenda, item, subject, order, advice, now)
        yield InvitationAnswered(
            item=item.id,
            start=subject.span.start,
            end=subject.span.end,
            organizer=subject.thread.organizer,
            recurring=subject.is_series,
            answer=order.answer,
            clashed=bool(advice.clashes),
            by_user=by == "you",
        )
    elif isinstance(subject, Counter):
        after, text = _answer_counter(agenda, item, subject, order, advice)
    else:
        text = _answer_question(agenda, item, order, now)
    step = Step(text=text, expires=now + UNDO_TIME, item=item)
    if after:
        after = after.model_copy(update={"revision": agenda.new_id()})
        step = step.model_copy(
            update={"uid": after.uid, "thread": before, "revision": after.revision}
        )
        yield from save(agenda, after.uid, after, now)
    remember(agenda, item.id, step, now)
    record(agenda, by, f"{text} [{item.id}]", now)
    answered = item.model_copy(update={"answer": order.answer, "by": by})
    sends_at, fate = yield from queue_reply(agenda, answered, now)
    lines = [f"{text} {fate}".strip()]
    if advice.clashes and order.answer in ("accept", "tentative") and not order.skip_clashes:
        lines.append(f"Mind: {advice.why}")
    lines += [*agenda.calendar.doubts(now), *filter(None, [question])]
    return Answered(item=item.id, sends_at=sends_at, asks=bool(question), text="\n".join(lines))


def _answers_in(thread: Thread) -> list[object]:
    return [(p.entry.occurrence, p.answer, p.proposal and p.proposal.span) for p in thread.parts]


def _answer_invitation(
    agenda: Agenda,
    item: Item,
    invitation: Invitation,
    order: AnswerItem,
    advice: Advice,
    now: datetime,
) -> tuple[Thread, str]:
    thread, entry = invitation.thread, invitation.part.entry
    name, proposal = name_of(agenda, entry), None
    if order.answer == "propose":
        start, end = slot = _time_to_propose(agenda, item, invitation, order, now)
        expires = min(now + _HELD, start)
        proposal = Hold(
            meeting=thread.uid, start=start, end=end, expires=expires, title=entry.title
        )
        text = f"Proposed {agenda.words.span(slot)} for {name}."
    else:
        text = f"{_DONE[order.answer]} {name}."
    given = {"answer": order.answer, "proposal": proposal, "kept": False}
    parts = {
        part.entry.occurrence: part.model_copy(update=given) if part.item == item.id else part
        for part in thread.parts
        if not (part.own and part.item == item.id)
    }
    if order.skip_clashes and order.answer in ("accept", "tentative") and advice.clashes:
        if len(advice.clashes) == len(invitation.dates):
            raise Refusal("Every date clashes, so there is nothing left to accept.")
        if len(advice.clashes) > MOST_SKIPPED:
            raise Refusal(f"Each skipped date is a mail, so I skip at most {MOST_SKIPPED}.")
        clashing = {Interval(span.start, span.end) for span in advice.clashes}
        for date in invitation.dates:
            if date.span in clashing and date.planned:
                parts[date.planned] = date.singled_out("decline")
        text = f"{text[:-1]}, less {counted(len(clashing), 'date')}."
    return thread.model_copy(update={"parts": in_order(parts.values())}), text


def _time_to_propose(
    agenda: Agenda, item: Item, invitation: Invitation, order: AnswerItem, now: datetime
) -> Interval:
    if invitation.is_series or invitation.part.entry.all_day:
        raise Refusal("Another time can be proposed only for one meeting with a time of day.")
    meeting = meeting_of(agenda, invitation)
    phrase = read_request(agenda, order.when, now, round(meeting.minutes))
    start = order.start or phrase.start
    if not start:
        if phrase.spans:
            near, any_hours = invitation.span.start, phrase.explicit_hours
            times = good_times(agenda, meeting, phrase.spans, now, near=near, any_hours=any_hours)
        elif order.when:
            raise Refusal(f'{quoted(order.when)} names no time. Try "thursday at 14:00".')
        else:
            times = (item.advice and item.advice.times) or other_times(agenda, invitation, now)
        if not times:
            raise Refusal("I found no free time to propose. Name one, or decline.")
        start = times[0].start
    slot = lasting(start, phrase.minutes or meeting.minutes)
    if slot.start <= now or slot == invitation.span:
        raise Refusal(f"Not proposed: {agenda.words.span(slot)} is past, or is its time already.")
    verdict = invitation_at(agenda, invitation, slot, now)
    if verdict.possible is False:
        raise Refusal(f"Not proposed: {verdict.reason}")
    return slot


def _answer_counter(
    agenda: Agenda, item: Item, counter: Counter, order: AnswerItem, advice: Advice
) -> tuple[Thread | None, str]:
    event, when = counter.event, agenda.words.span(counter.span)
    if item.answer == "accept":
        raise Refusal(
            f"That meeting has moved already. To take that back: paribus inbox undo {item.id}"
        )
    if order.answer == "decline":
        return None, f"Turned down {when} for {quoted(event.title)}."
    if order.answer != "accept":
        raise Refusal("A counter-proposal can only be accepted or declined.")
    if event.recurring and not counter.entry.occurrence:
        raise Refusal(advice.why)
    # The event is the user's own, and Paribus never edits those: a newer copy stands over it.
    entry = counter.entry.model_copy(
        update={
            "title": event.title,
            "location": event.location,
            "guests": tuple(Guest(address=address) for address in event.attendees),
            "sequence": revision_of(agenda, event) + 1,
            "timing": (),
            "transparent": not event.busy,
            "onward": False,
        }
    )
    me = event.organizer or agenda.settings.me
    thread = threads(agenda).get(event.uid) or Thread(uid=event.uid, organizer=me, speakers=())
    others = (part for part in thread.parts if part.entry.occurrence != entry.occurrence)
    parts = in_order([*others, Part(entry=entry, item=item.id, answer="accept")])
    text = f"Moved {quoted(event.title)} to {when}; move it in your calendar program too."
    return thread.model_copy(update={"parts": parts}), text


def _answer_question(agenda: Agenda, item: Item, order: AnswerItem, now: datetime) -> str:
    if order.answer == "decline":
        return f"Left the question of {item.mail.author} unanswered."
    shown = item.advice.times if item.advice else ()
    slots = [Interval(time.start, time.end) for time in shown]
    people = [item.mail.author or ""]
    if item.answer and item.answer != "decline":
        raise Refusal("You have offered those times already.")
    verdicts = (verdict_at(agenda, slot, people, "", "", now) for slot in slots)
    if not slots or min(slots).start < now or any(v.possible is False for v in verdicts):
        raise Refusal("The times in that draft are no longer free. For a new one: paribus inbox")
    return f"Offered {counted(len(slots), 'time')} to {item.mail.author}."
