"""paribus travel"""

import click

from ..client import ask
from ..terminal import show_reply


@click.command()
@click.argument("place", required=False)
@click.argument("minutes", type=int, required=False)
@click.option("--from", "origin", metavar="PLACE", help="By default, your usual place.")
@click.option("--forget", is_flag=True, help="Remove this travel time.")
def command(place: str | None, minutes: int | None, origin: str | None, forget: bool) -> None:
    """List travel times, or set one.

    PLACE is a word or two that occur in the locations of events there.
    """
    if place is None and not forget:
        show_reply(ask("agenda/journeys"), "journeys")
    elif place is None or forget == (minutes is not None):
        raise click.UsageError("Give a place, and either its minutes or --forget.")
    else:
        show_reply(ask("agenda/journey/set", place=place, origin=origin, minutes=minutes))
