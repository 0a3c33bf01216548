"""Printing. Text from calendars, mail and peers must stay text, so it all passes through here."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click
lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

Report = Callable[[str, int | None, int | None], None]

_QUIET_SECONDS = 0.3


def plain(text: str) -> str:
    """Without control characters, other than line breaks."""
    return re.sub(
        r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", " ", text
    )


def say(text: str, *, aside: bool = False) -> None:
    """An aside goes to standard error, and so stays out of what scripts read."""
    if text:
        print(plain(text), file=sys.stderr if aside else sys.stdout, flush=True)


def wants_json() -> bool:
    context = click.get_current_context(silent=True)
    return bool(context and context.meta.get("json"))


def show(value: Any, text: str) -> None:
    """A command's result: `value` with --json, otherwise `text`."""
    if wants_json():
        print(json.dumps(value))
    else:
        say(text)


def show_reply(reply: dict[str, Any], key: str | None = None) -> None:
    """With --json, the reply, or its one field `key`, with any doubts as asides."""
    if key and wants_json():
        for doubt in reply.get("doubts", ()):
            say(doubt, aside=True)
    show(reply[key] if key else reply, reply["text"])


@contextmanager
def progress() -> Iterator[Report]:
    """Yield `report(text, done, total)`. It draws a bar once the work has proved to be slow."""
    began = time.monotonic()
    bar: Any = None

    def report(text: str, done: int | None = None, total: int | None = None) -> None:
        nonlocal bar
        if not text or not sys.stderr.isatty() or time.monotonic() - began < _QUIET_SECONDS:
            return
        if bar is None:
            columns = (
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                TimeElapsedColumn(),
            )
            bar = Progress(*columns, console=Console(stderr=True), transient=True)
            bar.add_task("", total=None)
            bar.start()
        bar.update(bar.task_ids[0], description=plain(text), completed=done, total=total)

    try:
        yield report
    finally:
        if bar is not None:
            bar.stop()
