"""`paribus cancel`."""

import click

from ..client import ask
from ..terminal import show_reply


@click.command()
@click.argument("which", nargs=-1, required=True)
def command(which: tuple[str, ...]) -> None:
    """Remove a booking that Paribus made, by its title or its time."""
    show_reply(ask("agenda/cancel", which=" ".join(which)))
