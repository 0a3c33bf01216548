"""Tries each mail account, for `paribus doctor`. Nothing is sent or changed."""

from collections.abc import Iterator

from ....config.mail import ImapServer, MailServer
from ....config.refusal import Refusal
from ....config.settings import Settings
from .servers import imap_session, smtp_session
from .sources import maildir_files, open_folder

_NAMES = {"maildir": "Maildir", "imap": "IMAP", "smtp": "SMTP"}


def check_mail(settings: Settings) -> Iterator[tuple[str, bool, str]]:
    """For each account: its name, whether it works, and what was found or how to mend it."""
    mail = settings.mail
    yield from (check_account(settings, key) for key in _NAMES if getattr(mail, key))
    if (mail.maildir or mail.imap) and not mail.smtp:
        yield "SMTP", True, "none is set, so replies are saved as drafts"
    if (mail.maildir or mail.imap) and not mail.trusted_server:
        yield "Senders", True, "grants cannot act until you run: paribus mail trust SERVER"


def check_account(settings: Settings, key: str) -> tuple[str, bool, str]:
    mail = settings.mail
    try:
        if key == "imap" and mail.imap:
            found = _imap(mail.imap, settings.me)
        elif key == "smtp" and mail.smtp:
            found = _smtp(mail.smtp, settings.me)
        else:
            found = f"readable, mails in it: {len(maildir_files(mail.maildir or '')):,}"
    except Refusal as refusal:
        return _NAMES[key], False, str(refusal)
    return _NAMES[key], True, found


def _imap(server: ImapServer, me: str) -> str:
    with imap_session(server, me) as client:
        count = open_folder(client, server)[b"EXISTS"]
    return f"signed in to {server.host}; mails in {server.folder}: {count:,}"


def _smtp(server: MailServer, me: str) -> str:
    with smtp_session(server, me):
        return f"{server.host} is ready to send"
