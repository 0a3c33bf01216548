"""Learn a theory of one goal, an observation at a time (sections 7.1.3, 9.2 and 9.3)."""

from collections.abc import Collection, Mapping, Sequence
from math import log
from typing import Any

import numpy as np

from .bias import search_bias, select_bias
from .counts import Counts, Evidence
from .evaluation import rule_cost
from .features import Feature, Floats, Ints, Language, PagodaError, Row, Value
from .growth import grow
from .search import Search
from .settings import DEFAULT, Settings
from .structure import Structure
from .theory import Theory

TEMPERATURE = 5.0
NEWS = 3  # the sightings of an outcome for which a bold learner searches at once
SAVINGS = 1500  # the most search effort that quiet times can save up, in theories evaluated
# What it costs to doubt that the present explains the future (appendix C), in natural logs.
REMEMBERING = 3.0


class Learner:
    """Counts, the best theories of them, and the bias within which better ones are sought.

    Rules may test the `usable` columns, by default all. Those `remembered` from earlier ticks
    are tested only where the present does not explain the outcome.
    """

    def __init__(
        self,
        features: Sequence[Feature] | Language,
        goal: Feature,
        settings: Settings = DEFAULT,
        usable: Sequence[int] | None = None,
        remembered: Collection[int] = (),
    ) -> None:
        self.language = features if isinstance(features, Language) else Language(features)
        self.goal, self.settings, self.remembered = goal, settings, remembered
        self.usable = list(range(len(self.language.features)) if usable is None else usable)
        self.bias = [column for column in self.usable if column not in remembered]
        if settings.uniformities:
            self.bias = [self.language.column(name) for name in select_bias(settings.uniformities)]
        self.counts = Counts(len(self.language.features), settings.horizon)
        nothing = np.zeros((1, len(goal.values)), dtype=np.int64)
        self.theories = [Theory(Structure(self.language), goal, nothing, settings.smoothing)]
        self.observations = 0
        self.revised_at = 0
        self.shifted_at = 8
        self.savings = float(SAVINGS)
        self.surprise: tuple[Row, int] | None = None  # the latest that no search has yet seen

    @property
    def theory(self) -> Theory:
        return self.theories[0]

    def observe(self, situation: Mapping[str, Value | None], outcome: Value) -> None:
        self.observe_row(self.language.row(situation), self.outcome_code(outcome))

    def outcome_code(self, outcome: Value) -> int:
        if (code := self.goal.code(outcome)) == self.goal.unknown:
            raise PagodaError(f"an observation needs a value of {self.goal.name!r}")
        return code

    def observe_row(self, row: Row, outcome: int) -> None:
        self.counts.add(row, outcome)
        self.observations += 1
        self.savings = min(self.savings + 1, SAVINGS)
        for theory in self.theories:
            rules = theory.rules_for(row)
            counts = theory.counts[rules.bit_length() - 1]
            if rules.bit_count() > 1 or 2 * counts[outcome] <= counts.sum():
                self.surprise = row, outcome
            theory.count(rules, outcome)
        # Waiting in proportion to its age is what makes the time per observation fall.
        waited = self.observations - self.revised_at
        patience = self.settings.patience * self.counts.total
        due = self.savings > 0 and waited >= patience * (1 if self.surprise else 4)
        if due or not patience or (self.surprise and self._is_news(outcome)):
            self.revise()

    def _is_news(self, outcome: int) -> bool:
        return self.settings.bold and bool(self.theory.counts[:, outcome].sum() <= NEWS)

    def teach(self, evidence: Evidence) -> None:
        """Take many observations at once."""
        for row, outcome, weight in zip(*(part.tolist() for part in evidence), strict=True):
            self.counts.add(tuple(row), outcome, weight)
            self.observations += weight
        self.revise()

    def revise(self) -> None:
        """Search now, instead of when patience runs out."""
        if not self.observations:
            return
        settings = self.settings
        search = Search(self.language, self.goal, self.counts.evidence(), settings)
        if settings.regrow:
            self._regrow(search)
        else:
            for theory in self.theories:
                search.add(theory.structure.contexts)
        seeds = search.best(settings.beam)
        if self.surprise:
            for seed in seeds:
                search.explain(seed, *self.surprise, self.bias, settings.effort // len(seeds) // 2)
        self.theories = [scored.theory for scored in search.best(settings.beam)]
        if settings.regrow and settings.effort:
            search.simplify(
                search.add(search.pinned(self.theory).structure.contexts), settings.effort // 4
            )
            self.theories[0] = search.pinned(search.best(1)[0].theory)
        if settings.shift_bias:
            self.bias = sorted({*self.bias, *self.theory.structure.columns})
        self.savings = max(-SAVINGS, self.savings - len(search.tried))
        self.revised_at, self.surprise = self.observations, None

    def _regrow(self, search: Search) -> None:
        biases = [self.usable if self.settings.shift_bias else self.bias]
        if self.settings.shift_bias and self.observations >= 2 * self.shifted_at:
            self.bias = search_bias(search.evidence, self.usable, len(self.goal.values))
            self.shifted_at = self.observations
            biases.append(self.bias)
        for bias in biases:
            grown = grow(self.language, search.evidence, self._costs(bias, search.evidence))
            self.savings -= grown.steps / 2
            search.simplify(search.add(grown.contexts), self.settings.effort)

    def _costs(self, columns: Sequence[int], evidence: Evidence) -> dict[int, float]:
        cost = log(2) * (self.settings.prior != "uniform") + rule_cost(evidence, self.settings)
        return {column: cost + REMEMBERING * (column in self.remembered) for column in columns}

    def weighted_predictions(self, rows: Ints) -> Floats:
        """The predictions of the theory and its rivals, weighted by posterior (9.4).

        Each rival is grown without one of the features that the theory tests. Many theories fit
        a few observations, and these few stand for them all, so the posterior is tempered.
        """
        evidence, structure = self.counts.evidence(), self.theory.structure
        search = Search(self.language, self.goal, evidence, self.settings)
        search.add(structure.contexts)
        for left_out in structure.columns:
            bias = [column for column in self.usable if column != left_out]
            search.add(grow(self.language, evidence, self._costs(bias, evidence)).contexts)
        theories, scores = zip(*search.tried.values(), strict=True)
        weights = np.exp((np.array(scores) - max(scores)) / TEMPERATURE)
        return np.tensordot(weights / weights.sum(), [t.predict_rows(rows) for t in theories], 1)

    def classify(self, rows: Ints, balanced: bool = False) -> Ints:
        """The likeliest outcome of each row.

        With `balanced`, to miss an outcome costs more the rarer it is (9.3, "Evaluating
        theories"). Rare outcomes are the ones that rival theories disagree on, so all are heard.
        """
        if balanced:
            chances = self.weighted_predictions(rows) / (self.theory.counts.sum(axis=0) + 1)
        else:
            chances = self.theory.predict_rows(rows)
        best: Ints = chances.argmax(axis=1)
        return best

    def state(self) -> dict[str, Any]:
        """What was learned, as JSON, for `restore` on a learner built with the same arguments."""
        return {
            "counts": self.counts.to_json(),
            "theories": [theory.to_json() for theory in self.theories],
            "bias": self.bias,
            "clock": [self.observations, self.revised_at, self.shifted_at, self.savings],
            "surprise": self.surprise and [list(self.surprise[0]), self.surprise[1]],
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self.counts = Counts(len(self.language.features), self.settings.horizon, state["counts"])
        self.theories = [
            Theory.from_json(self.language, self.goal, rules, self.settings.smoothing)
            for rules in state["theories"]
        ]
        self.bias = list(state["bias"])
        self.observations, self.revised_at, self.shifted_at, self.savings = state["clock"]
        surprise = state["surprise"]
        self.surprise = (tuple(surprise[0]), surprise[1]) if surprise else None
