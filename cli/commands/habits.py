"""`paribus habits`."""

import click

from ..client import ask
from ..terminal import say, show_reply, wants_json


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """See what never happens in your calendar, and make it a firm rule."""
    if context.invoked_subcommand is None:
        context.invoke(list_habits)


@command.command("list")
def list_habits() -> None:
    """Show the habits that await your answer."""
    reply = ask("agenda/habits")
    show_reply(reply, "habits")
    if reply["habits"] and not wants_json():
        number = reply["habits"][0]["number"]
        say(f"To make one a firm rule: paribus habits accept {number} (or: decline {number})")


@command.command()
@click.argument("number", type=click.IntRange(min=1))
def accept(number: int) -> None:
    """Make a habit a firm rule."""
    show_reply(ask("agenda/answer-habit", number=number, accept=True))


@command.command()
@click.argument("number", type=click.IntRange(min=1))
def decline(number: int) -> None:
    """Never be offered a habit again."""
    show_reply(ask("agenda/answer-habit", number=number, accept=False))
