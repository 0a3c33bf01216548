"""paribus what-if"""

import click

from ..client import ask
from ..terminal import show_reply


@click.command()
@click.argument("change", nargs=-1, required=True)
@click.option("--about", metavar="WHEN", help="Also say whether a meeting then would be possible.")
def command(change: tuple[str, ...], about: str | None) -> None:
    """Try a change without making it.

    For example: paribus what-if the report takes two hours less
    """
    show_reply(ask("agenda/what-if", text=" ".join(change), about=about and {"text": about}))
