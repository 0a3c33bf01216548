"""`paribus undo`."""

import click

from ..client import ask
from ..terminal import show_reply


@click.command()
def command() -> None:
    """Take back the last thing that you did, such as a booking."""
    show_reply(ask("agenda/undo"))
