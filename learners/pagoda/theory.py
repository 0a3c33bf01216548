"""Uniquely predictive theories and inference by PCI (sections 3.2 to 3.4)."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from .counts import Evidence
from .features import Feature, Floats, Ints, Language, PagodaError, Row, Value, members
from .structure import Rules, Structure

Conditions = Mapping[str, Value | Iterable[Value | None]]

_IMPOSSIBLE = 1e-300  # PCI's fallback can rule out what was seen, and scores must stay finite


class Rule(NamedTuple):
    """A rule as a person or another program reads it."""

    when: dict[str, list[Value | None]]
    outcomes: list[tuple[Value, int]]  # with their counts, commonest first
    text: str


class Theory:
    """Rules that predict one goal, each with the outcomes it was a most specific rule for.

    `smoothing` is the number of imagined observations, shared out like all the real ones, that
    each rule starts with. The thesis has none.
    """

    def __init__(
        self, structure: Structure, goal: Feature, counts: Ints, smoothing: float = 0.0
    ) -> None:
        self.structure = structure
        self.language = structure.language
        self.goal = goal
        self.counts = counts
        self.smoothing = smoothing
        self._inferred: dict[Rules, Floats] = {}

    @classmethod
    def of(
        cls,
        features: Sequence[Feature] | Language,
        goal: Feature,
        rules: Iterable[tuple[Conditions, Mapping[Any, int]]],
        smoothing: float = 0.0,
    ) -> Self:
        """A theory written out as (conditions, counts by outcome) for each rule."""
        language = features if isinstance(features, Language) else Language(features)
        written = {language.context(conditions): outcomes for conditions, outcomes in rules}
        structure = Structure(language, written)
        counts = np.zeros((len(structure.contexts), len(goal.values)), dtype=np.int64)
        for rule, context in enumerate(structure.contexts):
            for value, count in written.get(context, {}).items():
                if count < 0:
                    raise PagodaError("a count cannot be negative")
                counts[rule, goal.code(value)] += count
        return cls(structure, goal, counts, smoothing)

    @classmethod
    def fit(
        cls, structure: Structure, goal: Feature, evidence: Evidence, smoothing: float = 0.0
    ) -> tuple[Self, float]:
        """The theory with these contexts, and the log likelihood of the evidence (6.3)."""
        cells, cell_of_row = structure.cells(evidence.rows)
        seen = evidence.tally(cell_of_row, len(goal.values))[: len(cells)]
        shifts = np.arange(len(structure.contexts), dtype=np.uint64)[:, None]
        belongs = (np.array(cells, dtype=np.uint64) >> shifts & np.uint64(1)).astype(np.int64)
        theory = cls(structure, goal, belongs @ seen, smoothing)
        predicted = theory._infer_all(cells)
        return theory, float(seen[seen > 0] @ np.log(predicted[seen > 0] + _IMPOSSIBLE))

    def count(self, rules: Rules, outcome: int) -> None:
        self.counts[members(rules), outcome] += 1
        self._inferred.clear()

    def rules_for(self, row: Row) -> Rules:
        """The most specific rules of a situation."""
        return self.structure.most_specific(self.structure.covering(self.language.point(row)))

    @property
    def base_rates(self) -> Floats:
        totals = self.counts.sum(axis=0) + 1e-12
        rates: Floats = totals / totals.sum()
        return rates

    def distributions(self) -> Floats:
        """Each rule's own distribution. A rule that never applied has the base rates."""
        sizes = self.counts.sum(axis=1, keepdims=True)
        imagined = np.where(sizes > 0, self.smoothing, 1.0)
        shares: Floats = (self.counts + imagined * self.base_rates) / (sizes + imagined)
        return shares

    def infer(self, rules: Rules) -> Floats:
        """Probability combination using independence: equation 3.3, normalised.

        Departure: a denominator of zero is left out. The thesis does not meet the case, which
        arises because a general rule does not count what its exceptions cover.
        """
        if not self._inferred:
            self._inferred = {1 << r: own for r, own in enumerate(self.distributions())}
        if rules not in self._inferred:
            self._inferred[rules] = self._combine(rules)
        return self._inferred[rules]

    def _combine(self, rules: Rules) -> Floats:
        denominators = self.structure.separation(rules)
        if denominators is not None:
            product: Floats = np.prod([self.infer(1 << rule) for rule in members(rules)], axis=0)
            for shared in map(self.infer, denominators):
                product /= np.where(shared > 0, shared, 1.0)
            if (total := float(product.sum())) > 0:
                return product / total
        return self.infer(self.structure.shared(members(rules)))

    def _infer_all(self, cells: list[Rules]) -> Floats:
        return np.array([self.infer(cell) for cell in cells]).reshape(-1, len(self.goal.values))

    def predict_rows(self, rows: Ints) -> Floats:
        cells, cell_of_row = self.structure.cells(rows)
        return self._infer_all(cells)[cell_of_row]

    def predict(self, situation: Mapping[str, Value | None]) -> dict[Value, float]:
        """The probability of each value of the goal."""
        chances = self.infer(self.rules_for(self.language.row(situation)))
        return dict(zip(self.goal.values, chances.tolist(), strict=True))

    def used(self) -> list[int]:
        """The rules that have applied, exceptions first and the default last."""
        return list(reversed(np.flatnonzero(self.counts.sum(axis=1)).tolist()))

    def rules(self) -> list[Rule]:
        return list(map(self.rule, self.used()))

    def rule(self, rule: int) -> Rule:
        conditions = self.language.conditions(self.structure.contexts[rule])
        return Rule(conditions, self._outcomes(rule), self.sentence(rule))

    def _outcomes(self, rule: int) -> list[tuple[Value, int]]:
        counted = zip(self.goal.values, self.counts[rule].tolist(), strict=True)
        return sorted((pair for pair in counted if pair[1]), key=lambda pair: -pair[1])

    def sentence(self, rule: int, condition: str | None = None) -> str:
        total = self.counts[rule].sum()
        said = [f"{value} ({count} of {total})" for value, count in self._outcomes(rule)[:3]]
        opening = "Otherwise" if len(self.counts) > 1 else "Always"
        if rule:
            opening = f"If {condition or self.language.words(self.structure.contexts[rule])}"
        return f"{opening}: {self.goal.name} is {' or '.join(said) or 'unknown'}."

    def __str__(self) -> str:
        return "\n".join(rule.text for rule in self.rules())

    def to_json(self) -> list[dict[str, Any]]:
        rules = map(self.rule, range(len(self.counts)))
        return [{"when": rule.when, "outcomes": list(map(list, rule.outcomes))} for rule in rules]

    @classmethod
    def from_json(
        cls, language: Language, goal: Feature, data: list[dict[str, Any]], smoothing: float = 0.0
    ) -> Self:
        rules = [(rule["when"], dict(rule["outcomes"])) for rule in data]
        return cls.of(language, goal, rules, smoothing)
