"""`paribus run`."""

import click

from ...config.home import Home
from ..terminal import show
lazy from ...daemon.process import run_daemon
lazy from ...skills.assembly import all_services


@click.command()
@click.option("--only", multiple=True, metavar="NAME", help="Run this service alone.")
def command(only: tuple[str, ...]) -> None:
    """Run the daemon in the foreground, until Ctrl-C or SIGTERM."""
    run_daemon(all_services(), Home.current(), only, lambda line: show({"text": line}, line))
