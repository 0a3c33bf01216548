"""What moves a negotiation: the user's request, ranks, verdicts, mail, and time passing."""

from datetime import datetime, timedelta

from ...daemon.messages.mail import DiscardDraft, GuestAnswered, MailLeft
from ...daemon.messages.negotiation import Candidates, Negotiate, Survey, TakeStance
from ...daemon.messages.notices import Noticed
from ...daemon.messages.peers import Rank, Stance
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from ...learners.scheduling.agreement import gains_from_ranks
from ...learners.scheduling.wording import listed
from . import steps
from .calls import call
from .model import after_answer, after_silence
from .options import Options, note_gains
from .policies import ensure_policy, observe
from .state import Desk, Negotiation, Search

_RANKS_KEEP = timedelta(hours=12)
_COUNTER_GAIN = 1.5  # a time that someone proposes herself is one that she likes


@handles
def begin(desk: Desk, command: Negotiate, now: datetime) -> Outputs:
    negotiation = desk.negotiations.get(command.brief.meeting) or Negotiation(command.brief)
    # For a move, each guest is still reached in the way that she was invited.
    negotiation.search, negotiation.cancelled = Search(), False
    yield from ensure_policy(desk)
    yield from steps.survey(desk, negotiation)
    yield from steps.save(desk, negotiation)


@handles
def take_candidates(desk: Desk, reply: Candidates, now: datetime, request: Survey) -> Outputs:
    negotiation = desk.negotiations.get(request.meeting)
    if negotiation and negotiation.stage == "surveying":
        search = negotiation.search
        search.candidates, negotiation.stage = reply.candidates, "choosing"
        if search.polled and now - search.polled > _RANKS_KEEP:
            search.offered, search.polls = [], 0
        yield from steps.decide(desk, negotiation, now)
        yield from steps.save(desk, negotiation)


@handles
def take_stance(desk: Desk, command: TakeStance, now: datetime) -> Outputs:
    person, stance = command.guest, command.stance
    negotiation = desk.negotiations.get(stance.meeting)
    if (
        not negotiation
        or negotiation.cancelled
        or person not in (desk.me, *negotiation.brief.peers)
    ):
        return
    if stance.left:
        yield from _let_go(desk, negotiation, person, now)
    elif stance.step != negotiation.called.get(person):
        return
    elif command.instead and negotiation.stage == "holding":
        yield from steps.propose(desk, negotiation, [command.instead], now)
    else:
        yield from _weigh(desk, negotiation, person, stance, now)
    yield from steps.save(desk, negotiation)


def _weigh(
    desk: Desk, negotiation: Negotiation, person: str, stance: Stance, now: datetime
) -> Outputs:
    stage, agreed, proposal = negotiation.stage, negotiation.agreed, negotiation.proposal
    if stance.agreed == "refused" and agreed and agreed not in negotiation.search.refused:
        if person != desk.me:
            yield _notice(desk, negotiation, f"{person} cannot keep", agreed)
        yield from _refuse_agreed(desk, negotiation, agreed, now)
        if negotiation.stage != stage:
            return
    if stage == "ranking" and stance.ranks is not None and person in negotiation.awaited:
        yield from _take_ranks(desk, negotiation, person, stance.ranks, now)
    elif proposal and stance.proposal == "refused":
        yield from _heard(desk, negotiation, person, False, now)
        negotiation.search.refused.append(proposal)
        yield from steps.survey(desk, negotiation)
    elif stage == "holding" and person == desk.me and stance.proposal:
        yield from _put_to_peers(desk, negotiation, stance.proposal == "accepted", now)
    elif (stage == "confirming" and stance.proposal == "accepted") or (
        stage == "booking" and stance.agreed == "booked" and person == desk.me
    ):
        yield from _heard(desk, negotiation, person, True, now)
        yield from _go_on_if_all_heard(desk, negotiation, now)


def _take_ranks(
    desk: Desk, negotiation: Negotiation, person: str, ranks: tuple[Rank, ...], now: datetime
) -> Outputs:
    asked = {rank.start: rank.rank for rank in ranks if rank.start in negotiation.times}
    free = {start: rank for start, rank in asked.items() if rank}
    # Ranks compare these times with each other, and these were picked because she might like them.
    level = Options(desk, negotiation, now).usual_gain(person, free)
    spread = gains_from_ranks(list(free.values()))
    gains = {start: level + gain for start, gain in zip(free, spread, strict=True)}
    note_gains(desk, negotiation, person, {start: gains.get(start) for start in asked})
    vigil = negotiation.awaited.pop(person)
    found = Options(desk, negotiation, now).facts() & {"option", "poor"}
    after = vigil.state - {"waiting", "overdue", "option", "poor"} | found
    yield from observe(desk, person, vigil, after, now)
    yield from _go_on_if_all_heard(desk, negotiation, now)


def _put_to_peers(desk: Desk, negotiation: Negotiation, accepted: bool, now: datetime) -> Outputs:
    # Nobody is troubled while the user may yet choose otherwise, or on a mail that may be forged.
    if accepted or not (negotiation.choices or negotiation.search.obstacle):
        negotiation.search.rounds += 1
        peers = negotiation.brief.peers
        people = peers if accepted else (desk.me, *peers)
        yield from steps.expect(desk, negotiation, "confirming", people, now)
        yield from call(desk, negotiation, peers)
        yield from _go_on_if_all_heard(desk, negotiation, now)


def _heard(desk: Desk, negotiation: Negotiation, person: str, yes: bool, now: datetime) -> Outputs:
    if vigil := negotiation.awaited.pop(person, None):
        yield from observe(desk, person, vigil, after_answer(vigil.state, yes), now)


def _go_on_if_all_heard(desk: Desk, negotiation: Negotiation, now: datetime) -> Outputs:
    if not negotiation.awaited:
        yield from steps.go_on(desk, negotiation, now)


def _refuse_agreed(
    desk: Desk, negotiation: Negotiation, agreed: datetime, now: datetime
) -> Outputs:
    """The meeting stays where it is until another time is agreed."""
    search = negotiation.search
    if agreed not in search.refused:
        search.refused.append(agreed)
    if negotiation.stage in ("booking", "inviting", "closed") and agreed > now:
        search.widened = False
        yield from steps.survey(desk, negotiation)


def _let_go(desk: Desk, negotiation: Negotiation, person: str, now: datetime) -> Outputs:
    brief = negotiation.brief
    peers = tuple(peer for peer in brief.peers if peer != person)
    if person == desk.me or not (peers or brief.mailed):
        yield from steps.cancel(desk, negotiation, f"{person} withdrew, so it is off.", now)
        return
    negotiation.brief = brief.model_copy(update={"peers": peers})
    negotiation.called.pop(person, None)
    yield Noticed(text=f'{person} withdrew from "{brief.title}". It goes on without them.')
    if negotiation.stage != "holding":
        yield from call(desk, negotiation, dict.fromkeys([desk.me, *negotiation.called]))
    if negotiation.awaited.pop(person, None):
        yield from _go_on_if_all_heard(desk, negotiation, now)


@handles
def take_mail(desk: Desk, answer: GuestAnswered, now: datetime) -> Outputs:
    negotiation, guest = desk.negotiations.get(answer.uid), answer.guest
    if not (negotiation and negotiation.agreed and guest in negotiation.brief.mailed):
        return
    agreed, search = negotiation.agreed, negotiation.search
    declined = answer.method == "COUNTER" or answer.status == "DECLINED"
    if answer.sequence < negotiation.revision or not (declined or answer.status != "NEEDS-ACTION"):
        return
    if negotiation.stage == "inviting":
        yield from _heard(desk, negotiation, guest, not declined, now)
    gains: dict[datetime, float | None] = {agreed: None if declined else 0}
    if answer.start and answer.start != agreed:
        gains[answer.start] = _COUNTER_GAIN
        search.counters = [*search.counters, answer.start][-20:]
    note_gains(desk, negotiation, guest, gains)
    if declined:
        if not answer.authenticated:
            search.obstacle = "a mail that asked for another time was not authenticated"
        rather = f", and proposed {desk.words.moment(answer.start)}" if answer.start else ""
        yield _notice(desk, negotiation, f"{guest} declined", agreed, rather)
        yield from _refuse_agreed(desk, negotiation, agreed, now)
    elif answer.status != "ACCEPTED":
        deed = "may come to" if answer.status == "TENTATIVE" else "sends someone else to"
        yield _notice(desk, negotiation, f"{guest} {deed}", agreed)
    if negotiation.stage == "inviting":
        yield from _go_on_if_all_heard(desk, negotiation, now)
    yield from steps.save(desk, negotiation)


def _notice(
    desk: Desk, negotiation: Negotiation, deed: str, start: datetime, rest: str = ""
) -> Noticed:
    return Noticed(text=f'{deed} "{negotiation.brief.title}", {desk.words.moment(start)}{rest}.')


@handles
def note_draft(desk: Desk, event: MailLeft, now: datetime) -> Outputs:
    sent = desk.mails.get(event.key)
    negotiation = desk.negotiations.get(event.key.partition(" ")[0])
    if sent and negotiation and event.outcome == "drafted":
        negotiation.drafted = True
        desk.negotiations.put(negotiation.uid, negotiation)
        keys = [key for key, _ in desk.mails.items() if key.startswith(negotiation.uid)]
        yield from (DiscardDraft(key=outdated) for outdated in keys[: keys.index(event.key)])
        yield Noticed(
            text=f'No mail server is set, so "{sent.mail.subject}" to {listed(sent.mail.to)} waits '
            "in the drafts folder for you to send."
        )


@handles
def end_step(desk: Desk, message: steps.StepEnded, now: datetime) -> Outputs:
    negotiation = desk.negotiations.get(message.uid)
    if not (negotiation and negotiation.awaited and negotiation.deadline):
        return
    if negotiation.stage == "booking":
        return  # the agenda is sure to answer, once it runs
    if now < negotiation.deadline:
        for person, vigil in negotiation.awaited.items():
            after = after_silence(vigil.state, vigil.step)
            yield from observe(desk, person, vigil, after, now)
            vigil.state = after
        yield from steps.decide(desk, negotiation, now)
    elif negotiation.stage == "inviting":
        text = f"No answer came from {listed(negotiation.awaited)}."
        yield from steps.close(desk, negotiation, "unanswered", text, now)
    else:
        negotiation.search.silent.append(listed(negotiation.awaited).replace(desk.me, "you"))
        negotiation.search.refused += filter(None, [negotiation.proposal])
        yield from steps.survey(desk, negotiation)
    yield from steps.save(desk, negotiation)


@handles
def forget(desk: Desk, message: steps.ForgetNegotiation, now: datetime) -> None:
    desk.negotiations.delete(message.uid)
