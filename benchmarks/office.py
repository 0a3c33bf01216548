"""The simulated office: regret against the baseline, faults, ablations, and cost at 200 people.

python benchmarks/office.py [regret] [faults] [ablation] [scale] [--seeds N] [--weeks N]
"""

import argparse
import os
import sys
from functools import cache
from statistics import fmean, stdev

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from paribus.simulator.office.routine import Setup
from paribus.simulator.office.run import run_office

FIGURES = {
    "regret": lambda r: r.regret,
    "baseline": lambda r: r.baseline_regret,
    "worst-off": lambda r: r.worst_off,
    "baseline's": lambda r: r.baseline_worst_off,
    "unbooked %": lambda r: 100 * r.unbooked / r.meetings,
    "med. rounds": lambda r: r.median_rounds,
    "mean rounds": lambda r: r.mean_rounds,
    "mean hours": lambda r: r.mean_hours_to_agree,
    "questions": lambda r: r.questions,
    "missed %": lambda r: 100 * r.questions_missed / max(r.questions, 1),
    "reminders": lambda r: r.reminders,
    "deadlines": lambda r: r.missed_deadlines,
    "double": lambda r: r.double_bookings,
    "parked": lambda r: r.parked,
    "cpu s": lambda r: r.cpu_seconds,
}


def show(name, values, file=sys.stdout):
    print(f"{name:26}" + "".join(f"{value:12.3f}" for value in values), file=file, flush=True)


@cache
def figures(setup):
    report = run_office(setup)
    values = [figure(report) for figure in FIGURES.values()]
    show(f"  {setup.seed} {setup.faults} {' '.join(setup.without)}", values, sys.stderr)
    return values


def against_baseline(seeds, weeks, faults):
    rows = [figures(Setup(seed, weeks=weeks, faults=faults)) for seed in range(seeds)]
    means = [fmean(column) for column in zip(*rows, strict=True)]
    show(f"{faults:.0%} faults, {seeds} seeds", means)
    print(
        f"regret / baseline: {means[0] / means[1]:.3f}; "
        f"worst-off better in {sum(row[2] < row[3] for row in rows)} of {seeds}"
    )


def ablation(seeds, weeks):
    """Each part's row is the change from having everything, on the same seeds."""
    whole = [figures(Setup(seed, weeks=weeks)) for seed in range(seeds)]
    show(f"everything, {seeds} seeds", map(fmean, zip(*whole, strict=True)))
    for part in ("preferences", "pagoda", "planner", "action-learning"):
        rows = [figures(Setup(seed, weeks=weeks, without=(part,))) for seed in range(seeds)]
        pairs = zip(rows, whole, strict=True)
        changes = [[off - on for off, on in zip(*pair, strict=True)] for pair in pairs]
        columns = list(zip(*changes, strict=True))
        show(f"without {part}", map(fmean, columns))
        if seeds > 1:
            show("  standard error", (stdev(column) / seeds**0.5 for column in columns))


def scale():
    """All that the services and the simulator do, divided by the meetings asked for."""
    run_office(Setup(people=4, weeks=1, history_weeks=4))  # so that neither pays for imports
    costs = []
    for people in (12, 200):
        report = run_office(Setup(people=people, weeks=1, history_weeks=4))
        costs.append(
            (1000 * report.cpu_seconds / report.meetings, report.packets / report.meetings)
        )
        print(f"{people} people: {costs[-1][0]:.0f} ms and {costs[-1][1]:.1f} packets a meeting")
    time, packets = (large / small for small, large in zip(*costs, strict=True))
    print(f"200 / 12: {time:.2f} in time, {packets:.2f} in packets")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["regret", "faults", "ablation", "scale"])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--weeks", type=int, default=13)
    options = parser.parse_args()
    parts = {
        "regret": lambda: against_baseline(options.seeds, options.weeks, 0.0),
        "faults": lambda: against_baseline(options.seeds, options.weeks, 0.1),
        "ablation": lambda: ablation(options.seeds, options.weeks),
        "scale": scale,
    }
    print(" " * 26 + "".join(f"{name:>12}" for name in FIGURES))
    for part in options.parts:
        parts[part]()


if __name__ == "__main__":
    main()
