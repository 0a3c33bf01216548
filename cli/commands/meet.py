"""`paribus meet`."""

from typing import Any

import click

from ...config.home import Home
from ...config.locks import claims
from ..client import ask
from ..options import date_range, meeting_options
from ..terminal import say, show_reply


def show_sending(reply: dict[str, Any]) -> None:
    show_reply(reply)
    if not claims(Home.current()) and any(p["undelivered"] for p in ask("peers/list")["peers"]):
        say("Colleagues' assistants are reached only while Paribus runs: paribus start", aside=True)


@click.command()
@click.argument("text", nargs=-1)
@meeting_options
@date_range(required=False)
@click.option("--dry-run", is_flag=True, help="Only say what would be sent, and to whom.")
def command(text: tuple[str, ...], **fields: Any) -> None:
    """Agree on a time with colleagues. This sends them the title and some times.

    TEXT is in everyday words: "an hour next week with colleague@example.org". Paired colleagues'
    assistants rank the times; the others are invited by mail. Follow it with `meeting list`.
    """
    reply = ask("agenda/meeting/arrange", text=" ".join(text), **fields)
    (show_reply if fields["dry_run"] else show_sending)(reply)
