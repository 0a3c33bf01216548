"""`paribus book`."""

import re
from typing import Any

import click

from ..client import ask
from ..offers import booking_of, last_offer
from ..options import meeting_options
from ..terminal import show_reply


@click.command()
@click.argument("when", nargs=-1, required=True)
@meeting_options
@click.option("--force", is_flag=True, help="Break a firm rule or a deadline. Never a meeting.")
def command(
    when: tuple[str, ...],
    minutes: int | None,
    title: str | None,
    people: tuple[str, ...],
    force: bool,
) -> None:
    """Book a time, if it is still free. Nothing is sent to anyone.

    WHEN is a number from the last `suggest`, an instant (2027-03-02T09:00:00Z), or words
    ("tuesday at 3").
    """
    text = " ".join(when)
    fields: dict[str, Any] = {"text": text}
    if re.fullmatch(r"[0-9]{1,6}", text):
        fields = booking_of(last_offer(), int(text))
    elif re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)", text):
        fields = {"start": text}
    given = {"minutes": minutes, "title": title, "people": people, "force": force}
    fields |= {name: value for name, value in given.items() if value}
    show_reply(ask("agenda/book", **fields))
