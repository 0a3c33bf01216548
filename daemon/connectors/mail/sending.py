"""Handlers that send mail, at most once, or save it as a draft."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal
lazy import smtplib

from ....config.home import write_private
from ....config.mail import MailServer
from ....config.refusal import Refusal
from ...messages.base import Message, Reply
from ...messages.mail import DiscardDraft, MailLeft, SendMail
from ...messages.notices import Noticed
from ...outputs import Outputs, Wake
from ...service import handles
from .state import Mailroom
lazy from .composing import compose, stable_name
lazy from .servers import smtp_session

_KEYS_KEPT = timedelta(days=365)
# Waits double from a minute to an hour, so the last try comes after about three days.
_MOST_TRIES = 78

Outcome = Literal["sent", "drafted", "refused", "unsure"]


class Attempt(Message):
    """A mail is due to be tried."""

    mail: SendMail
    tries: int = 0


class Transmit(Attempt):
    """It is on record that this mail is about to be handed over."""


@handles
def send(room: Mailroom, mail: SendMail, now: datetime) -> Outputs:
    room.db.execute("DELETE FROM sent_mail WHERE time < ?", ((now - _KEYS_KEPT).timestamp(),))
    row = (mail.key, now.timestamp())
    if room.db.execute("INSERT OR IGNORE INTO sent_mail VALUES (?, ?)", row).rowcount:
        yield Attempt(mail=mail)
    yield Reply()


@handles
def attempt(room: Mailroom, due: Attempt, now: datetime) -> Outputs:
    if room.settings.mail.smtp:
        room.about_to_send.add(due.mail.key)
        yield Wake(f"send {due.mail.key}", now, Transmit(mail=due.mail, tries=due.tries))
    else:
        _save_draft(room, due.mail, now)
        yield MailLeft(key=due.mail.key, outcome="drafted")


@handles
def transmit(room: Mailroom, due: Transmit, now: datetime) -> Outputs:
    """SMTP and SQLite share no transaction, so a crash here leaves the outcome unknown.

    This message is then handled again, by a process that did not prepare it. That process
    tells the user and does not send.
    """
    mail, server = due.mail, room.settings.mail.smtp
    outcome: Outcome = "unsure"
    cause = "Paribus was interrupted"
    if server and mail.key in room.about_to_send:
        room.about_to_send.remove(mail.key)
        try:
            outcome, cause = _hand_over(room, server, mail, now)
        except Refusal as refusal:
            outcome, cause = "refused", str(refusal)
            if due.tries + 1 < _MOST_TRIES:
                yield from _try_later(due, cause, now)
                return
    if outcome != "sent":
        fate = "may not have gone" if outcome == "unsure" else "did not go"
        draft = _save_draft(room, mail, now)
        yield Noticed(text=f"{_named(mail)} {fate}: {cause}. A copy to send yourself: {draft}")
    elif cause:
        yield Noticed(text=f"{_named(mail)} went, but {cause}.")
    yield MailLeft(key=mail.key, outcome=outcome)


@handles
def discard(room: Mailroom, command: DiscardDraft, now: datetime) -> Outputs:
    _draft_path(room, command.key).unlink(missing_ok=True)
    yield Reply()


def _hand_over(
    room: Mailroom, server: MailServer, mail: SendMail, now: datetime
) -> tuple[Outcome, str]:
    """Raises `Refusal` only when the mail has certainly not gone, and may go later."""
    message = compose(mail, room.settings, now)
    with smtp_session(server, room.settings.me) as client:
        try:
            refused = client.send_message(message, to_addrs=mail.to)
        except smtplib.SMTPRecipientsRefused as error:
            code = min(code for code, _ in error.recipients.values())
        except smtplib.SMTPResponseException as error:
            code = error.smtp_code
        except smtplib.SMTPNotSupportedError:
            return "refused", f"{server.host} takes only ASCII addresses"
        except OSError:
            code = -1
        else:
            return "sent", f"{server.host} refused {', '.join(refused)}" if refused else ""
    if 400 <= code < 500:
        raise Refusal(f"{server.host} put it off (code {code})")
    if code >= 500:
        return "refused", f"{server.host} refused it (code {code})"
    return "unsure", f"the connection to {server.host} broke"


def _try_later(due: Transmit, cause: str, now: datetime) -> Outputs:
    if due.tries == 0:
        yield Noticed(text=f"{_named(due.mail)} has not gone yet: {cause}. I will keep trying.")
    later = now + timedelta(minutes=min(2**due.tries, 60))
    yield Wake(f"send {due.mail.key}", later, Attempt(mail=due.mail, tries=due.tries + 1))


def _named(mail: SendMail) -> str:
    return f'The mail "{mail.subject}" to {mail.to[0]}'


def _draft_path(room: Mailroom, key: str) -> Path:
    return room.drafts / f"{stable_name(key)}.eml"


def _save_draft(room: Mailroom, mail: SendMail, now: datetime) -> Path:
    message = compose(mail, room.settings, now)
    # Outlook and Apple Mail open such a file for sending.
    message["X-Unsent"] = "1"
    room.drafts.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = _draft_path(room, mail.key)
    write_private(path, message.as_bytes())
    return path
