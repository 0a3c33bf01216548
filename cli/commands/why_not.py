"""paribus why-not"""

import click

from ..client import ask
from ..terminal import show_reply


@click.command()
@click.argument("when", nargs=-1, required=True)
@click.option("--minutes", type=int, help="The meeting's length.")
@click.option("--with", "people", multiple=True, metavar="ADDRESS", help="Who would attend.")
@click.option("--at", "location", metavar="PLACE", help="Where it would be, for travel time.")
def command(when: tuple[str, ...], **fields: object) -> None:
    """Say what forbids a time, and what to move.

    For example: paribus why-not wednesday at 3
    """
    show_reply(ask("agenda/why-not", text=" ".join(when), **fields))
