"""What the inbox's command and chat share: making up for a daemon that is not running."""

import tomllib

from ..config.home import Home
from ..config.locks import claims
from ..config.refusal import Refusal
from .client import Reply, ask
from .terminal import say


def fetch_unless_running() -> None:
    """Without the daemon nothing watches the account, so it is read when the user looks."""
    home = Home.current()
    if claims(home):
        return
    try:
        mail = tomllib.loads(home.settings_file.read_text("utf-8-sig")).get("mail")
    except OSError, ValueError:
        return  # The request that follows says what is wrong.
    if isinstance(mail, dict) and mail.keys() & {"imap", "maildir"}:
        try:
            ask("mail/check", quietly=True)
        except Refusal as refusal:
            say(f"New mail could not be read: {refusal}", aside=True)


def answer(item: str, choice: str, **details: object) -> Reply:
    reply = ask("agenda/answer", item=item, answer=choice, **details)
    if reply["sends_at"] and not claims(Home.current()):
        first, newline, rest = reply["text"].partition("\n")
        late = "As no daemon runs, it needs a later command, such as: paribus inbox send"
        reply["text"] = f"{first}\n{late}{newline}{rest}"
    return reply
