"""`paribus plan`. It needs no home and no daemon, so it calls the planner as a library."""

from __future__ import annotations

import json
from pathlib import Path
from random import Random
from typing import Any

import click

from ...config.extras import NUMBA_EXTRA, without
from ...config.refusal import Refusal
from .. import terminal
lazy from ...learners import mdp
lazy from ...learners.mdp import Model, Policy, forms, wording
lazy from ...learners.mdp.simulation import MAX_STEPS, mean_and_error, simulate
lazy from ...learners.mdp.solving import Engine

SHOWN_WARNINGS = 10

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("domain", type=_FILE)
@click.argument("problem", type=_FILE, required=False)
@click.option(
    "--criterion",
    type=click.Choice(["maxprob", "reward"], case_sensitive=False),
    help="Maximise the goal's probability (the default, given a goal) or the reward.",
)
@click.option("--discount", type=float, metavar="G", help="0.95 by default; 1 with a horizon.")
@click.option("--horizon", type=int, metavar="H", help="Plan for so many steps.")
@click.option("--ignore-goal", is_flag=True, help="Earn rewards as if there were no goal.")
@click.option("--tolerance", default=1e-7, show_default=True, help="The largest error allowed.")
@click.option(
    "--memory",
    type=click.IntRange(1),
    default=4096,
    show_default=True,
    metavar="MB",
    help="The memory limit.",
)
@click.option(
    "--engine", type=click.Choice(["rbab", "reachable"]), help="Chosen for you by default."
)
@click.option(
    "--show",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    metavar="N",
    help="Print N steps of the policy.",
)
@click.option("--save", type=_FILE, help="Write the whole policy as JSON.")
@click.option("--simulate", type=click.IntRange(1), metavar="RUNS", help="Try the policy out.")
@click.option("--seed", default=0, help="For --simulate.")
def command(
    domain: Path,
    problem: Path | None,
    criterion: str | None,
    discount: float | None,
    horizon: int | None,
    ignore_goal: bool,
    tolerance: float,
    memory: int,
    engine: Engine | None,
    show: int,
    save: Path | None,
    simulate: int | None,
    seed: int,
) -> None:
    """Solve a planning problem written in PPDDL.

    DOMAIN may hold the problem too.
    """
    files = [domain, problem or domain]
    if save and not save.parent.is_dir():
        raise Refusal(f"Cannot save the policy: there is no folder {save.parent}")
    if save and save.resolve() in [file.resolve() for file in files]:
        raise Refusal(f"Saving the policy would overwrite {save}")
    try:
        reading = mdp.read_ppddl(*files)
        has_goal = reading.has_goal and not ignore_goal
        criterion = criterion or ("maxprob" if has_goal and discount is None else "reward")
        if criterion == "maxprob" and not has_goal:
            cause = "--ignore-goal drops it" if ignore_goal else "the problem has none"
            raise Refusal(f"maxprob needs a goal, and {cause}. Use --criterion reward.")
        measure = forms.criterion_from_json(
            {"name": criterion, "discount": discount, "horizon": horizon}
        )
        model = reading.model if has_goal else reading.model.without_goal()
        with without(NUMBA_EXTRA), terminal.progress() as report:
            budget = mdp.Budget(
                tolerance, memory * 2**20, progress=lambda text: report(text, None, None)
            )
            policy = mdp.solve(model, measure, budget, whole=False, engine=engine)
            trial = _try_out(model, policy, simulate, seed, report) if simulate else None
    except mdp.PlanningError as error:
        raise Refusal(str(error)) from None
    if save:
        save.write_text(json.dumps(policy.to_json()), encoding="utf-8")

    warnings = list(reading.warnings)
    if criterion == "reward" and not model.has_rewards:
        warnings.insert(0, "the problem has no rewards, so every policy is worth 0")
    if policy.error > tolerance:
        warnings.insert(0, f"the value is known to within {policy.error:.1e} only")
    _warn(warnings)
    states = len(policy.values)
    lines = [
        wording.describe_value(policy),
        f"States: {states:,}. Actions: {len(model.actions):,}. Engine: {policy.engine}.",
    ]
    if show and not terminal.wants_json():
        lines += ["", *wording.describe_steps(model, policy, show)]
    if trial:
        lines += ["", trial["text"]]
    if save:
        lines.append(f"Saved the policy in {save}.")
    result = {
        "value": policy.value,
        "error": policy.error,
        "criterion": forms.criterion_to_json(measure),
        "engine": policy.engine,
        "states": states,
        "warnings": warnings,
        "simulation": trial,
    }
    terminal.show(result, "\n".join(lines))


def _warn(warnings: list[str]) -> None:
    for warning in warnings[:SHOWN_WARNINGS]:
        terminal.say(f"Warning: {warning}", aside=True)
    if len(warnings) > SHOWN_WARNINGS:
        terminal.say(f"--json lists all {len(warnings)} warnings.", aside=True)


def _try_out(
    model: Model, policy: Policy, count: int, seed: int, report: terminal.Report
) -> dict[str, Any]:
    runs = []
    for run in simulate(model, policy, count, Random(seed)):
        runs.append(run)
        report("Simulating", len(runs), count)
    mean, error = mean_and_error([run.score for run in runs])
    steps = sum(run.steps for run in runs) / count
    goals, cut = sum(run.reached_goal for run in runs), sum(run.cut_short for run in runs)
    text = f"Simulated runs: {count:,}. Mean {mean:.5g} (standard error {error:.2g})"
    text += f", in {steps:.1f} steps on average."
    text += f" {goals:,} reached the goal." * bool(goals)
    text += f" {cut:,} were stopped after {MAX_STEPS:,} steps." * bool(cut)
    return {
        "runs": count,
        "mean": mean,
        "error": error,
        "steps": steps,
        "goals": goals,
        "text": text,
    }
