"""`paribus start`."""

import click

from ...config.home import Home
from ..background import start_daemon
from ..terminal import show


@click.command()
def command() -> None:
    """Start the daemon in the background."""
    line = start_daemon(Home.current())
    show({"running": True, "text": line}, line)
