"""Saying exactly what was sent, from the record of the connector that sent it."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from ...daemon.messages.negotiation import ListShared, SentMail, Shared
from ...daemon.messages.peers import Call, ListSentLetters, SentLetters, Stance
from ...daemon.outputs import Answer, Defer, Outputs
from ...daemon.service import handles
from ...learners.scheduling.wording import Wording, listed
from .state import Desk


@handles
def ask_connector(desk: Desk, query: ListShared, now: datetime) -> Outputs:
    key, since = desk.new_id(), now - timedelta(days=query.days)
    yield Defer(key)
    yield ListSentLetters(key=key, since=since, whom=query.whom.lower())


@handles
def tell(desk: Desk, sent: SentLetters, now: datetime, request: ListSentLetters) -> Outputs:
    words = desk.words
    mails = [
        one
        for one in desk.mails.values()
        if one.at >= request.since and any(request.whom in address for address in one.mail.to)
    ]
    lines = [(one.at, f"to {one.peer}: {_in_words(words, one.letter)}") for one in sent.letters]
    lines += [(one.at, _mail_in_words(one)) for one in mails]
    lines.sort(key=lambda line: line[0])
    text = "\n".join(f"{words.moment(at)} {line}." for at, line in lines)
    nothing = f"Nothing since {words.moment(request.since)}."
    yield Answer(request.key, Shared(letters=sent.letters, mails=mails, text=text or nothing))


def _in_words(words: Wording, letter: Call | Stance) -> str:
    if isinstance(letter, Stance):
        return "; ".join(_stance_in_words(words, letter)) or "that their call arrived"
    parts = []
    if letter.agreed:
        parts.append(f"it stands at {words.moment(letter.agreed)}")
    if letter.proposal and letter.hold_until:
        hold = f"hold {words.moment(letter.proposal)} until {words.moment(letter.hold_until)}"
        parts.append(hold + (f" (reminder {letter.reminders})" if letter.reminders else ""))
    if letter.times:
        parts.append(f"rank {', '.join(map(words.moment, letter.times))}")
    about = f'"{letter.title}", {words.length(letter.minutes)}, with {listed(letter.guests)}'
    return f"{about}: {'; '.join(parts) or 'no time is agreed or proposed'}"


def _stance_in_words(words: Wording, stance: Stance) -> Iterator[str]:
    if stance.left:
        yield "you will not come"
    if stance.agreed:
        yield f"the agreed time is {stance.agreed}"
    if stance.proposal:
        yield f"the proposed time is {stance.proposal}"
    ranks = sorted((one.rank, one.start) for one in stance.ranks or () if one.rank)
    if ranks:
        yield "ranks " + ", ".join(f"{rank}. {words.moment(start)}" for rank, start in ranks)
    if closed := [one.start for one in stance.ranks or () if not one.rank]:
        yield f"not possible {', '.join(map(words.moment, closed))}"


def _mail_in_words(sent: SentMail) -> str:
    mail = sent.mail
    assert mail.itip
    guests = listed(guest.address for guest in mail.itip.entries[0].guests)
    text = "; ".join(filter(None, mail.body.splitlines())).replace(":;", ":")
    return f"by mail to {listed(mail.to)}, naming {guests}: {text}"
