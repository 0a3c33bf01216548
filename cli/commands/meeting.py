"""`paribus meeting`."""

import click

from ..client import ask
from ..terminal import show_reply
from .meet import show_sending


@click.group()
def command() -> None:
    """Confirm, move and cancel meetings with colleagues.

    MEETING is a number from `list`, or part of a title. `paribus meet` starts one.
    """


@command.command("list")
def list_() -> None:
    """Show those that are agreed, and those that are being agreed."""
    show_reply(ask("agenda/meetings"), "meetings")


@command.command()
@click.argument("meeting", default="")
@click.option("--option", type=click.IntRange(1), help="One of the times that were listed.")
def accept(meeting: str, option: int | None) -> None:
    """Confirm the proposed time."""
    show_sending(ask("agenda/meeting/answer", which=meeting, accept=True, option=option))


@command.command()
@click.argument("meeting", default="")
def decline(meeting: str) -> None:
    """Turn down the proposed time. The organiser looks for another."""
    show_sending(ask("agenda/meeting/answer", which=meeting, accept=False))


@command.command()
@click.argument("meeting")
@click.argument("when", nargs=-1)
def move(meeting: str, when: tuple[str, ...]) -> None:
    """Look for another time. It stays where it is until everyone has agreed."""
    show_sending(ask("agenda/meeting/move", which=meeting, text=" ".join(when)))


@command.command()
@click.argument("meeting")
def cancel(meeting: str) -> None:
    """Call off your meeting, or withdraw from another's. The others are told."""
    show_sending(ask("agenda/meeting/cancel", which=meeting))
