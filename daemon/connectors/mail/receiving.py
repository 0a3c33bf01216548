"""Handlers that bring mail to the agenda."""

import logging
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from ....config.refusal import Refusal
from ...messages.base import Message, Progress, one_line
from ...messages.lifecycle import Started
from ...messages.mail import AddMailFile, CheckMail, Mail, ReceiveMail
from ...messages.notices import Noticed
from ...outputs import Cancel, Delegate, Outputs, Poll, Wake
from ...service import handles
from .limits import BACKLOG
from .sources import Batch, from_imap, from_maildir, read_file
from .state import Mailroom
lazy from .mime import NotScheduling, mails_in
lazy from .reading import read_mail
lazy from .servers import imap_session

# A laptop is often offline for a moment, which is not worth a notice.
_FAILURES_BEFORE_NOTICE = 5
_log = logging.getLogger(__name__)


class MailDue(Message):
    """It is time to look for new mail."""


@handles
def start_polling(room: Mailroom, started: Started, now: datetime) -> Outputs:
    settings = room.settings.mail
    if started.lasting and (settings.imap or settings.maildir):
        yield Poll("poll", timedelta(seconds=settings.poll_seconds), MailDue())
        yield Wake("first look", now, MailDue())
    else:
        yield Cancel("poll")


@handles
def poll(room: Mailroom, due: MailDue, now: datetime) -> Outputs:
    try:
        for batch in _batches(room):
            yield from _pass_on(room, batch)
        room.failed_checks = 0
    except Refusal as refusal:
        room.failed_checks += 1
        if room.failed_checks == _FAILURES_BEFORE_NOTICE:
            yield Noticed(text=f"I cannot read your mail: {refusal}.")


@handles
def check(room: Mailroom, command: CheckMail, now: datetime) -> Outputs:
    if not (room.settings.mail.imap or room.settings.mail.maildir):
        raise Refusal("No mail account is set. See: paribus mail --help")
    for batch in _batches(room):
        yield Progress(text="Reading mail")
        yield from _pass_on(room, batch, command.quietly)
    # Commands arrive in order, so this one is answered after all of the above.
    yield Delegate(ReceiveMail(mails=()))


@handles
def add_file(room: Mailroom, command: AddMailFile, now: datetime) -> Outputs:
    path = Path(command.path)
    try:
        if path.exists() and not path.is_file():
            raise Refusal("it is not a file")
        mails = _mails_in_file(room, read_file(path))
    except OSError as error:
        raise Refusal(one_line(f"Cannot read {path}: {error.strerror}.")) from None
    except Refusal as refusal:
        raise Refusal(one_line(f"{path.name}: {refusal}.")) from None
    yield Delegate(ReceiveMail(mails=tuple(mails), attended=True))


def _mails_in_file(room: Mailroom, raw: bytes) -> list[Mail]:
    """Ordinary mail in an mbox is passed over, unless there is nothing else."""
    pieces, mails = mails_in(raw), []
    if len(pieces) > BACKLOG:
        raise Refusal(f"it holds more than {BACKLOG} mails")
    for piece in pieces:
        try:
            mails += read_mail(piece, room.settings.zone)
        except NotScheduling:
            if piece is pieces[-1] and not mails:
                raise
    return mails


def _batches(room: Mailroom) -> Iterator[Batch]:
    settings = room.settings.mail
    if settings.maildir:
        batch = Batch([], more=True)
        while batch.more:
            yield (batch := from_maildir(settings.maildir, room.seen))
    if settings.imap:
        with imap_session(settings.imap, room.settings.me) as client:
            batch = Batch([], more=True)
            while batch.more:
                yield (batch := from_imap(client, settings.imap, room.seen))


def _pass_on(room: Mailroom, batch: Batch, quietly: bool = False) -> Iterator[Message]:
    for raw in batch.mails:
        try:
            mails = read_mail(raw, room.settings.zone, room.settings.mail.trusted_server)
        except NotScheduling:
            continue
        except Refusal as refusal:
            yield Noticed(text=one_line(f"I could not use {refusal}."))
        except Exception:
            # One mail that trips the library must not stop all that come after it.
            _log.exception("A mail could not be parsed")
        else:
            yield ReceiveMail(mails=tuple(mails), quietly=quietly)
