"""The heuristic search for theories and its four operators (section 7.1.3, figure 7.1)."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from .counts import Evidence
from .evaluation import ACTION, Scored, evaluate
from .features import Context, Feature, Language, Row, members
from .settings import Settings
from .structure import MOST_RULES, Structure
from .theory import Theory

Contexts = frozenset[Context]


def new_rules(structure: Structure, rule: int, row: Row, bias: Iterable[int]) -> Iterator[Contexts]:
    """Generate-new-rules: add an exception that tests one more thing true of this situation."""
    language, context = structure.language, structure.contexts[rule]
    for column in bias:
        for bits in _true_of(language.features[column], row[column]):
            narrower = language.narrowed(context, column, bits)
            if narrower not in structure.contexts and len(structure.contexts) < MOST_RULES:
                yield frozenset((*structure.contexts, narrower))


def _true_of(feature: Feature, code: int) -> list[int]:
    """A value, the groups that hold it, and the ranges that end at it."""
    if code == feature.unknown:
        return []
    tests = [1 << code, *map(feature.bits, feature.groups.values())]
    if feature.ordered:
        tests += [feature.span(0, code), feature.span(code, feature.unknown - 1)]
    useful = (bits for bits in tests if bits >> code & 1 and bits.bit_count() < feature.unknown)
    return list(dict.fromkeys(useful))


def _merged(structure: Structure, rule: int, others: int) -> Iterator[Contexts]:
    for other in members(others):
        pair = structure.contexts[rule], structure.contexts[other]
        merged = structure.language.generalised(*pair)
        yield frozenset(structure.contexts).difference(pair) | {merged, structure.contexts[0]}


def merge_into_parent(structure: Structure, rule: int) -> Iterator[Contexts]:
    return _merged(structure, rule, structure.parents(rule))


def merge_with_sibling(structure: Structure, rule: int) -> Iterator[Contexts]:
    for parent in members(structure.parents(rule)):
        yield from _merged(structure, rule, structure.children(parent) & ~(1 << rule))


def merge_with_child(structure: Structure, rule: int) -> Iterator[Contexts]:
    return _merged(structure, rule, structure.children(rule))


def merges(structure: Structure, rule: int) -> Iterator[Contexts]:
    for operator in (merge_into_parent, merge_with_sibling, merge_with_child):
        yield from operator(structure, rule)


def _simpler(structure: Structure) -> Iterator[Contexts]:
    """Each theory with one rule fewer, then each with one condition fewer."""
    for rule in range(len(structure.contexts) - 1, 0, -1):
        yield from merge_into_parent(structure, rule)
    yield from _without_exception(structure)
    for context, tested in zip(structure.contexts, structure.tested, strict=True):
        for column in sorted(tested):
            wider = context | structure.language.fields[column]
            yield frozenset(structure.contexts) - {context} | {wider}


def _without_exception(structure: Structure) -> Iterator[Contexts]:
    """ "If A, unless B" becomes "if A and not B", where B tests a single feature."""
    language, contexts = structure.language, structure.contexts
    for rule in range(1, len(contexts)):
        for parent in members(structure.parents(rule) & ~1):
            differing = language.tested(language.anything ^ contexts[parent] ^ contexts[rule])
            if len(differing) == 1:
                column = differing[0]
                known = language.features[column].span(0, language.unknown[column] - 1)
                bits = known & ~language.allowed(contexts[rule], column)
                narrower = language.narrowed(contexts[parent], column, bits)
                if not language.is_empty(narrower):
                    yield frozenset(contexts) - {contexts[rule], contexts[parent]} | {narrower}


class Search:
    """One round of search. It remembers what it has evaluated, so it cannot loop."""

    def __init__(
        self, language: Language, goal: Feature, evidence: Evidence, settings: Settings
    ) -> None:
        self.language, self.goal, self.evidence, self.settings = language, goal, evidence, settings
        self.tried: dict[Contexts, Scored] = {}

    def add(self, contexts: Iterable[Context]) -> Scored:
        structure = Structure(self.language, contexts)
        key = frozenset(structure.contexts)
        if key not in self.tried:
            self.tried[key] = evaluate(structure, self.goal, self.evidence, self.settings)
        return self.tried[key]

    def _untried(self, candidates: Iterable[Contexts], limit: int) -> Iterator[Scored]:
        for contexts in candidates:
            if len(self.tried) >= limit:
                return
            if contexts not in self.tried:
                yield self.add(contexts)

    def explain(
        self, seed: Scored, row: Row, outcome: int, bias: Sequence[int], effort: int
    ) -> None:
        """Figure 7.1: look near a theory for one that better explains this observation.

        Departures: the best promising theory is expanded first, and at most `effort` are
        evaluated. A rule is refined while it has any exception, and the rules above it may merge
        too, or the steps to a good rule would stay in the theory for ever.
        """
        limit = len(self.tried) + effort

        def chance(scored: Scored) -> float:
            return float(scored.theory.infer(scored.theory.rules_for(row))[outcome])

        def neighbours(theory: Theory) -> Iterator[Contexts]:
            structure = theory.structure
            for rule in members(structure.covering(self.language.point(row))):
                yield from merges(structure, rule)
            for rule in members(theory.rules_for(row)):
                if np.count_nonzero(theory.counts[rule]) > 1:
                    yield from new_rules(structure, rule, row, bias)

        promising = [seed]
        while promising and len(self.tried) < limit:
            current = promising.pop()
            found = self._untried(neighbours(current.theory), limit)
            promising += [scored for scored in found if chance(scored) >= chance(current)]
            promising.sort(key=lambda scored: scored.rank, reverse=True)

    def simplify(self, current: Scored, effort: int) -> None:
        """Drop rules and conditions while the posterior rises. The thesis has no such step."""
        limit = len(self.tried) + effort
        while True:
            for scored in self._untried(_simpler(current.theory.structure), limit):
                if scored.rank < current.rank and scored.theory.structure.is_uniquely_predictive:
                    current = scored
                    break
            else:
                return

    def pinned(self, theory: Theory) -> Theory:
        """The theory, with each rule that has met only one action confined to it.

        The evidence is indifferent, but an agent that credits a place for what it did there
        expects the same of any action.
        """
        structure, column = theory.structure, self.language.columns.get(ACTION)
        if column is None:
            return theory
        matching, actions = structure.matching(self.evidence.rows), self.evidence.rows[:, column]
        met = {
            int(a): int(np.bitwise_or.reduce(matching[actions == a])) for a in np.unique(actions)
        }
        contexts = list(structure.contexts)
        for rule in range(1, len(contexts) if len(met) > 1 else 0):
            if len(taken := [action for action in met if met[action] >> rule & 1]) == 1:
                contexts[rule] = self.language.narrowed(contexts[rule], column, 1 << taken[0])
        before, after = self.add(structure.contexts), self.add(contexts)
        sound = after.rank[0] <= before.rank[0] and after.theory.structure.is_uniquely_predictive
        return after.theory if sound else theory

    def best(self, count: int) -> list[Scored]:
        kept = []
        for scored in sorted(self.tried.values(), key=lambda scored: scored.rank):
            if scored.theory.structure.is_uniquely_predictive:
                kept.append(scored)
                if len(kept) == count:
                    break
        return kept
