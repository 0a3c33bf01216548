"""`paribus suggest`."""

from datetime import date

import click

from ...config.refusal import Refusal
from ..client import ask
from ..offers import keep_offer
from ..options import date_range, meeting_options
from ..terminal import show_reply


@click.command()
@click.argument("text", nargs=-1)
@meeting_options
@date_range(required=False)
@click.option("--all", "everything", is_flag=True, help="Rank every free start, by score alone.")
def command(
    text: tuple[str, ...],
    minutes: int | None,
    title: str | None,
    people: tuple[str, ...],
    from_day: date | None,
    to_day: date | None,
    everything: bool,
) -> None:
    """Suggest times, with reasons: "45 min next tuesday after 2". Take one with `book 2`."""
    offer = ask(
        "agenda/suggest",
        text=" ".join(text),
        minutes=minutes,
        title=title,
        people=people,
        from_day=from_day,
        to_day=to_day,
        all=everything,
    )
    if offer["readings"]:
        readings = " or ".join(f'"{reading}"' for reading in offer["readings"])
        raise Refusal(f"{offer['text']} Say {readings}.")
    keep_offer(offer)
    show_reply(offer, "options")
