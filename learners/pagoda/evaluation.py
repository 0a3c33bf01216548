"""Bayesian evaluation of theories, under the four priors of section 6.2. All in natural logs."""

from collections import Counter
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np

from .counts import Evidence
from .features import Feature, Floats, Ints
from .settings import Settings
from .structure import Structure
from .theory import Theory

ACTION = "action"
# Well below 1, because rules that nearly always hold are commoner than coin tosses.
CONCENTRATION = 0.03
FAMILIAR = 10  # sightings of an outcome


def log_prior(theory: Theory, prior: str, free_actions: bool = False) -> float:
    """Section 6.2. With `free_actions`, as in 7.2.2, testing the action costs nothing."""
    if prior == "uniform":
        return 0.0
    if prior == "rules":
        return -log(2) * len(theory.counts)
    free = theory.language.columns.get(ACTION) if free_actions else None
    if prior == "features":
        return -log(2) * (1 + sum(len(tested - {free}) for tested in theory.structure.tested))
    terms = _terms(theory, free)
    return sum(count * log(count / terms.total()) for count in terms.values())


def _terms(theory: Theory, free: int | None) -> Counter[object]:
    """The words of a theory as section 6.2.4 counts them: all numbers are one word."""
    terms: Counter[object] = Counter()

    def literal(feature: Feature, bits: int) -> None:
        terms.update(
            [feature.name, "<variable>", "<number>" if feature.ordered else (feature.name, bits)]
        )

    for rule, context in enumerate(theory.structure.contexts):
        for column in theory.structure.tested[rule] - {free}:
            literal(theory.language.features[column], theory.language.allowed(context, column))
        for outcome in np.flatnonzero(theory.counts[rule]).tolist():
            literal(theory.goal, 1 << outcome)
    return terms


@lru_cache(maxsize=64)
def _log_rising(start: float, size: int) -> Floats:
    return np.concatenate([[0.0], np.cumsum(np.log(start + np.arange(size)))])


class Marginal:
    """The log probability of counts, averaged over all distributions that a rule might have.

    This is the second-order probability that section 9.3 asks for. Unlike the likelihood at the
    observed frequencies, it does not grow when a rule merely fits noise.
    """

    def __init__(self, outcomes: int, total: int) -> None:
        size = 1 << max(10, total.bit_length())
        self._each = _log_rising(CONCENTRATION, size)
        self._all = _log_rising(CONCENTRATION * max(outcomes, 1), size)

    def __call__(self, counts: Ints) -> Floats:
        result: Floats = self._each[counts].sum(axis=-1) - self._all[counts.sum(axis=-1)]
        return result


def rule_cost(evidence: Evidence, settings: Settings) -> float:
    """What a rule must gain beyond its prior.

    A bold learner waives caution while most outcomes have hardly been seen. The one time that
    munching paid is all there is to learn from, and to miss it costs more than to be wrong (9.3).
    """
    if not settings.bold:
        return settings.caution
    counts = np.bincount(evidence.outcomes, evidence.weights)
    familiarity = np.minimum(1, counts[counts > 0] / FAMILIAR) ** 2
    return settings.caution * float(familiarity.mean()) ** 4


class Scored(NamedTuple):
    """A theory and its log posterior, up to a constant."""

    theory: Theory
    score: float

    @property
    def rank(self) -> tuple[float, int, int, int]:
        """Lower is better. Ties go to fewer rules, then to fewer conditions (6.2.1).

        Tests of the action do not count. After that, the usual case makes the better default.
        """
        free = {self.theory.language.columns.get(ACTION)}
        tested = [columns - free for columns in self.theory.structure.tested]
        return (
            -round(self.score, 7),
            len(tested),
            sum(map(len, tested)),
            -int(self.theory.counts[0].sum()),
        )


def evaluate(structure: Structure, goal: Feature, evidence: Evidence, settings: Settings) -> Scored:
    """Equation 6.3. With smoothing, each rule also pays for having fitted its distribution."""
    theory, score = Theory.fit(structure, goal, evidence, settings.smoothing)
    score += log_prior(theory, settings.prior, settings.free_actions)
    score -= rule_cost(evidence, settings) * len(theory.counts)
    if settings.smoothing:
        counts = theory.counts
        marginal = Marginal(int(counts.any(axis=0).sum()), int(evidence.weights.sum()))
        fitted = counts[counts > 0] @ np.log(theory.distributions()[counts > 0])
        score += float(marginal(counts).sum() - fitted)
    return Scored(theory, score)
