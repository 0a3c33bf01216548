"""`paribus simulate office`."""

from dataclasses import asdict
from typing import Any

import click

from ..pictures.curves import draw_curves
from ..terminal import progress, show, wants_json
lazy from ...simulator.office.routine import Setup
lazy from ...simulator.office.run import Report, run_office

_PARTS = ("preferences", "pagoda", "planner", "action-learning")


@click.command()
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--people", type=click.IntRange(2, 500), default=12, show_default=True)
@click.option("--weeks", type=click.IntRange(1, 104), default=13, show_default=True)
@click.option(
    "--history-weeks",
    type=click.IntRange(0, 104),
    default=26,
    show_default=True,
    help="The past that each calendar starts with.",
)
@click.option(
    "--faults",
    type=click.FloatRange(0, 0.9),
    default=0.0,
    help="The chance that a packet is lost; and that it is repeated; and delayed.",
)
@click.option(
    "--without",
    type=click.Choice(_PARTS, case_sensitive=False),
    multiple=True,
    help="Switch a part off.",
)
def command(**fields: Any) -> None:
    """Let a department's assistants arrange its meetings for three months.

    The baseline sees every calendar, and books the earliest common free time.
    """
    setup = Setup(**fields)
    with progress() as report:
        result = run_office(setup, lambda week: report("Weeks", week, setup.weeks + 1))
    if not wants_json():
        for picture in _pictures(result):
            click.echo(picture + "\n")
    show(asdict(result), _summary(result))


def _pictures(result: Report) -> list[str]:
    regrets = {"Paribus": result.regret_by_week, "baseline": result.baseline_regret_by_week}
    people = {
        "Paribus": sorted(result.regret_by_person.values()),
        "baseline": sorted(result.baseline_regret_by_person.values()),
    }
    return [
        draw_curves(regrets, title="Regret", x_label="week", height=14),
        draw_curves(people, title="Each person's regret", x_label="best off to worst", height=12),
        draw_curves(result.effort_by_week, title="For each meeting", x_label="week", height=14),
    ]


def _summary(result: Report) -> str:
    rows = [
        ("", "Paribus", "baseline"),
        ("Regret (0 best, 1 worst)", f"{result.regret:.3f}", f"{result.baseline_regret:.3f}"),
        ("Worst-off person", f"{result.worst_off:.3f}", f"{result.baseline_worst_off:.3f}"),
        (f"Unbooked, of {result.meetings}", result.unbooked, result.baseline_unbooked),
        ("Rounds, median", f"{result.median_rounds:g}", ""),
        ("Working hours to agree, median", f"{result.median_hours_to_agree:.1f}", ""),
        ("Questions asked", result.questions, ""),
        ("Reminders", result.reminders, ""),
        (f"Missed deadlines, of {result.tasks}", result.missed_deadlines, ""),
        ("Double bookings", result.double_bookings, ""),
    ]
    return "\n".join(f"{name:32}{ours:>8}{theirs:>10}".rstrip() for name, ours, theirs in rows)
