"""Grow a theory afresh from the counts: the jump away from local maxima that 6.2.5 calls for.

The evidence is split by one test at a time, and splits that do not pay for themselves are
undone. The smaller side of each split becomes an exception, so the rules are nested or disjoint,
and the theory is uniquely predictive.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import log
from typing import NamedTuple

import numpy as np

from .counts import Evidence
from .evaluation import ACTION, Marginal
from .features import Context, Feature, Ints, Language
from .structure import MOST_RULES

SLACK = 3  # splits in a row that may fail to pay, in case a later one pays for them all
DEEPEST = 24
LUCK, LONE = 1.5, 3.0
FEW_LEVELS = 12  # up to which an ordered feature's single values are tested too


class Grown(NamedTuple):
    contexts: list[Context]
    shares: dict[int, float]  # how much of the goal's uncertainty each feature removed
    steps: int


@dataclass
class _Split:
    column: int
    bits: int  # the exception's values
    other_bits: int
    gain: float
    cost: float
    exception: _Split | None
    rest: _Split | None


def grow(language: Language, evidence: Evidence, costs: Mapping[int, float]) -> Grown:
    """Contexts for the evidence. `costs` prices a test of each feature that may be used."""
    grower = _Grower(language, evidence, costs)
    tree = grower.split(np.arange(len(evidence.rows)), SLACK, DEEPEST) if grower.tests else None
    surcharge = 0.0
    while True:
        tree, _ = _pruned(tree, surcharge)
        rules = list(_exceptions(language, tree, language.anything))
        if len(rules) < MOST_RULES:
            break
        surcharge += 0.25 + surcharge / 4
    shares: dict[int, float] = {}
    for _, split in rules:
        shares[split.column] = shares.get(split.column, 0) + max(split.gain, 0) / grower.uncertainty
    return Grown([context for context, _ in rules], shares, grower.steps)


def _tests(feature: Feature, seen: list[int]) -> list[int]:
    known = [code for code in seen if code != feature.unknown]
    tests = list(map(feature.bits, feature.groups.values()))
    if feature.ordered:
        tests += [feature.span(code, feature.unknown - 1) for code in known[1:]]
    if not feature.ordered or len(known) <= FEW_LEVELS:
        tests += [1 << code for code in (known[1:-1] if feature.ordered else known)]
    return tests + [1 << feature.unknown] * (len(known) < len(seen)) if len(seen) > 1 else []


def _luck(feature: Feature, bits: int, choices: int) -> float:
    """A handicap for tests that may well fit by chance: one of many, or a lone level of a range.

    As in section 7.2.2, the action is the first suspect.
    """
    lone = feature.ordered and bits.bit_count() == 1 and bits < 1 << feature.unknown - 1
    return 0.0 if feature.name == ACTION else LUCK * log(choices) + LONE * lone


class _Grower:
    def __init__(self, language: Language, evidence: Evidence, costs: Mapping[int, float]) -> None:
        self.language, self.evidence, self.steps = language, evidence, 0
        present, outcomes = np.unique(evidence.outcomes, return_inverse=True)
        self.outcomes = len(present)
        self.marginal = Marginal(self.outcomes, int(evidence.weights.sum()))
        totals = np.bincount(outcomes, evidence.weights).astype(np.int64)
        self.uncertainty = max(1e-9, -float(self.marginal(totals)))
        # Only the values that occur get a line in the histograms.
        self.tests: list[tuple[int, int]] = []
        lines: list[tuple[int, int]] = []
        places = []
        for column in costs:
            feature = language.features[column]
            occurs = np.bincount(evidence.rows[:, column], minlength=feature.unknown + 1) > 0
            seen = np.flatnonzero(occurs).tolist()
            if tests := _tests(feature, seen):
                self.tests += [(column, bits) for bits in tests]
                places.append((np.cumsum(occurs) - 1 + len(lines))[evidence.rows[:, column]])
                lines += [(column, code) for code in seen]
        if not self.tests:
            return
        self.places = np.stack(places, axis=1) * self.outcomes + outcomes[:, None]
        tested = language.matrix([bits << language.starts[column] for column, bits in self.tests])
        self.passing = tested[:, [language.starts[c] + code for c, code in lines]].astype(float)
        self.costs = np.array([costs[column] for column, _ in self.tests])
        choices = Counter(column for column, _ in self.tests)
        self.luck = np.array(
            [_luck(language.features[c], bits, choices[c]) for c, bits in self.tests]
        )
        passed, total = self._histogram(np.arange(len(outcomes)))
        self.breadth = passed.sum(axis=1) / total.sum()

    def _histogram(self, rows: Ints) -> tuple[Ints, Ints]:
        """The outcomes of the rows that pass each test, and of all the rows."""
        features = self.places.shape[1]
        weights = np.repeat(self.evidence.weights[rows], features)
        size = self.passing.shape[1] * self.outcomes
        counts = np.bincount(self.places[rows].ravel(), weights, size).reshape(-1, self.outcomes)
        total = counts.sum(axis=0) / features
        return (self.passing @ counts).astype(np.int64), total.astype(np.int64)

    def split(self, rows: Ints, slack: int, depth: int) -> _Split | None:
        outcomes = self.evidence.outcomes[rows]
        if not depth or (outcomes == outcomes[0]).all():
            return None
        self.steps += 1
        passed, total = self._histogram(rows)
        sizes, size = passed.sum(axis=1), total.sum()
        gains = self.marginal(passed) + self.marginal(total - passed) - self.marginal(total)
        # Among tests that do equally well here, the narrowest exception claims the least.
        claimed = np.where(2 * sizes <= size, self.breadth, 1 - self.breadth)
        merit = np.where(
            (sizes > 0) & (sizes < size), gains - self.costs - self.luck - claimed / 2, -np.inf
        )
        best = int(merit.argmax())
        slack = SLACK if gains[best] > self.costs[best] else slack - 1
        if slack < 0 or merit[best] == -np.inf:
            return None
        column, bits = self.tests[best]
        codes, unknown = self.evidence.rows[rows, column], self.language.unknown[column]
        possible = self.language.features[column].span(0, unknown - int(codes.max() < unknown))
        if 2 * sizes[best] > size:
            bits = possible & ~bits
        allowed = self.language.matrix([bits])[0].astype(bool)
        inside = allowed[codes]
        exception = self.split(rows[inside], slack, depth - 1)
        rest = self.split(rows[~inside], slack, depth - 1)
        gain, cost = float(gains[best]), float(self.costs[best])
        return _Split(column, bits, possible & ~bits, gain, cost, exception, rest)


def _pruned(split: _Split | None, surcharge: float) -> tuple[_Split | None, float]:
    if split is None:
        return None, 0.0
    split.exception, one = _pruned(split.exception, surcharge)
    split.rest, other = _pruned(split.rest, surcharge)
    profit = split.gain - split.cost - surcharge + one + other
    return (split, profit) if profit > 0 else (None, 0.0)


def _exceptions(
    language: Language, split: _Split | None, context: Context
) -> Iterator[tuple[Context, _Split]]:
    if split is not None:
        exception = language.narrowed(context, split.column, split.bits)
        yield exception, split
        yield from _exceptions(language, split.exception, exception)
        rest = language.narrowed(context, split.column, split.other_bits)
        yield from _exceptions(language, split.rest, rest)
