"""Tries each mail account, for `paribus doctor`. Nothing is sent or changed."""

from collections.abc import Callable, Iterator

from ....config.mail import ImapServer, MailServer
from ....config.refusal import Refusal
from ....config.settings import Settings
from .servers import imap_session, smtp_session
from .sources import maildir_files, open_folder


def check_mail(settings: Settings) -> Iterator[tuple[str, bool, str]]:
    """For each account: its name, whether it works, and what was found or how to mend it."""
    maildir, imap, smtp = settings.mail.maildir, settings.mail.imap, settings.mail.smtp
    if maildir:
        yield _tried("Maildir", lambda: f"mails in it: {len(maildir_files(maildir)):,}")
    if imap:
        yield _tried("IMAP", lambda: _imap(imap, settings.me))
    if smtp:
        yield _tried("SMTP", lambda: _smtp(smtp, settings.me))
    elif maildir or imap:
        yield "SMTP", True, "none is set, so replies are saved as drafts"
    if (maildir or imap) and not settings.mail.trusted_server:
        yield "Senders", True, "grants cannot act until you run: paribus mail trust SERVER"


def _tried(name: str, check: Callable[[], str]) -> tuple[str, bool, str]:
    try:
        return name, True, check()
    except Refusal as refusal:
        return name, False, str(refusal)


def _imap(server: ImapServer, me: str) -> str:
    with imap_session(server, me) as client:
        count = open_folder(client, server)[b"EXISTS"]
    return f"signed in to {server.host}; mails in {server.folder}: {count:,}"


def _smtp(server: MailServer, me: str) -> str:
    with smtp_session(server, me):
        return f"{server.host} is ready to send"
