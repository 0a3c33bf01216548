"""The experiments of sections 5.8 and 7.2, averaged over seeds."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from math import prod
from random import Random
from time import process_time
from typing import NamedTuple

import numpy as np

from ...learners.pagoda import colours
from ...learners.pagoda.bias import bias_value, expected_accuracy, uniformity
from ...learners.pagoda.goals import goal_value
from ...learners.pagoda.idstar import DecisionTree
from ...learners.pagoda.settings import DEFAULT, PRIORS, THESIS, Settings
from .trials import Step, life, new_agent, predictions
from .world import layout_of

OBSERVATIONS = 100
_EVERY = 5
_TESTS_AN_OUTCOME = 30
_SEEN = ("vision", "distance", "food-smell", "action")
# Section 7.2.1. Vision is two features here.
UNIFORMITIES = {
    "small-food": ((_SEEN, 1.0), ((*_SEEN, "nasty-smell"), 1.0)),
    "nasties": (((*_SEEN, "nasty-smell"), 0.8), ((*_SEEN, "nasty-smell", "Δu"), 0.9)),
}
COLOUR_BIASES = {
    "all six": list(colours.FEATURES),
    "texture": ["texture"],
    "location": ["location"],
    "location and shape": ["location", "shape"],
}

Measures = dict[str, list[float]]


class Figure(NamedTuple):
    title: str
    x_label: str
    x: list[float]
    curves: dict[str, list[float]]


def _figures(
    title: str, trials: Mapping[str, Callable[[int], Measures]], seeds: int, *measures: str
) -> Iterator[Figure]:
    runs = {name: [trial(seed) for seed in range(seeds)] for name, trial in trials.items()}
    for measure in measures:
        curves = {n: np.mean([run[measure] for run in r], axis=0).tolist() for n, r in runs.items()}
        x = list(map(float, range(_EVERY, OBSERVATIONS + 1, _EVERY)))
        yield Figure(f"{title}: {measure}", "observations", x, curves)


def _colour_trial(bias: list[str], seed: int) -> Measures:
    random, tree, measures = Random(seed), DecisionTree(bias), defaultdict(list)
    tests = [colours.example(random) for _ in range(40)]
    for _ in range(OBSERVATIONS // _EVERY):
        examples, began = [colours.example(random) for _ in range(_EVERY)], process_time()
        for example in examples:
            tree.learn(*example)
        measures["ms an observation"].append((process_time() - began) * 1000 / _EVERY)
        measures["right out of 40"].append(float(sum(tree.predict(x) == c for x, c in tests)))
    return measures


def section_5_8(seeds: int) -> Iterator[Figure]:
    """Figures 5.3 to 5.5."""
    trials = {name: partial(_colour_trial, bias) for name, bias in COLOUR_BIASES.items()}
    yield from _figures("5.8 ID*", trials, seeds, "right out of 40", "ms an observation")
    discounts = np.linspace(0.8, 0.999, 30).tolist()
    curves = {}
    for name, bias in COLOUR_BIASES.items():
        accuracy = expected_accuracy(uniformity(colours.joint(bias)), len(colours.COLOURS))
        size = prod(len(colours.FEATURES[feature]) for feature in bias)
        curves[name] = [float(-np.log(g) * bias_value(accuracy, 4, size, g)) for g in discounts]
    yield Figure("5.8 The value of each bias, times −ln γ", "γ", discounts, curves)


def _test_set(world: str) -> list[Step]:
    """The thesis guided its test sets by hand. This one takes up to 30 of each outcome."""
    by_outcome = defaultdict(list)
    for seed in range(-100, 0):
        for step in islice(life(layout_of(world), seed, guided=True), 50):
            by_outcome[step.utility].append(step)
    return [step for steps in by_outcome.values() for step in steps[:_TESTS_AN_OUTCOME]]


def _ralph_trial(world: str, settings: Settings, tests: list[Step], seed: int) -> Measures:
    agent, measures = new_agent(layout_of(world), settings), defaultdict(list)
    steps, utility = life(layout_of(world), seed, agent, guided=True), 0.0
    for _ in range(OBSERVATIONS // _EVERY):
        began = process_time()
        utility += sum(step.utility for step in islice(steps, _EVERY))
        measures["ms a tick"].append((process_time() - began) * 1000 / _EVERY)
        measures["utility so far"].append(utility)
        right = np.equal(predictions(agent, tests), [step.utility for step in tests])
        measures["accuracy"].append(float(right.mean()))
        measures["value of food-smell"].append(goal_value(agent.theory, "food-smell"))
    return measures


def section_7_2(seeds: int) -> Iterator[Figure]:
    """Figures 7.4 to 7.16, with the default agent beside the thesis's."""
    for world, uniformities in UNIFORMITIES.items():
        chosen, tests = replace(THESIS, uniformities=uniformities), _test_set(world)
        no_features = replace(THESIS, uniformities=(((), 1.0),))
        biases = {"PBE": chosen, "all features": THESIS, "no features": no_features}
        studies = [
            ("7.2.1 Biases", biases | {"default agent": DEFAULT}, ["accuracy"]),
            ("7.2.2 Priors", {p: replace(chosen, prior=p) for p in PRIORS}, ["accuracy"]),
        ]
        if world == "small-food":
            goals = {"Δu": chosen, "Δu and food-smell": replace(chosen, goals=("food-smell",))}
            studies.append(("7.2.3 Goals", goals, ["utility so far", "value of food-smell"]))
        for title, agents, measures in studies:
            trials = {n: partial(_ralph_trial, world, s, tests) for n, s in agents.items()}
            yield from _figures(f"{title}, {world}", trials, seeds, *measures, "ms a tick")


SECTIONS = {"5.8": section_5_8, "7.2": section_7_2}
