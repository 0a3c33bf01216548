"""`paribus log`."""

import click

from ..client import ask
from ..terminal import show_reply


@click.command()
@click.option("--days", default=30, show_default=True, help="How far back to look.")
@click.option("--granted", is_flag=True, help="Only what was done under a grant.")
def command(days: int, granted: bool) -> None:
    """Show what was answered, sent and changed, and on whose word."""
    show_reply(ask("agenda/log", days=days, granted_only=granted), "lines")
