"""Growing the conditions of an action as a decision tree (after Zanuttini 2011, 6.8).

Departure: the thesis solves a variance program for each of the n^k terms, and needs k in
advance. Here a condition is split when the likelihood gained pays for the larger model.
"""

from collections.abc import Mapping
from itertools import combinations
from math import log

import numpy as np

from .intervals import Distribution, Term, Transitions
from .mixtures import Evidence, Flags, Floats, Mixture, Sample, effect_price, fit_mixture

# Disjoint conditions that cover all states, each with its distribution of effects.
Cases = Mapping[Term, Distribution]

MIN_SPLIT = 8  # transitions
MAX_CONDITION = 10  # literals
PARITY_ROWS = 4_000  # the search for pairs looks at no more transitions than this


def fit_cases(
    transitions: Transitions, variables: int, prior: Cases | None = None, strength: float = 4
) -> dict[Term, Distribution]:
    """The conditions and effects that best explain the transitions.

    Each case of `prior` is worth `strength` transitions. Its conditions may be split further,
    and its effects are kept, with others added for what they cannot explain.
    """
    sample = Sample.of(transitions, variables)
    cases: dict[Term, Distribution] = {}
    for condition, effects in (prior or {Term(): {}}).items():
        seen = sample.under(condition)
        if not len(seen.counts):
            cases[condition] = effects or {Term(): 1.0}
            continue
        imagined = {e: strength * chance for e, chance in effects.items() if strength * chance > 0}
        for leaf, mixture in _grow(seen, condition, fit_mixture(seen, imagined), imagined).items():
            total = sum(mixture.effects.values())
            cases[leaf] = {effect: chance / total for effect, chance in mixture.effects.items()}
    return cases


def _grow(
    sample: Sample, condition: Term, whole: Mixture, prior: Distribution, patient: bool = True
) -> dict[Term, Mixture]:
    """One split that does not pay is followed further, in case the next one makes up for it."""
    if condition.size >= MAX_CONDITION or sample.counts.sum() < MIN_SPLIT:
        return {condition: whole}
    variable = _best_split(sample, whole, prior)
    if variable is None:
        return {condition: whole}

    def pays(leaves: dict[Term, Mixture]) -> bool:
        price = (len(leaves) - 1) * log(sample.variables)
        return sum(leaf.score for leaf in leaves.values()) - price > whole.score

    sides = [condition.setting(variable, value) for value in (False, True)]
    halves = {side: fit_mixture(sample.under(side), prior, list(whole.effects)) for side in sides}
    if not (patient or pays(halves)):
        return {condition: whole}
    leaves: dict[Term, Mixture] = {}
    for side, half in halves.items():
        leaves |= _grow(sample.under(side), side, half, prior, patient=pays(halves))
    return leaves if pays(leaves) else {condition: whole}


def _best_split(sample: Sample, whole: Mixture, prior: Distribution) -> int | None:
    """The variable on which the chances of the effects differ most, if more than by luck."""
    bits = sample.bits(sample.before).T
    free = np.flatnonzero(bits.any(axis=1) & ~bits.all(axis=1))
    if len(whole.effects) == 1 or not len(free):
        return None
    luck = len(whole.effects) / 2 + log(len(free))
    # A small side is cheap to describe, which lets a rarely met condition show early.
    sizes = bits[free] @ sample.counts
    smaller = np.minimum(sizes, sample.counts.sum() - sizes)
    gains = _gains(sample, whole, prior, bits[free]) - np.log1p(smaller) / 2
    if gains.max() > luck:
        return int(free[gains.argmax()])
    # Two variables may matter together while neither does alone.
    pairs = np.array(list(combinations(free, 2)), np.int64).reshape(-1, 2)
    if len(pairs):
        chosen = np.arange(len(sample.counts)) % (len(sample.counts) // PARITY_ROWS + 1) == 0
        bits = bits[:, chosen]
        gains = _gains(sample.where(chosen), whole, prior, bits[pairs[:, 0]] ^ bits[pairs[:, 1]])
        if gains.max() > luck + len(whole.effects) * effect_price(sample):
            return int(pairs[gains.argmax(), 0])
    return None


def _gains(sample: Sample, whole: Mixture, prior: Distribution, tests: Flags) -> Floats:
    """What fitting the chances on each side of each test adds to the log-likelihood."""
    evidence = Evidence(sample, list(whole.effects), prior)
    weights = np.vstack([evidence.weights(), evidence.weights(tests), evidence.weights(~tests)])
    _, scores = evidence.maximise(weights, np.array([list(whole.effects.values())]), 10)
    return np.asarray(scores[1:].reshape(2, -1).sum(axis=0) - scores[0])
