"""`paribus busy`."""

from datetime import date

import click

from ..client import ask
from ..options import date_range
from ..terminal import show_reply


@click.command()
@date_range(required=True)
def command(from_day: date, to_day: date) -> None:
    """List busy time, without titles."""
    show_reply(ask("agenda/busy", from_day=from_day, to_day=to_day), "busy")
