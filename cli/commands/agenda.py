"""`paribus agenda`."""

from datetime import date

import click

from ..client import ask
from ..options import date_range
from ..pictures.diary import draw_diary
from ..terminal import show_reply, wants_json


@click.command()
@click.argument("when", nargs=-1)
@date_range(required=False)
@click.option("--week", is_flag=True, help="Show seven days.")
def command(when: tuple[str, ...], from_day: date | None, to_day: date | None, week: bool) -> None:
    """Draw today, or WHEN: "tomorrow", "next week"."""
    text = " ".join(when)
    if text.lower() in ("day", "week"):
        text, week = "", text.lower() == "week"
    diary = ask("agenda/diary", text=text, from_day=from_day, to_day=to_day, week=week)
    if wants_json():
        show_reply(diary, "days")
    else:
        draw_diary(diary)
