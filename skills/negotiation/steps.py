"""The organiser's steps. The policy picks one; this module carries it out."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal

from ...daemon.messages.base import Message
from ...daemon.messages.negotiation import NegotiationEnded, NoteProgress, Survey
from ...daemon.outputs import Outputs, Wake
from ...learners.scheduling.agreement import LONGEST_HOLD, after_working
from ...learners.scheduling.intervals import Interval, weekly_spans
from ...learners.scheduling.wording import counted, listed
from .calls import call, mail
from .options import Options, note_concessions
from .policies import next_step
from .state import Desk, Negotiation, Stage, Vigil

# A step is counted in the organiser's working time, and shortens as the deadline nears.
_SHORTEST_STEP, _LONGEST_STEP, _STEPS_TO_DEADLINE = timedelta(hours=1), timedelta(hours=4), 8
_KEPT = timedelta(days=30)
Outcome = Literal["agreed", "unanswered", "no time", "cancelled"]


class StepEnded(Message):
    uid: str


class ForgetNegotiation(Message):
    uid: str


def _withdraw(desk: Desk, negotiation: Negotiation) -> Outputs:
    """Take back what was last asked, which frees any held time."""
    negotiation.proposal, negotiation.times, negotiation.awaited = None, (), {}
    yield from call(desk, negotiation, list(negotiation.called))


def survey(desk: Desk, negotiation: Negotiation) -> Outputs:
    """Start from the organiser's calendar as it is now."""
    if negotiation.proposal:
        yield from _withdraw(desk, negotiation)
    negotiation.stage, negotiation.awaited, negotiation.times = "surveying", {}, ()
    yield Survey(meeting=negotiation.uid, also=tuple(negotiation.search.counters))


def decide(desk: Desk, negotiation: Negotiation, now: datetime) -> Outputs:
    """Take the next step, with nobody awaited or after a step of silence."""
    options, awaited = Options(desk, negotiation, now), negotiation.awaited
    state = frozenset(options.facts())
    if awaited and negotiation.stage != "ranking":
        yield from _wait_or_remind(desk, negotiation, now)
        return
    if awaited:
        state |= {"waiting", "overdue"}
    match next_step(desk, state, awaited or negotiation.guests):
        case "offer":
            yield from _offer(desk, negotiation, options, now)
        case "widen":
            negotiation.search.widened = True
            yield from _offer(desk, negotiation, Options(desk, negotiation, now), now)
        case "settle":
            negotiation.search.proposals += 1
            yield from propose(desk, negotiation, options.choices(), now)
        case "ask":
            yield from _fail(desk, negotiation, options, options.nearest(), now)
        case "give up":
            yield from _fail(desk, negotiation, options, (), now)
        case "wait" | "remind":
            yield _timer(desk, negotiation, now)


def _offer(desk: Desk, negotiation: Negotiation, options: Options, now: datetime) -> Outputs:
    if not options.unranked:
        yield from decide(desk, negotiation, now)
        return
    negotiation.times = options.to_rank()
    negotiation.search.polled = now
    negotiation.search.polls += 1
    negotiation.search.rounds += 1
    negotiation.deadline = min(now + LONGEST_HOLD, negotiation.times[-1])
    peers = negotiation.brief.peers
    yield from expect(desk, negotiation, "ranking", peers, now)
    negotiation.search.offered += negotiation.times
    yield from call(desk, negotiation, peers)


def propose(desk: Desk, negotiation: Negotiation, starts: list[datetime], now: datetime) -> Outputs:
    """Hold the first. If the organiser has to confirm it, she may take one of the others."""
    start = starts[0]
    negotiation.proposal, negotiation.times = start, ()
    # Once a time has fallen through, asking everyone at once matters more than her pick.
    negotiation.choices = tuple(starts) if starts[1:] and not negotiation.search.refused else ()
    negotiation.deadline = min(now + LONGEST_HOLD, start)
    yield from expect(desk, negotiation, "holding", [desk.me], now)
    yield from call(desk, negotiation, [desk.me])


def expect(
    desk: Desk, negotiation: Negotiation, stage: Stage, people: Iterable[str], now: datetime
) -> Outputs:
    facts = Options(desk, negotiation, now).facts()
    state = frozenset({*facts, "waiting", *([] if stage == "ranking" else ["proposed"])})
    negotiation.stage, negotiation.awaited = stage, {person: Vigil(state) for person in people}
    yield _timer(desk, negotiation, now)


def _wait_or_remind(desk: Desk, negotiation: Negotiation, now: datetime) -> Outputs:
    for person, vigil in negotiation.awaited.items():
        by_mail = person in negotiation.brief.mailed
        may = vigil.reminders < desk.settings.peers.reminders and not (
            by_mail and negotiation.drafted
        )
        vigil.step = "wait"
        if may and next_step(desk, vigil.state, [person]) == "remind":
            vigil.step = "remind"
            vigil.reminders += 1
            negotiation.search.reminders += 1
            if by_mail:
                yield from mail(desk, negotiation, "Reminder", [person], now)
            else:
                yield from call(desk, negotiation, [person])
    yield _timer(desk, negotiation, now)


def _timer(desk: Desk, negotiation: Negotiation, now: datetime) -> Wake:
    hours, left = desk.settings.hours, Interval(now, max(negotiation.deadline or now, now))
    minutes = sum(span.minutes for span in weekly_spans(hours, left, desk.zone))
    if negotiation.brief.mailed and negotiation.stage != "inviting":
        minutes /= 2  # the rest is for the invitation, which cannot leave before
    share = timedelta(minutes=minutes // _STEPS_TO_DEADLINE)
    due = after_working(hours, left, min(max(share, _SHORTEST_STEP), _LONGEST_STEP), desk.zone)
    return Wake(negotiation.uid, due, StepEnded(uid=negotiation.uid))


def go_on(desk: Desk, negotiation: Negotiation, now: datetime) -> Outputs:
    """Everyone awaited has answered, and none has refused."""
    match negotiation.stage:
        case "ranking":
            negotiation.stage = "choosing"
            yield from decide(desk, negotiation, now)
        case "confirming":
            negotiation.revision += negotiation.agreed is not None
            negotiation.agreed, negotiation.proposal = negotiation.proposal, None
            yield from expect(desk, negotiation, "booking", [desk.me], now)
            yield from call(desk, negotiation, [desk.me, *negotiation.brief.peers])
        case "booking" if negotiation.brief.mailed:
            negotiation.invited = negotiation.deadline = negotiation.agreed
            negotiation.search.invitations += 1
            negotiation.fallbacks = Options(desk, negotiation, now).fallbacks()
            yield from expect(desk, negotiation, "inviting", negotiation.brief.mailed, now)
            yield from mail(desk, negotiation, "Invitation", negotiation.brief.mailed, now)
        case "booking" | "inviting":
            assert negotiation.agreed
            note_concessions(desk, negotiation, negotiation.agreed, now)
            announce = bool(negotiation.brief.mailed)  # the booking itself was announced
            yield from close(desk, negotiation, "agreed", "Everyone has agreed.", now, announce)


def _fail(
    desk: Desk,
    negotiation: Negotiation,
    options: Options,
    alternatives: tuple[datetime, ...],
    now: datetime,
) -> Outputs:
    search = negotiation.search
    if silent := dict.fromkeys([*search.silent, *negotiation.awaited]):
        text = f"No answer came in time from {_names(desk, silent)}."
    elif options.exhausted:
        text = f"I stopped after proposing {counted(search.proposals, 'time')}."
    elif search.polls and any(
        not c.hours_outside and c.start > now and c.start not in search.offered + search.refused
        for c in search.candidates
    ):
        text = f"None of the {len(set(search.offered))} times that I asked about suits everyone."
    else:
        text = f"No {'other ' if negotiation.agreed else ''}time in those dates suits everyone."
    yield from _withdraw(desk, negotiation)
    outcome: Outcome = "unanswered" if silent else "no time"
    yield from close(desk, negotiation, outcome, text, now, alternatives=alternatives)


def cancel(desk: Desk, negotiation: Negotiation, why: str, now: datetime) -> Outputs:
    negotiation.agreed, negotiation.cancelled = None, True
    yield from _withdraw(desk, negotiation)
    yield from mail(desk, negotiation, "Cancelled", negotiation.brief.mailed, now)
    yield from close(desk, negotiation, "cancelled", why, now)


def close(
    desk: Desk,
    negotiation: Negotiation,
    outcome: Outcome,
    text: str,
    now: datetime,
    announce: bool = True,
    alternatives: tuple[datetime, ...] = (),
) -> Outputs:
    uid, search = negotiation.uid, negotiation.search
    negotiation.stage, negotiation.awaited, negotiation.progress = "closed", {}, ""
    yield NoteProgress(meeting=uid, progress=text, alternatives=alternatives, announce=announce)
    yield NegotiationEnded(
        uid=uid,
        outcome=outcome,
        start=negotiation.agreed,
        rounds=search.rounds,
        reminders=search.reminders,
    )
    last = max([now, negotiation.agreed or now, *(c.start for c in search.candidates)])
    yield Wake(uid, last + _KEPT, ForgetNegotiation(uid=uid))


def save(desk: Desk, negotiation: Negotiation) -> Outputs:
    if negotiation.stage in ("ranking", "confirming", "inviting"):
        progress = f"Waiting for {_names(desk, negotiation.awaited)}."
        if progress != negotiation.progress:
            negotiation.progress = progress
            yield NoteProgress(meeting=negotiation.uid, progress=progress)
    desk.negotiations.put(negotiation.uid, negotiation)


def _names(desk: Desk, people: Iterable[str]) -> str:
    return listed("you" if person == desk.me else person for person in people)
