"""The few effects that best explain transitions made under one condition.

Likelihood alone does not choose among distributions (Zanuttini 2011, 6.5.1), and 6.7 needs
samples under every term. So this adds a bias: each effect and each literal has a price.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .intervals import Distribution, LearningError, Term, Transitions, change, check_states

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

LITERAL_PRICE = 0.7  # in nats, like every score here
MAX_PROPOSALS = 4  # rounds of looking for a better effect
MAX_EFFECTS = 256  # beyond this the action has no compact form, and none is looked for
TRIED_DROPS = 16  # in each round of pruning
MAX_POLISH = 30  # rounds of ten steps, for the chances to settle
TINY = 1e-12


@dataclass(frozen=True)
class Sample:
    """Distinct transitions, with how often each was seen."""

    variables: int
    before: NDArray[np.int64]
    after: NDArray[np.int64]
    counts: Floats

    @classmethod
    def of(cls, transitions: Transitions, variables: int) -> Sample:
        check_states(variables, (state for pair in transitions for state in pair))
        rows = sorted(transitions)
        pairs = np.array(rows, np.int64).reshape(-1, 2)
        counts = np.array([transitions[row] for row in rows], np.float64)
        return cls(variables, pairs[:, 0], pairs[:, 1], counts)

    def where(self, chosen: Flags) -> Sample:
        return Sample(self.variables, self.before[chosen], self.after[chosen], self.counts[chosen])

    def under(self, condition: Term) -> Sample:
        return self.where((self.before | condition.true) & ~condition.false == self.before)

    def bits(self, states: NDArray[np.int64]) -> Flags:
        """A row for each state and a column for each variable."""
        return np.asarray(states[:, None] >> np.arange(self.variables) & 1, np.bool_)

    def explained(self, effects: Sequence[Term]) -> Flags:
        """A row for each transition and a column for each effect."""
        true, false = np.array(effects, np.int64).reshape(-1, 2).T
        return np.asarray((self.before[:, None] | true) & ~false == self.after[:, None])


class Mixture(NamedTuple):
    effects: dict[Term, float]
    score: float  # the log-likelihood, less the prices


class Evidence:
    """Transitions grouped by the effects that explain them, and a prior's imagined ones."""

    def __init__(self, sample: Sample, effects: Sequence[Term], prior: Distribution) -> None:
        explained = sample.explained(effects)
        packed = np.packbits(explained, axis=1)
        keys = packed.view(f"V{packed.shape[1]}").ravel()
        _, first, self._group = np.unique(keys, return_index=True, return_inverse=True)
        self._counts = sample.counts
        self._prior = np.array(list(prior.values()))
        imagined = np.eye(len(effects))[[effects.index(effect) for effect in prior]]
        self.explained: Floats = np.vstack([explained[first], imagined])
        # What the imagined transitions score at best, so that a prior alone scores nothing.
        self._offset = float(self._prior @ np.log(self._prior / sum(prior.values())))

    def weights(self, chosen: Flags | None = None) -> Floats:
        """The weight of each group: in all, or among the transitions of each row of `chosen`."""
        parts = [self._counts] if chosen is None else chosen * self._counts
        totals = np.array([np.bincount(self._group, part) for part in parts])
        return np.hstack([totals, np.tile(self._prior, (len(totals), 1))])

    def maximise(self, weights: Floats, start: Floats, steps: int) -> tuple[Floats, Floats]:
        """Expectation-maximisation, on a problem in each row: the chances and their scores."""
        chances = start
        # A transition that every effect explains says nothing, and would only slow the steps.
        telling = weights * np.where((start > 0) @ (1 - self.explained.T) > 0, 1, 1e-4)
        for _ in range(steps):
            chances = chances * (telling / (chances @ self.explained.T + TINY) @ self.explained)
            chances /= chances.sum(axis=1, keepdims=True) + TINY
        likelihoods = np.log(chances @ self.explained.T + TINY)
        return chances, (weights * likelihoods).sum(axis=1) - self._offset


def effect_price(sample: Sample) -> float:
    return 1 + log(1 + sample.counts.sum()) / 2


def fit_mixture(sample: Sample, prior: Distribution, guesses: Sequence[Term] = ()) -> Mixture:
    """A distribution that explains every transition.

    `prior` counts imagined transitions for each effect, and those effects are always kept.
    """
    effects = list(dict.fromkeys([*prior, *guesses]))
    left = sample.where(sample.explained(effects).sum(axis=1) == 0)
    while len(left.counts):
        effect = change(int(left.before[0]), int(left.after[0]))
        effects.append(_climb(left, left.counts, effect))
        left = left.where(~left.explained(effects[-1:])[:, 0])
        if len(effects) > MAX_EFFECTS:
            raise LearningError(f"more than {MAX_EFFECTS} effects are needed under one condition")
    best = _pruned(sample, effects or [Term()], prior)
    for _ in range(MAX_PROPOSALS):
        effects = list(best.effects)
        # The likelihood grows fastest along an effect that explains unlikely transitions.
        surprise = sample.counts / (sample.explained(effects) @ list(best.effects.values()))
        proposals = [_climb(sample, surprise, effect) for effect in effects]
        proposals = [effect for effect in dict.fromkeys(proposals) if effect not in effects]
        if not proposals:
            break
        other = _pruned(sample, effects + proposals, prior)
        if other.score <= best.score + 0.01:
            break
        best = other
    return best


def _climb(sample: Sample, weights: Floats, effect: Term) -> Term:
    """Change one literal at a time while the effect explains more weight, or as much with less."""
    while True:
        wrong = ((sample.before | effect.true) & ~effect.false) ^ sample.after
        near = wrong & wrong - 1 == 0
        # Whether a transition is explained on all variables but that of the column.
        others = (sample.bits(wrong[near]) | (wrong[near] == 0)[:, None]) * weights[near, None]
        after = sample.bits(sample.after[near])
        kept = ~sample.bits((sample.before ^ sample.after)[near])
        totals = np.array([(others * right).sum(axis=0) for right in (kept, ~after, after)])
        written = sample.bits(np.array([effect.true | effect.false]))[0]
        totals += 1e-6 * (written - np.array([[0], [1], [1]]))
        choice, variable = np.unravel_index(totals.argmax(), totals.shape)
        if totals[choice, variable] <= weights[wrong == 0].sum() + 5e-7:
            return effect
        effect = effect.setting(int(variable), (None, False, True)[choice])


def _pruned(sample: Sample, effects: list[Term], prior: Distribution) -> Mixture:
    """Fit the chances, dropping effects while some are not worth their price."""
    evidence = Evidence(sample, effects, prior)
    weights = evidence.weights()
    prices = effect_price(sample) + LITERAL_PRICE * np.array(
        [0 if effect in prior else effect.size for effect in effects]
    )
    kept = np.ones(len(effects), np.bool_)
    chances = np.full(len(effects), 1 / len(effects))
    while True:
        explanations = evidence.explained * kept
        spare = np.flatnonzero(kept & ~explanations[explanations.sum(axis=1) == 1].any(axis=0))
        rarest = np.eye(len(effects), dtype=np.bool_)[spare[chances[spare].argsort()][:TRIED_DROPS]]
        # The first choice keeps them all. The others leave out one of the rarest, or several.
        dropped = np.vstack([np.zeros_like(kept), rarest, rarest.cumsum(axis=0)[3::4] > 0])
        choices = kept & ~dropped
        choices = choices[(choices @ evidence.explained.T).all(axis=1)]
        fitted, scores = evidence.maximise(weights, choices * (chances + 0.01 / kept.sum()), 15)
        scores -= choices @ prices
        best = int(scores.argmax())
        if best == 0:
            break
        kept, chances = choices[best], fitted[best]
    for _ in range(MAX_POLISH):
        before = fitted[:1]
        fitted, scores = evidence.maximise(weights, before, 10)
        if np.abs(fitted - before).max() < 1e-4:
            break
    found = {effect: float(p) for effect, p, k in zip(effects, fitted[0], kept, strict=True) if k}
    return Mixture(found, float(scores[0] - kept @ prices))
