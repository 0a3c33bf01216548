"""Probabilistic bias evaluation (chapter 5), and the search for a bias from data (9.2)."""

from collections.abc import Iterable, Sequence
from math import log, sqrt

import numpy as np

from .counts import Evidence, fingerprints
from .features import Floats, Ints


def expected_accuracy(uniformity: float, outcomes: int) -> float:
    """Equation 5.7: the accuracy of the best theory, given the bias's uniformity."""
    return (1 + sqrt(max(0.0, 1 - outcomes + outcomes * (outcomes - 1) * uniformity))) / outcomes


def bias_value(accuracy: float, outcomes: int, examples: float, discount: float = 0.8) -> float:
    """Equation 5.11: discounted accuracy, if learning takes `examples` (cd) observations."""
    guess = 1 / outcomes
    return -float(discount**examples * (accuracy - guess) + discount * guess) / log(discount)


def select_bias(uniformities: Iterable[tuple[Sequence[str], float]]) -> Sequence[str]:
    """Section 7.1.2: the best of the given feature sets, taking every feature for Boolean."""

    def value(candidate: tuple[Sequence[str], float]) -> float:
        features, uniformity = candidate
        return bias_value(expected_accuracy(uniformity, 2), 2, 2 ** len(features))

    return max(uniformities, key=value)[0]


def uniformity(joint: Floats) -> float:
    """Equation 5.4 for a table of probabilities, with a line for each value of the features."""
    return float((joint**2).sum() / (joint.sum(axis=1) ** 2).sum())


def estimate_uniformity(counts: Ints) -> float:
    """The share of pairs of distinct observations that, alike in features, are alike in outcome.

    Two imagined pairs agree as often as any two outcomes do, so that a bias under which no
    situation ever recurs earns no credit.
    """
    sizes = counts.sum(axis=1)
    by_chance = float(((counts.sum(axis=0) / sizes.sum()) ** 2).sum())
    return float(((counts * (counts - 1)).sum() + 2 * by_chance) / (sizes @ (sizes - 1) + 2))


def search_bias(evidence: Evidence, candidates: Sequence[int], outcomes: int) -> list[int]:
    """Climb through biases by adding or dropping one feature, with uniformities from the data.

    The agent expects to live about ten times as long as it has, which sets the discount. Only
    the situations that do occur count towards the dimension, so richer biases win as it ages.
    """
    discount = 1 - 1 / (10 * max(1, int(evidence.weights.sum())))
    occurring = max(2, len(np.unique(evidence.outcomes)))

    def value(bias: frozenset[int]) -> float:
        keys = fingerprints(evidence.rows[:, sorted(bias)])
        counts = evidence.tally(np.unique(keys, return_inverse=True)[1], outcomes)
        accuracy = expected_accuracy(estimate_uniformity(counts), occurring)
        return bias_value(accuracy, occurring, len(counts), discount)

    bias: frozenset[int] = frozenset()
    values = {bias: value(bias)}
    while True:
        for neighbour in (bias ^ {column} for column in candidates):
            if neighbour not in values:
                values[neighbour] = value(neighbour)
        best = max(values, key=values.__getitem__)
        if best == bias:
            return sorted(bias)
        bias = best
