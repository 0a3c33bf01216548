"""The day or week: a bar of hours for each day, with its entries below."""

import math
import os
import shutil
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import click

from ..terminal import plain, say

# Later kinds are drawn over earlier ones. The marks differ, so colour is not needed.
_MARKS = {"task": ("░", "green"), "hold": ("▒", "yellow"), "meeting": ("█", "blue")}
_MARKS["booking"] = ("▓", "magenta")
_USUAL_HOURS = (8, 19)


def draw_diary(diary: dict[str, Any]) -> None:
    zone = ZoneInfo(diary["timezone"])
    days = [(day, [_hours(entry, zone) for entry in day["entries"]]) for day in diary["days"]]
    timed = [span for _, spans in days for span in spans if span != (0, 24)]
    first = min([_USUAL_HOURS[0], *(int(start) for start, _ in timed)])
    last = max([_USUAL_HOURS[1], *(math.ceil(end) for _, end in timed)])
    width = shutil.get_terminal_size().columns
    margin = max(len(day["heading"]) for day in diary["days"]) + 2
    cells = min(4, (width - margin) // (last - first))  # for each hour
    if cells:
        _echo(" " * margin + _ruler(first, last, cells, diary["twelve_hour"]))
    for day, spans in days:
        bar = _bar(day["entries"], spans, first, last, cells)
        _echo(click.style(day["heading"].ljust(margin), bold=True) + bar)
        for entry in day["entries"]:
            line = f"  {plain(entry['line'])}"
            _echo(line if len(line) <= width else f"{line[: width - 1]}…")
    for doubt in diary["doubts"]:
        say(doubt)


def _hours(entry: dict[str, Any], zone: ZoneInfo) -> tuple[float, float]:
    start, end = (datetime.fromisoformat(entry[key]).astimezone(zone) for key in ("start", "end"))
    until = 24 if end.date() > start.date() else end.hour + end.minute / 60
    return start.hour + start.minute / 60, until


def _ruler(first: int, last: int, cells: int, twelve_hour: bool) -> str:
    step = math.ceil(3 / cells)
    hours = (hour % 12 or 12 if twelve_hour else hour for hour in range(first, last, step))
    return click.style("".join(f"{hour:<{step * cells}}" for hour in hours).rstrip(), dim=True)


def _bar(
    entries: list[dict[str, Any]],
    spans: list[tuple[float, float]],
    first: int,
    last: int,
    cells: int,
) -> str:
    bar = [click.style("·", dim=True)] * ((last - first) * cells)
    for kind, (mark, colour) in _MARKS.items():
        for entry, (start, end) in zip(entries, spans, strict=True):
            if entry["kind"] == kind:
                left, right = int((start - first) * cells), math.ceil((end - first) * cells)
                for cell in range(max(left, 0), min(right, len(bar))):
                    bar[cell] = click.style(mark, fg=colour)
    return "".join(bar)


def _echo(line: str) -> None:
    click.echo(line, color=False if os.environ.get("NO_COLOR") else None)
