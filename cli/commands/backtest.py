"""`paribus backtest`."""

import click

from ..client import ask
from ..terminal import show_reply


@click.command()
@click.option("--meetings", type=click.IntRange(10, 5000), help="How many of the latest (500).")
def command(meetings: int | None) -> None:
    """Replay your calendar, and see how well each meeting's time would have been foretold."""
    show_reply(ask("agenda/backtest", meetings=meetings))
