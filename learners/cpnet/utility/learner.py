"""Learning one choice at a time: quick updates, a full fit now and then, and an eye on drift."""

import base64
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .belief import Belief
from .choices import Choice
from .fit import HALF_LIFE, Break, fit
from .layout import Layout
from .tables import Scope, Utility

_CHANGE_PRIOR = 0.15  # that a given table changed where surprises began
_MAX_BREAKS = 2
_ON_TRIAL = 16  # for this many choices, a break stays whatever it shows
_TOLERATED, _ALARM = 0.5, 4.0  # of surprise, in nats: Page's cumulative sum
_LONGEST_WAIT = 64


class Learner:
    """Learns a utility from choices. With `forgets=False` it takes habits to be fixed."""

    def __init__(self, layout: Layout, forgets: bool = True) -> None:
        self.forgets = forgets
        self.choices: list[Choice] = []
        self.belief = fit(layout, []).belief
        self.changes: dict[float, dict[Scope, float]] = {}  # see `Fit`
        self.unfitted = 0  # choices since the last full fit
        self._surprise = 0.0
        self._surprised_since = 0.0

    @property
    def utility(self) -> Utility:
        return self.belief.utility

    def learn(self, choice: Choice) -> None:
        self.update(choice)
        if self.due:
            self.refit()

    def update(self, choice: Choice, watch: bool = True) -> None:
        """The quick step. It cannot find new dependencies: `refit` when `due`.

        Without `watch`, a surprise is not taken for a sign that habits have changed.
        """
        self.belief, surprise = self.belief.after(choice)
        self.choices.append(choice)
        self.unfitted += 1
        if not watch:
            return
        if self._surprise == 0:
            self._surprised_since = choice.at
        self._surprise = max(0.0, self._surprise + surprise - _TOLERATED)

    @property
    def _alarmed(self) -> bool:
        return self.forgets and self._surprise > _ALARM

    def _since(self, at: float) -> int:
        return len(self.choices) - bisect_left(self.choices, at, key=lambda choice: choice.at)

    @property
    def due(self) -> bool:
        """After a run of surprises, or a quarter more choices since habits last changed."""
        settled = self._since(max(self.changes, default=-np.inf)) - self.unfitted
        return self._alarmed or self.unfitted >= min(max(4, settled // 4), _LONGEST_WAIT)

    def refit(
        self,
        layout: Layout | None = None,
        choices: Sequence[Choice] | None = None,
        breaks: Sequence[Break] = (),
    ) -> None:
        """Fit all the evidence, or `choices` in its place. `breaks` add to those it suspects."""
        if choices is not None:
            self.choices = list(choices)
        suspects = sorted(self.changes)
        if self._alarmed:
            onset = self._since(self._surprised_since)
            if not suspects or self._since(suspects[-1]) - onset > _ON_TRIAL:
                suspects.append(self._surprised_since)
            self._surprise = 0.0
        suspects = [at for at in suspects[-_MAX_BREAKS:] if self._since(at) < len(self.choices) - 8]
        self.belief, changes = fit(
            layout or self.belief.layout,
            self.choices,
            [*(Break(at, _CHANGE_PRIOR, sudden=True) for at in suspects), *breaks],
            self.belief,
            HALF_LIFE if self.forgets else np.inf,
        )
        self.changes = {
            at: changes[at]
            for at in suspects
            if self._since(at) < _ON_TRIAL or max(changes[at].values()) > 0.5
        }
        self.unfitted = 0

    def to_json(self) -> dict[str, Any]:
        """What was inferred. The layout and the choices are the caller's to keep."""
        belief = self.belief
        triangle = belief.covariance[np.tril_indices(len(belief.mean))]
        return {
            "bases": _fingerprint(belief.layout),
            "mean": belief.mean.tolist(),
            "covariance": base64.b64encode(triangle.astype("<f8").tobytes()).decode(),
            "needed": list(belief.needed.items()),
            "variances": list(belief.variances.items()),
            "changes": [[at, list(tables.items())] for at, tables in self.changes.items()],
            "unfitted": self.unfitted,
            "surprise": [self._surprise, self._surprised_since],
        }

    @classmethod
    def from_json(
        cls, data: Mapping[str, Any], layout: Layout, choices: Sequence[Choice]
    ) -> Learner:
        """Fits `choices` afresh if the weights were saved for other tables or patterns."""
        learner = cls(layout)
        learner.choices = list(choices)
        if len(data["mean"]) != layout.size or abs(data["bases"] - _fingerprint(layout)) > 1e-6:
            learner.refit()
            return learner
        covariance = np.zeros((layout.size, layout.size))
        triangle = np.frombuffer(base64.b64decode(data["covariance"]), "<f8")
        covariance[np.tril_indices(layout.size)] = triangle
        learner.belief = Belief(
            layout,
            np.array(data["mean"]),
            covariance + np.tril(covariance, -1).T,
            _by_scope(data["needed"]),
            _by_scope(data["variances"]),
        )
        learner.changes = {at: _by_scope(tables) for at, tables in data["changes"]}
        learner.unfitted = data["unfitted"]
        learner._surprise, learner._surprised_since = data["surprise"]
        return learner


def _by_scope(pairs: Sequence[tuple[Sequence[str], float]]) -> dict[Scope, float]:
    return {tuple(scope): value for scope, value in pairs}


def _fingerprint(layout: Layout) -> float:
    """Eigenvectors are not unique, so another build of numpy may choose other patterns."""
    cells = np.concatenate([variable.basis.ravel() for variable in layout.variables.values()])
    return float(cells @ np.cos(np.arange(len(cells))))
