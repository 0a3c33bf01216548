"""A Gaussian belief about a utility's weights, and what one more choice does to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np

from .choices import Choice, log_softmax
from .layout import Layout
from .tables import Codes, Context, Floats, Scope, Utility


@dataclass(frozen=True, eq=False)
class Belief:
    layout: Layout
    mean: Floats
    covariance: Floats
    needed: Mapping[Scope, float] = field(default_factory=dict)  # each table's probability
    variances: Mapping[Scope, float] = field(default_factory=dict)  # each table's, a priori

    @cached_property
    def utility(self) -> Utility:
        return self.layout.utility(self.mean)

    def scores(self, options: Codes, context: Context) -> tuple[Floats, Floats]:
        """The mean and covariance of the options' scores."""
        design = self.layout.design(options, context)
        mean = design @ self.mean + self.layout.expected(options)
        return mean, design @ self.covariance @ design.T

    def row(
        self, attribute: str, parent: str | None = None, given: int = 0
    ) -> tuple[Floats, Floats]:
        """The mean and covariance of an attribute's values, on average or for a parent's value."""
        variable = self.layout.variables[attribute]
        design = np.zeros((len(variable.values), len(self.mean)))
        for scope, place, bases, _ in self.layout.blocks:
            if {*scope} == {attribute, parent} or scope == (attribute,):
                factors = [
                    b if v == attribute else b[[given]] for v, b in zip(scope, bases, strict=True)
                ]
                design[:, place] = reduce(np.kron, factors)
        return design @ self.mean + (variable.expected or 0), design @ self.covariance @ design.T

    def sample(self, design: Floats, count: int, random: np.random.Generator) -> Floats:
        """Plausible departures from the mean of each row's score, as columns, in opposite pairs."""
        # Most weights belong to other contexts, and the cost is cubic in their number.
        (used,) = design.any(axis=0).nonzero()
        covariance = self.covariance[np.ix_(used, used)]
        covariance[np.diag_indices_from(covariance)] += 1e-5
        weights = np.linalg.cholesky(covariance) @ random.standard_normal((len(used), count // 2))
        half = design[:, used] @ weights
        return np.hstack([half, -half])

    def loosened(self, variance: float) -> Belief:
        """Less sure of each attribute's own table."""
        extra = np.zeros(len(self.mean))
        for block in self.layout.blocks:
            extra[block.weights] = variance * (len(block.scope) == 1)
        return replace(self, covariance=self.covariance + np.diag(extra))

    def after(self, choice: Choice) -> tuple[Belief, float]:
        """The belief after one choice, and how much more surprising it was than expected.

        A Laplace step in the space of the options' scores, taken as far as the choice is
        likely to have been meant.
        """
        design = choice.sign * self.layout.design(choice.options, choice.context)
        before = design @ self.mean + choice.sign * self.layout.expected(choice.options)
        reach = self.covariance @ design.T
        spread = design @ reach
        pull, curvature = _settle(before, spread, choice.target, choice.weight)
        damping = np.eye(len(before)) + curvature @ spread

        # Uncertainty flattens a softmax (MacKay's approximation for the logistic function).
        unsure = np.trace(spread) / len(before) - spread.mean()
        chances = np.exp(log_softmax(before / np.sqrt(1 + np.pi * max(unsure, 0) / 4)))
        slip = choice.lapse / len(before)
        chances = (1 - choice.lapse) * chances + slip
        log_chance = np.log(chances) @ choice.target
        meant = 1 - slip / np.exp(log_chance)

        gain = meant * np.linalg.solve(damping, curvature)
        gain -= meant * (1 - meant) * np.outer(pull, pull)
        covariance = reach @ ((gain + gain.T) / -2) @ reach.T
        covariance += self.covariance
        belief = replace(self, mean=self.mean + meant * reach @ pull, covariance=covariance)
        return belief, float(chances @ np.log(chances) - log_chance)


def _settle(before: Floats, spread: Floats, target: Floats, weight: float) -> tuple[Floats, Floats]:
    """Newton's method for the most probable scores, `before + spread @ pull`."""

    def merit(pull: Floats) -> float:
        shift = spread @ pull
        return float(weight * log_softmax(before + shift) @ target - pull @ shift / 2)

    pull: Floats = np.zeros(len(before))
    best = merit(pull)
    for _ in range(12):
        chances = np.exp(log_softmax(before + spread @ pull))
        curvature = weight * (np.diag(chances) - np.outer(chances, chances))
        slope = weight * (target - chances) - pull
        step = np.linalg.solve(np.eye(len(before)) + curvature @ spread, slope)
        if slope @ spread @ step < 1e-4:
            break
        while (value := merit(pull + step)) < best - 1e-9:
            step /= 2
        pull, best = pull + step, value
    return pull, curvature
