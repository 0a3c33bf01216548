"""The shape of a theory: its contexts, most specific rules and separability (section 3.2).

A set of rules is an integer with a bit for each, so a theory has at most 64 rules.
"""

from collections.abc import Iterable
from functools import cached_property, reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from .features import Context, Ints, Language, PagodaError, members

MOST_RULES = 64
Rules = int


class Structure:
    """Distinct contexts, general before specific. The first is the default rule's."""

    def __init__(self, language: Language, contexts: Iterable[Context] = ()) -> None:
        self.language = language
        distinct = {language.anything, *contexts}
        if len(distinct) > MOST_RULES:
            raise PagodaError(f"a theory has at most {MOST_RULES} rules")
        self.contexts = tuple(sorted(distinct, key=lambda c: (-c.bit_count(), c)))
        self._most_specific: dict[Rules, Rules] = {}
        self._separations: dict[Rules, list[Rules] | None] = {}

    def covering(self, context: Context) -> Rules:
        """The rules whose contexts this one implies."""
        return sum(1 << rule for rule, c in enumerate(self.contexts) if context & c == context)

    @cached_property
    def above(self) -> list[Rules]:
        """For each rule, those that are strictly more general."""
        return [
            sum(1 << other for other in range(rule) if context & self.contexts[other] == context)
            for rule, context in enumerate(self.contexts)
        ]

    @cached_property
    def tested(self) -> list[frozenset[int]]:
        return [frozenset(self.language.tested(context)) for context in self.contexts]

    @cached_property
    def columns(self) -> list[int]:
        """The features that any rule tests."""
        return sorted(frozenset().union(*self.tested))

    def most_specific(self, rules: Rules) -> Rules:
        if rules not in self._most_specific:
            hidden = reduce(or_, (self.above[rule] for rule in members(rules)), 0)
            self._most_specific[rules] = rules & ~hidden
        return self._most_specific[rules]

    def parents(self, rule: int) -> Rules:
        return self.most_specific(self.above[rule])

    def children(self, rule: int) -> Rules:
        return sum(1 << r for r in range(len(self.contexts)) if self.parents(r) >> rule & 1)

    def shared(self, rules: Iterable[int]) -> Rules:
        """The most specific rules for the features that these rules have in common."""
        common = reduce(or_, (self.contexts[rule] for rule in rules))
        return self.most_specific(self.covering(common))

    def separation(self, rules: Rules) -> list[Rules] | None:
        """The denominators of equation 3.3 for these rules, or None if they are inseparable.

        A rule comes out when all that it shares with the others is shared with a single one.
        """
        if rules not in self._separations:
            self._separations[rules] = self._separate(members(rules))
        return self._separations[rules]

    def _separate(self, rules: list[int]) -> list[Rules] | None:
        if len(rules) == 1:
            return []
        for rule in rules:
            others = [other for other in rules if other != rule]
            shared = self.tested[rule] & frozenset().union(*(self.tested[o] for o in others))
            for partner in others:
                if shared <= self.tested[partner]:
                    rest = self._separate(others)
                    return None if rest is None else [self.shared((rule, partner)), *rest]
        return None

    @cached_property
    def _allowing(self) -> NDArray[np.uint64]:
        """For each value of each feature, the rules that allow it."""
        bits = np.uint64(1) << np.arange(len(self.contexts), dtype=np.uint64)
        return bits @ self.language.matrix(self.contexts)

    def matching(self, rows: Ints) -> NDArray[np.uint64]:
        """The rules whose contexts hold in each situation."""
        matching = np.full(len(rows), (1 << len(self.contexts)) - 1, dtype=np.uint64)
        for column in self.columns:
            matching &= self._allowing[self.language.starts[column] :][rows[:, column]]
        return matching

    def cells(self, rows: Ints) -> tuple[list[Rules], Ints]:
        """The sets of most specific rules among these situations, and which is each row's."""
        matching = self.matching(rows)
        distinct = np.unique(matching)
        cells = [self.most_specific(rules) for rules in distinct.tolist()]
        return cells, np.searchsorted(distinct, matching)

    @cached_property
    def is_uniquely_predictive(self) -> bool:
        """Whether the most specific rules of every possible situation are separable (3.2.4)."""
        possible = {(1 << len(self.contexts)) - 1}
        for column in self.columns:
            start = self.language.starts[column]
            kinds = set(self._allowing[start : start + self.language.unknown[column] + 1].tolist())
            possible = {rules & kind for rules in possible for kind in kinds}
        return all(self.separation(self.most_specific(rules)) is not None for rules in possible)
