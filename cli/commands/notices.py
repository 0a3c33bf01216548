"""`paribus notices`."""

import click

from ..client import ask
from ..terminal import show_reply


@click.command()
def command() -> None:
    """Show what the daemon has said since you last looked."""
    show_reply(ask("agenda/notices"), "notices")
