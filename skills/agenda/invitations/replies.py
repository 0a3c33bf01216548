"""Replies wait for "undo", and then go to the mail connector, once."""

from collections.abc import Generator
from datetime import datetime, timedelta

from ....daemon.messages.base import Message, Reply
from ....daemon.messages.invitations import SendReplies
from ....daemon.messages.mail import DiscardDraft, MailLeft, SendMail
from ....daemon.outputs import Cancel, Output, Outputs, Wake
from ....daemon.service import handles
from ....learners.scheduling.wording import counted
from ..log import record
from ..state import Agenda
from .letters import letters
from .records import Item, items

_FATES = {
    "sent": "Sent {}.",
    "drafted": "Saved {} as a draft.",
    "refused": "Could not send {}.",
    "unsure": "May not have sent {}.",
}


class ReplyDue(Message):
    item: str


def queue_reply(
    agenda: Agenda, item: Item, now: datetime
) -> Generator[Output, None, tuple[datetime | None, str]]:
    """Store an answered item. Returns when its reply goes, and that in words."""
    yield from recall(agenda, item.id)
    mails, settings = list(letters(agenda, item, now)), agenda.settings.mail
    state, sends_at, fate = "none", None, "Nothing is sent."
    if mails and settings.smtp is None:
        # A draft goes nowhere, so it need not wait.
        state, fate = "drafted", f"The reply is a draft in {agenda.home.path / 'drafts'}."
        yield from _hand_over(agenda, mails)
    elif mails:
        state, sends_at = "waiting", now + timedelta(seconds=settings.undo_seconds)
        fate = f"The reply goes in {counted(settings.undo_seconds, 'second')}, unless you undo."
        yield Wake(f"reply {item.id}", sends_at, ReplyDue(item=item.id))
    drafts = tuple(mail.key for mail in mails if state == "drafted")
    items(agenda).put(item.id, item.model_copy(update={"reply": state, "drafts": drafts}))
    return sends_at, fate


def recall(agenda: Agenda, number: str) -> Outputs:
    """Stop a reply that waits, or delete its drafts."""
    item = items(agenda).get(number)
    yield Cancel(f"reply {number}")
    yield from (DiscardDraft(key=key) for key in (item.drafts if item else ()))


def release(agenda: Agenda, item: Item, now: datetime) -> Outputs:
    mails = list(letters(agenda, item, now))
    items(agenda).put(item.id, item.model_copy(update={"reply": "sent" if mails else "none"}))
    yield Cancel(f"reply {item.id}")
    yield from _hand_over(agenda, mails)


@handles
def send_now(agenda: Agenda, command: SendReplies, now: datetime) -> Outputs:
    waiting = [item for item in items(agenda).values() if item.reply == "waiting"]
    yield from (ReplyDue(item=item.id) for item in waiting)
    sending = f"Sending {counted(len(waiting), 'reply', 'replies')}."
    yield Reply(text=sending if waiting else "No reply is waiting.")


def _hand_over(agenda: Agenda, mails: list[SendMail]) -> Outputs:
    for mail in mails:
        about = f'"{mail.subject}" to {", ".join(mail.to)}'
        agenda.store.table("mail_under_way", str).put(mail.key, about)
        yield mail


@handles
def note_fate(agenda: Agenda, event: MailLeft, now: datetime) -> None:
    under_way = agenda.store.table("mail_under_way", str)
    if about := under_way.get(event.key):
        under_way.delete(event.key)
        record(agenda, "Paribus", _FATES[event.outcome].format(about), now)
