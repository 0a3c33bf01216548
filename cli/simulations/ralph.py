"""`paribus simulate ralph`."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import TextIO

import click
lazy from rich.console import Console
lazy from rich.live import Live
lazy from rich.text import Text

from ..pictures.curves import draw_curves
from ..terminal import progress, say, show, wants_json
lazy from ...simulator.ralph import run
lazy from ...simulator.ralph.service import OpenWorld, Tick

Watch = Callable[[list["Tick"], str], None]
_POINTS = 25


@click.command()
@click.option(
    "--world",
    type=click.Choice(["small-food", "nasties", "grasp"], case_sensitive=False),
    default="small-food",
    show_default=True,
)
@click.option("--size", type=int, help="The side of the interior. By default 5, 10 or 3.")
@click.option("--ticks", type=click.IntRange(1, 1_000_000), default=2000, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--agent",
    type=click.Choice(["default", "thesis"], case_sensitive=False),
    default="default",
    show_default=True,
)
@click.option("--guided", is_flag=True, help="Lead ralph to its first bite, as the thesis does.")
@click.option(
    "--settings",
    "path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML file with [layout] and [agent] tables.",
)
@click.option(
    "--trace", type=click.File("w", "utf-8", lazy=False), help="Write a JSON line for each tick."
)
@click.option("--live", is_flag=True, help="Show the world as it runs.")
@click.option(
    "--speed", type=click.FloatRange(0.1, 10_000), default=20, help="Ticks a second, with --live."
)
def command(
    world: str,
    size: int | None,
    ticks: int,
    seed: int,
    agent: str,
    guided: bool,
    path: Path | None,
    trace: TextIO | None,
    live: bool,
    speed: float,
) -> None:
    """Let the PAGODA agent learn to live in a RALPH world."""
    layout, settings = run.read_setup(world, size, agent, path)
    opening = OpenWorld(layout=layout, seed=seed, guided=guided, settings=settings.to_json())
    with _animation(speed) if live else _progress_bar(ticks) as watch:
        lived, theory = run.live(opening, ticks, watch, every=1 if live else 100)
    if trace:
        trace.writelines(json.dumps(tick.model_dump()) + "\n" for tick in lived)
    late = lived[-max(1, ticks // 5) :]
    summary = {
        "ticks": ticks,
        "utility": _utility(lived),
        "late_utility": _utility(late),
        "late_accuracy": _accuracy(late),
        "goals": theory.goals,
        "rules": [rule.model_dump() for rule in theory.rules],
    }
    goals = f"\nIt plans with: {', '.join(theory.goals)}." if theory.goals else ""
    show(summary, f"The theory of Δu:\n{theory.text}{goals}\n")
    if not wants_json():
        _plot(lived)
        say(
            f"Utility a tick: {_utility(lived):+.1f}. Over the last {len(late):,}: "
            f"{_utility(late):+.1f}, with Δu predicted on {_accuracy(late):.1%}."
        )


def _utility(ticks: list[Tick]) -> float:
    return fmean(tick.utility for tick in ticks)


def _accuracy(ticks: list[Tick]) -> float:
    return fmean(tick.predicted == tick.utility for tick in ticks)


def _plot(lived: list[Tick]) -> None:
    step = -(-len(lived) // _POINTS)
    starts = range(0, len(lived), step)
    ends = [min(start + step, len(lived)) for start in starts]
    for name, measure in ("accuracy", _accuracy), ("utility a tick", _utility):
        values = [measure(lived[start : start + step]) for start in starts]
        click.echo(draw_curves({name: values}, ends, x_label="ticks", height=12) + "\n")


@contextmanager
def _progress_bar(total: int) -> Iterator[Watch]:
    with progress() as report:
        yield lambda ticks, picture: report("Living", len(ticks), total)


@contextmanager
def _animation(speed: float) -> Iterator[Watch]:
    with Live(console=Console(stderr=True), auto_refresh=False) as screen:

        def draw(ticks: list[Tick], picture: str) -> None:
            last, recent = ticks[-1], _utility(ticks[-100:])
            status = (
                f"tick {len(ticks):,}  {last.action:12} {last.utility:+4}  lately {recent:+.1f}"
            )
            screen.update(Text(f"{picture}\n{status}\n"), refresh=True)
            time.sleep(1 / speed)

        yield draw
