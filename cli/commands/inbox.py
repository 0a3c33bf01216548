"""`paribus inbox`."""

from pathlib import Path

import click

from ...config.refusal import Refusal
from ..client import ask
from ..mailbox import answer, fetch_unless_running
from ..terminal import say, show, show_reply

_ITEM = click.argument("item", default="", metavar="[ID]")


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List invitations with advice, and answer them.

    ID is an item's number or words of its title. It can be left out if only one item waits.
    """
    if context.invoked_subcommand is None:
        context.invoke(list_items)


@command.command("list")
def list_items() -> None:
    """Show what awaits an answer, with advice."""
    fetch_unless_running()
    show_reply(ask("agenda/inbox"), "items")


@command.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
def add(files: tuple[Path, ...]) -> None:
    """Read .eml or mbox files. One that is repeated or outdated changes nothing."""
    replies, faults = [], []
    for file in files:
        try:
            replies.append(ask("mail/add", path=str(file.expanduser().absolute())))
        except Refusal as refusal:
            faults.append(str(refusal))
    text = "\n".join(reply["text"] for reply in replies)
    if replies:
        show({"items": [item for reply in replies for item in reply["items"]], "text": text}, text)
    if faults:
        raise Refusal(" ".join(faults))


@command.command()
@_ITEM
@click.option("--tentative", is_flag=True, help='Block the time, but answer "maybe".')
@click.option("--skip-clashes", is_flag=True, help="Of a series, decline the dates that clash.")
@click.option("--force", is_flag=True, help="Accept despite a held time, or a new clash.")
def accept(item: str, tentative: bool, skip_clashes: bool, force: bool) -> None:
    """Accept, and block the time at once. For a question, send the drafted reply."""
    _answer(item, "tentative" if tentative else "accept", skip_clashes=skip_clashes, force=force)


@command.command()
@_ITEM
def decline(item: str) -> None:
    """Decline. The reply gives no reason."""
    _answer(item, "decline")


@command.command()
@_ITEM
@click.argument("when", nargs=-1)
def propose(item: str, when: tuple[str, ...]) -> None:
    """Propose the advised time, or one in words: "thursday at 2", "next week"."""
    _answer(item, "propose", when=" ".join(when))


@command.command()
@_ITEM
def dismiss(item: str) -> None:
    """Take an item out of the inbox, and send nothing."""
    show_reply(ask("agenda/dismiss", item=item))


@command.command()
@click.argument("item", metavar="ID")
def undo(item: str) -> None:
    """Take back an answer that has not gone, or a change or cancellation that came by mail."""
    show_reply(ask("agenda/take-back", item=item))


@command.command()
def send() -> None:
    """Send now the replies that are waiting for undo."""
    show_reply(ask("agenda/send-replies"))


@command.command()
@click.argument("item", metavar="ID")
@click.argument("missing", type=click.Choice(["obligation", "rule", "nothing"], False))
def explain(item: str, missing: str) -> None:
    """Say what I was missing when you turned down a free time."""
    show_reply(ask("agenda/explain-answer", item=item, missing=missing))


def _answer(item: str, choice: str, **details: object) -> None:
    reply = answer(item, choice, **details)
    show_reply(reply)
    if reply["asks"]:
        say(f"To answer: paribus inbox explain {reply['item']} obligation|rule|nothing", aside=True)
