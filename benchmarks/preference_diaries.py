"""Predicting the times of real meetings, beside four baselines that get the same attributes.

    PARIBUS_DATA=... python benchmarks/preference_diaries.py

Each meeting is ranked among the free half-hours of its week, by the code of `paribus backtest`.
The baselines are refitted whenever Paribus is, on the same meetings with the same tags. Their
settings are chosen on each calendar's earlier years, and all figures are for its later ones.
"""

import csv
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from preference_baselines import boosted, cell, counts, grid, logit, mean_and_error

from paribus.daemon.messages.calendars import Occurrence
from paribus.learners.scheduling.intervals import lasting
from paribus.learners.scheduling.taste.backtest import rank_of_chosen, replay
from paribus.learners.scheduling.taste.history import Diary, lessons
from paribus.learners.scheduling.taste.model import Taste

WEEKDAYS = dict.fromkeys(range(5), ((8 * 60, 20 * 60),))
ALL_WEEK = dict.fromkeys(range(7), ((8 * 60, 23 * 60),))
# The hours, and the first of the later years: about half of the meetings are in them.
CALENDARS = {
    "diary_a": (WEEKDAYS, 2014),
    "diary_b": (WEEKDAYS, 2018),
    "finos": (WEEKDAYS, 2022),
    "galaxy": (WEEKDAYS, 2023),
    "nesa_sample": (ALL_WEEK, 2014),
}
BASELINES = {
    "Counts": (counts, grid(smoothing=[1.0, 4.0, 16.0])),
    "Logit": (logit, grid(main=[0.1, 0.5], pair=[0.005, 0.02, 0.08])),
    "LightGBM": (
        boosted,
        grid(num_leaves=[4, 12], num_iterations=[40, 120], min_data_in_leaf=[20, 200]),
    ),
}
TUNING_FITS = 4  # each judged on the earlier years' meetings until the next


class Round(NamedTuple):
    """A full fit, and the trials until the next."""

    layout: object
    choices: list
    trials: list


def read_events(name):
    """Starts are rounded down to the half-hour. A meeting with no end lasts 30 minutes."""
    with Path(os.environ["PARIBUS_DATA"], "diaries", f"{name}.csv").open() as file:
        for number, row in enumerate(csv.DictReader(file)):
            start = datetime.fromisoformat(row["start"]).replace(tzinfo=UTC, second=0)
            start = start.replace(minute=start.minute // 30 * 30)
            span = lasting(start, float(row["minutes"] or 0) or 30)
            yield Occurrence(f"{name}-{number}", name, *span, f"{row['kind']} who{row['who']}")


def play(events, hours):
    taste, rounds = Taste(UTC, hours), []
    found = lessons(events, UTC, hours, len(events))
    for trial in replay(taste, found, Diary(events, UTC, hours)):
        layout, choices = taste.learner.belief.layout, taste.learner.choices
        if len(choices) >= 20:
            if not rounds or rounds[-1].layout is not layout:
                rounds.append(Round(layout, list(choices), []))
            rounds[-1].trials.append(trial)
    return rounds


def only(rounds, wanted):
    rounds = [r._replace(trials=[t for t in r.trials if wanted(t.lesson.event)]) for r in rounds]
    return [one for one in rounds if one.trials]


def reciprocal_ranks(rounds, fit, settings):
    found = []
    for layout, choices, trials in rounds:
        score = fit(layout, choices, **settings)
        found += (
            1 / rank_of_chosen(t.choice, score(t.choice.options, t.choice.context)) for t in trials
        )
    return np.array(found)


def measure(name):
    hours, year = CALENDARS[name]
    rounds = play(list(read_events(name)), hours)
    earlier = only(rounds, lambda event: event.start.year < year)
    stride = max(1, len(earlier) // TUNING_FITS)
    earlier = [
        earlier[i]._replace(trials=[t for one in earlier[i : i + stride] for t in one.trials])
        for i in range(len(earlier) - stride, -1, -stride)
    ]
    later = only(rounds, lambda event: event.start.year >= year)
    trials = [trial for one in later for trial in one.trials]
    results = {m: 1 / np.array([t.ranks[m] for t in trials]) for m in ("Paribus", "Earliest free")}
    for method, (fit, settings) in BASELINES.items():
        best = max(settings, key=lambda one: reciprocal_ranks(earlier, fit, one).mean())
        results[method] = reciprocal_ranks(later, fit, best)
    return results


def report(name, results):
    ours = results["Paribus"]
    best = max((m for m in results if m != "Paribus"), key=lambda m: results[m].mean())
    lead, error = mean_and_error(ours - results[best])
    print(f"{name}: mean reciprocal rank over {len(ours)} meetings")
    for method, values in results.items():
        print(f"  {method:14} {cell(values)}   first {np.mean(values == 1):.1%}")
    print(f"  lead over {best}: {lead:+.3f} ± {error:.3f} ({lead / results[best].mean():+.1%})")


if __name__ == "__main__":
    measured = {}
    for name in CALENDARS:
        measured[name] = measure(name)
        report(name, measured[name])
    a, b = measured["diary_a"], measured["diary_b"]
    report("both diaries", {method: np.concatenate([a[method], b[method]]) for method in a})
