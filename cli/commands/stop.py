"""`paribus stop`."""

import click

from ...config.home import Home
from ..background import stop_daemon
from ..terminal import show


@click.command()
def command() -> None:
    """Stop the daemon. Commands and the chat still work without it."""
    stopped = stop_daemon(Home.current())
    show({"running": False}, "Stopped." if stopped else "Paribus was not running.")
