"""Mail arrives: it is applied, advised on, and answered at once if a grant allows."""

from datetime import datetime, timedelta

from ....config.refusal import Refusal
from ....daemon.messages.base import Message
from ....daemon.messages.grants import SeekGrant
from ....daemon.messages.invitations import AnswerItem, InvitationReceived
from ....daemon.messages.mail import Mail, MailTaken, ReceiveMail
from ....daemon.messages.notices import Noticed
from ....daemon.outputs import Outputs, Wake
from ....daemon.service import handles
from ....learners.scheduling.wording import counted
from ..grants import seek
from ..numbering import next_number
from ..state import Agenda
from .answering import give_answer
from .changes import Taken, Taking, take_change
from .guests import heard, take_answers
from .inbox import advised, asked_times, lines_for
from .records import Advice, Item, history, items, threads
from .subjects import Invitation, describe, inbox_changed, is_open, subject_of, waiting

_QUESTION_LIFE = timedelta(days=14)


class Tidy(Message):
    """Forget what is long over."""


@handles
def receive(agenda: Agenda, command: ReceiveMail, now: datetime) -> Outputs:
    lines: list[str] = []
    brought: list[str] = []
    for mail in command.mails:
        try:
            taken = yield from _take(agenda, mail, command.attended, now)
        except Refusal as refusal:
            author = mail.author or "an unknown sender"
            taken = Taken(f"I could not use an invitation from {author}: {refusal}.")
            if command.attended and len(command.mails) == 1:
                raise Refusal(taken.text) from None
        told = [taken]
        for number in taken.items:
            told.append((yield from _present(agenda, number, mail, command.quietly, now)))
        if (
            news := [each.text for each in told if each.text and each.news]
        ) and not command.attended:
            yield Noticed(text="\n".join(news))
        lines += [each.text for each in told if each.text] or ["Nothing to answer."]
        brought += taken.items
    if command.mails:
        lines += agenda.calendar.doubts(now) if brought else ()
        yield inbox_changed(agenda, now)
        monday = now.replace(hour=3, minute=0, second=0) + timedelta(days=7 - now.weekday())
        yield Wake("tidy inbox", monday, Tidy())
    else:
        lines = [f"{counted(len(waiting(agenda, now)), 'item')} in your inbox."]
    yield MailTaken(items=brought, text="\n".join(lines))


def _take(agenda: Agenda, mail: Mail, attended: bool, now: datetime) -> Taking:
    if mail.itip is None:
        return _take_question(agenda, mail, attended, now)
    take = take_answers if mail.itip.method in ("REPLY", "COUNTER") else take_change
    return (yield from take(agenda, mail, mail.itip, now))


def _take_question(agenda: Agenda, mail: Mail, attended: bool, now: datetime) -> Taken:
    asked = now if attended else min(mail.written or now, now)
    known = (item.mail for item in items(agenda).values() if item.method == "QUESTION")
    repeated = any(
        (old.author, old.message_id, old.question) == (mail.author, mail.message_id, mail.question)
        for old in known
    )
    stranger = mail.author and mail.author not in agenda.settings.addresses
    if repeated or not (stranger and mail.question) or asked + _QUESTION_LIFE <= now:
        return Taken("Nothing new to answer in that mail.", news=False)
    number = next_number(agenda.store, "inbox")
    item = Item(id=number, method="QUESTION", mail=mail, expires=asked + _QUESTION_LIFE)
    items(agenda).put(number, item)
    return Taken(items=(number,))


def _present(agenda: Agenda, number: str, mail: Mail, quietly: bool, now: datetime) -> Taking:
    item = items(agenda).get(number)
    if mail.itip and (item is None or item.method == "REQUEST"):
        bare = mail.model_copy(update={"itip": None})
        item = Item(id=number, method="REQUEST", mail=bare, expires=now, uid=mail.itip.uid)
        items(agenda).put(number, item)
    subject = item and subject_of(agenda, item, now)
    if not (item and subject and is_open(agenda, item, subject)):
        return Taken()
    item, advice = advised(agenda, item, subject, asked_times(waiting(agenda, now)), now)
    if isinstance(subject, Invitation):
        start, end = subject.span
        yield InvitationReceived(
            item=number, start=start, end=end, organizer=subject.thread.organizer
        )
        wish = _wish(agenda, item, subject, advice)
        if wish and (grant := seek(agenda, wish, now)):
            order = AnswerItem(item=number, answer=advice.action)
            done = yield from give_answer(agenda, item, subject, order, f"grant {grant.id}", now)
            return Taken(f"By grant {grant.id}: {done.text} Undo: paribus inbox undo {number}")
    return Taken("\n".join(lines_for(agenda, item, subject, advice)), news=not quietly)


def _wish(agenda: Agenda, item: Item, invitation: Invitation, advice: Advice) -> SeekGrant | None:
    """What a grant could do about it. It follows the advice, and never acts on taste alone."""
    mail, organizer = item.mail, invitation.thread.organizer
    if bool(advice.clashes) == (advice.action == "accept"):
        return None
    obstacle = advice.unsure
    if mail.author != organizer or not invitation.part.vouched:
        obstacle = "the organiser did not send it"
    elif mail.authentication != "passed":
        obstacle = "your mail server did not authenticate the sender"
    about = describe(agenda, item, invitation)[:1000]
    return SeekGrant(action=advice.action, person=organizer, about=about, obstacle=obstacle)


@handles
def tidy(agenda: Agenda, due: Tidy, now: datetime) -> None:
    for uid, thread in threads(agenda).items():
        if thread.expires and thread.expires < now:
            threads(agenda).delete(uid)
    for number, item in items(agenda).items():
        its = threads(agenda).get(item.uid or "")
        asked = item.method == "REQUEST" and its and its.asked_by(number)
        if not asked and item.expires + _QUESTION_LIFE < now:
            items(agenda).delete(number)
    for number, past in history(agenda).items():
        if all(step.expires < now for step in past.steps):
            history(agenda).delete(number)
    for key, answer in heard(agenda).items():
        if answer.expires < now:
            heard(agenda).delete(key)
