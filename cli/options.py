"""Option types that several commands share."""

from collections.abc import Callable
from datetime import date
from typing import Any

import click


class _Day(click.ParamType[date]):
    name = "date"

    def convert(
        self, value: object, param: click.Parameter | None, ctx: click.Context | None
    ) -> date:
        try:
            return date.fromisoformat(str(value).strip())
        except ValueError:
            self.fail(f"{value!r} is not a date like 2027-03-08", param, ctx)


DAY = _Day()


def date_range[FunctionT: Callable[..., Any]](
    *, required: bool
) -> Callable[[FunctionT], FunctionT]:
    first = click.option(
        "--from", "from_day", type=DAY, required=required, help="The first local date."
    )
    until = click.option(
        "--to", "to_day", type=DAY, required=required, help="The date after the last."
    )
    return lambda function: first(until(function))


def meeting_options[FunctionT: Callable[..., Any]](function: FunctionT) -> FunctionT:
    minutes = click.option("--minutes", type=click.IntRange(1, 1440), help="The length.")
    title = click.option("--title", help="What the meeting is.")
    people = click.option("--with", "people", multiple=True, metavar="ADDRESS", help="Who comes.")
    return minutes(title(people(function)))
