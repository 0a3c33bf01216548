"""paribus task"""

from collections.abc import Callable
from math import isfinite
from typing import Any

import click

from ..client import ask
from ..terminal import show_reply


def _hours(text: str) -> float:
    try:
        if isfinite(hours := float(text)):
            return hours
    except ValueError:
        pass
    raise ValueError(f"{text!r} is not a number like 2.5")


@click.group()
def command() -> None:
    """Fit tasks before their deadlines. TASK is a number from `list`, or part of a title."""


def _task_options(function: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option(
            "--hours", type=_hours, metavar="H", help="The work in all; fractions are fine."
        ),
        click.option("--due", help='A date (its end), a date and time, or words like "friday".'),
        click.option("--earliest", help="The first day or moment at which work may start."),
        click.option(
            "--priority",
            type=click.Choice(["low", "normal", "high"], case_sensitive=False),
            help="What gives way if not everything fits.",
        ),
        click.option(
            "--shortest",
            "shortest_minutes",
            type=int,
            metavar="MINUTES",
            help="The shortest block.",
        ),
    ]
    for option in reversed(options):
        function = option(function)
    return function


@command.command()
@click.argument("title", nargs=-1, required=True)
@_task_options
def add(title: tuple[str, ...], **fields: Any) -> None:
    """Add a task, and place its blocks.

    Without --hours, TITLE is read as a phrase: "grant report, 10 hours, by friday".
    """
    fields["text" if fields["hours"] is None else "title"] = " ".join(title)
    show_reply(ask("agenda/task/add", **fields), "task")


@command.command("list")
def list_() -> None:
    """Show the open tasks and their blocks."""
    show_reply(ask("agenda/tasks"), "tasks")


@command.command()
@click.argument("task")
@click.option("--title", help="A new title.")
@_task_options
@click.option("--left", metavar="LENGTH", help='The work left, such as "3h" or "90 min".')
def edit(task: str, **fields: Any) -> None:
    """Change a task. "none" clears --due or --earliest."""
    show_reply(ask("agenda/task/edit", which=task, **fields), "task")


@command.command()
@click.argument("task")
@click.option("--hours", type=_hours, metavar="H", help="Report only this much work, done today.")
def done(task: str, hours: float | None) -> None:
    """Close a task and free its blocks, or report some work on it."""
    show_reply(ask("agenda/task/done", which=task, hours=hours))


@command.command()
@click.argument("task", required=False)
@click.option("--since", metavar="DAY", help="Every block of the task from this day on.")
def missed(task: str | None, since: str | None) -> None:
    """Place the last block again, because it was not worked."""
    show_reply(ask("agenda/task/missed", which=task, since=since), "task")


@command.command()
@click.argument("task")
def remove(task: str) -> None:
    """Remove a task and all its blocks."""
    show_reply(ask("agenda/task/remove", which=task))
