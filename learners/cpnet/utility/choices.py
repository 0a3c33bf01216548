"""Evidence, and how probable it is: a conditional logit in which some choices are slips."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from .layout import Layout
from .tables import Codes, Context, Floats

_DRAWS = 12
_ABSENT = -1e4  # the score of the padding that makes a batch rectangular


@dataclass(frozen=True, eq=False)
class Choice:
    """One of several options was taken. If `chosen` is None, they were all as good."""

    options: Codes
    chosen: int | None
    context: Context = field(default_factory=dict)
    at: float = 0.0  # any number that orders the choices in time
    weight: float = 1.0
    lapse: float = 0.1  # the chance that it was made at random
    worst: bool = False  # the option was turned down, not taken

    @property
    def sign(self) -> int:
        return -1 if self.worst else 1

    @property
    def target(self) -> Floats:
        """The share of the choice that went to each option."""
        size = len(self.options)
        if self.chosen is None:
            return np.full(size, 1 / size)
        return np.eye(1, size, self.chosen).ravel()


def log_softmax(scores: Floats) -> Floats:
    scores = scores - scores.max(axis=-1, keepdims=True)
    return np.asarray(scores - np.log(np.exp(scores).sum(axis=-1, keepdims=True)))


class _Batch:
    """Choices among similar numbers of options, as arrays of [choice, option, feature]."""

    def __init__(
        self, layout: Layout, choices: Sequence[Choice], contexts: Floats, weights: Floats
    ) -> None:
        sizes = np.array([len(choice.options) for choice in choices])
        options = np.zeros((len(choices), sizes.max(), len(layout.attributes)), np.intp)
        self.targets = np.zeros(options.shape[:2], np.float32)
        for row, choice in enumerate(choices):
            options[row, : sizes[row]] = choice.options
            self.targets[row, : sizes[row]] = choice.target
        signs = np.array([[choice.sign] for choice in choices])
        present = np.arange(sizes.max()) < sizes[:, None]
        self.features = layout.features(options)
        self.offsets = np.where(present, signs * layout.expected(options), _ABSENT).astype("f4")
        self.contexts = (signs * contexts).astype(np.float32)
        self.weights = weights
        lapses = np.array([choice.lapse for choice in choices])
        self.log_meant, self.log_slip = np.log1p(-lapses), np.log(lapses / sizes)

    def explain(self, grids: Floats) -> tuple[float, Floats, Floats]:
        """The mean log-likelihood over some worlds, each option's probability as [choice, world,
        option], and how much each choice counts in each world, as far as it was meant there.
        """
        weights = np.tensordot(self.contexts, grids, 1)
        scores = weights @ self.features.transpose(0, 2, 1)
        log_chances = log_softmax(scores + self.offsets[:, None])
        meant = self.log_meant[:, None] + (log_chances @ self.targets[:, :, None])[:, :, 0]
        either = np.logaddexp(meant, self.log_slip[:, None])
        # The floors keep denormal numbers, which are very slow, out of the products.
        chances = np.exp(np.maximum(log_chances, -25))
        credit = self.weights[:, None] * np.exp(np.maximum(meant - either, -20)) / meant.shape[1]
        return float(self.weights @ either.mean(axis=1)), chances, credit.astype(np.float32)

    def design(self, features: Floats, places: tuple[Codes, Codes]) -> Floats:
        """[choice, row, feature] as [choice, row, weight], given each weight's place."""
        contexts = self.contexts.take(places[0], axis=1)[:, None, :]
        return np.asarray(features.take(places[1], axis=2) * contexts)


def _thinned(features: Floats, chances: Floats) -> tuple[Floats, Floats]:
    """Of many options, a systematic sample and its weights: enough for a curvature."""
    count, size = chances.shape
    if size < 2 * _DRAWS or count < _DRAWS:
        return features, chances
    odds = np.sqrt(chances, dtype=np.float64)  # so that unlikely options are not overlooked
    odds /= odds.sum(axis=1, keepdims=True)
    offsets = (np.arange(1, count + 1) * 0.618034 % 1)[:, None]
    points = np.arange(count)[:, None] + (np.arange(_DRAWS) + offsets) / _DRAWS
    rows = np.minimum(odds.cumsum().searchsorted(points), count * size - 1)
    shares = (chances / odds / _DRAWS).astype(np.float32)
    return features.reshape(count * size, -1).take(rows, axis=0), shares.take(rows)


class Likelihood:
    """Weight j multiplies column `context_of[j]` of `contexts` by feature `feature_of[j]`."""

    def __init__(
        self,
        layout: Layout,
        choices: Sequence[Choice],
        weights: Floats,
        contexts: Floats,
        context_of: Codes,
        feature_of: Codes,
    ) -> None:
        self._places = context_of, feature_of
        self._shape = (contexts.shape[1], layout.feature_width)
        self._batches = []
        sizes = [len(choice.options) for choice in choices]
        by_size = sorted(range(len(choices)), key=sizes.__getitem__)
        for _, alike in groupby(by_size, lambda i: sizes[i].bit_length()):
            rows = list(alike)
            for start in range(0, len(rows), 64):  # small enough to stay in the processor's cache
                part = rows[start : start + 64]
                batch = _Batch(layout, [choices[i] for i in part], contexts[part], weights[part])
                self._batches.append(batch)

    def _grids(self, weights: Floats) -> Floats:
        worlds = np.atleast_2d(weights)
        grids = np.zeros((self._shape[0], len(worlds), self._shape[1]), np.float32)
        grids[self._places[0], :, self._places[1]] = worlds.T
        return grids

    def slope(self, weights: Floats) -> tuple[float, Floats]:
        """The log-likelihood and its gradient, averaged over any rows that `weights` has."""
        grids, total, gradient = self._grids(weights), 0.0, np.zeros(self._shape)
        for batch in self._batches:
            value, chances, credit = batch.explain(grids)
            errors = credit[:, None, :] @ (batch.targets[:, None] - chances)
            gradient += batch.contexts.T @ (errors @ batch.features)[:, 0]
            total += value
        return total, gradient[self._places]

    def information(self, weights: Floats) -> Floats:
        """Fisher's information, averaged as for `slope`."""
        grids, information = self._grids(weights), np.zeros((weights.shape[-1],) * 2)
        for batch in self._batches:
            _, chances, credit = batch.explain(grids)
            if weights.ndim == 1:
                drawn, shares = _thinned(batch.features, chances[:, 0])
                centred = drawn - chances @ batch.features
                centred *= np.sqrt(shares * credit)[:, :, None]
                left = right = batch.design(centred, self._places).reshape(-1, len(information))
            else:
                credited = (chances * credit[:, :, None]).transpose(0, 2, 1)
                curvature = -credited @ chances
                np.einsum("cii->ci", curvature)[:] += credited.sum(axis=2)
                design = batch.design(batch.features, self._places)
                left, right = (
                    m.reshape(-1, len(information)) for m in (design, curvature @ design)
                )
            information += left.T @ right
        return (information + information.T) / 2
