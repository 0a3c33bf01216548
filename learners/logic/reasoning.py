"""Satisfiability, deduction and abduction (Zanuttini 2011, 3.1 and 8.1).

The algorithm is looked up from the place of the formula's language in Post's lattice.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

from .formulas import Clause, Formula, Literal, Parity
from .lattice import ANY, CoClone, co_clone, co_clone_of
from .relations import LogicError, mask_of

MAX_BRANCHES = 100_000

Partial = tuple[int, int]  # the variables known to be true, and those known to be false


class KnowledgeBase:
    """A Γ-formula, compiled once for the best algorithm that its language has."""

    def __init__(self, formula: Formula) -> None:
        self.co_clone = co_clone_of(*{constraint.relation for constraint in formula})
        solvers: list[tuple[str, str, Callable[[Partial], int | None]]] = [
            ("IE2", "unit propagation to the least model", self._least),
            ("IV2", "unit propagation to the greatest model", self._greatest),
            ("ID2", "unit propagation with one trial for each clause", self._bijunctive),
            ("IL2", "Gaussian elimination", self._affine),
            ("BR", "backtracking", self._backtrack),
        ]
        name, self.algorithm, self._solve = next(
            solver for solver in solvers if self.co_clone <= co_clone(solver[0])
        )
        conjuncts = _compiled(formula, co_clone(name))
        self._clauses = [conjunct for conjunct in conjuncts if isinstance(conjunct, Clause)]
        self._equations = [conjunct for conjunct in conjuncts if isinstance(conjunct, Parity)]

    def model(self, facts: Iterable[Literal] = ()) -> int | None:
        """A model in which the facts hold, if there is one."""
        true, false = Clause.of(*facts)
        return None if true & false else self._solve((true, false))

    def entails(self, conclusion: Formula | Clause, facts: Sequence[Literal] = ()) -> bool:
        """Deduction (Definition 3.1)."""
        return self._entails(_as_clauses(conclusion), facts)

    def explain(
        self, conclusion: Formula | Clause, abducibles: Iterable[Literal]
    ) -> list[Literal] | None:
        """Abduction (Definition 3.2): consistent literals that entail the conclusion, if any.

        None of them can be left out.
        """
        clauses = _as_clauses(conclusion)
        for term in self._candidates(clauses, sorted(set(abducibles))):
            if self.model(term) is not None and self._entails(clauses, term):
                for literal in list(term):
                    shorter = [other for other in term if other != literal]
                    if self._entails(clauses, shorter):
                        term = shorter
                return term
        return None

    def _entails(self, clauses: list[Clause], facts: Sequence[Literal]) -> bool:
        return all(
            self.model([*facts, *Clause(clause.negative, clause.positive).literals]) is None
            for clause in clauses
        )

    def _candidates(self, goal: list[Clause], abducibles: list[Literal]) -> Iterator[list[Literal]]:
        """Terms among which is an explanation, if there is one."""
        true, false = Clause.of(*abducibles)
        if self.model(abducibles) is not None:
            # All at once are the strongest explanation: definite Horn rules, for example.
            yield abducibles
        elif len(goal) == 1 and self.co_clone.width < ANY:
            # A contradiction needs at most `width` literals, and one comes from the goal.
            for size in range(self.co_clone.width):
                yield from map(list, combinations(abducibles, size))
        elif (
            self.co_clone <= co_clone("IL2")
            and true == false
            and all(len(clause.literals) == 1 for clause in goal)
        ):
            # What the abducible variables determine in one model, they determine in all.
            model = self.model(clause.literals[0] for clause in goal)
            if model is not None:
                yield Clause(true & model, true & ~model).literals
        else:
            yield from self._maximal_terms(abducibles)

    def _maximal_terms(self, abducibles: list[Literal]) -> Iterator[list[Literal]]:
        variables = sorted({variable for variable, _ in abducibles})
        pending: list[tuple[int, list[Literal]]] = [(0, [])]
        for _ in range(MAX_BRANCHES):
            if not pending:
                return
            done, term = pending.pop()
            if self.model(term) is None:
                continue
            if done == len(variables):
                yield term
                continue
            choices = [[literal] for literal in abducibles if literal.variable == variables[done]]
            # With both values abducible, one of them is consistent: leaving it out is no use.
            pending += [(done + 1, term + choice) for choice in [[], *choices][-2:]]
        raise LogicError(f"abduction gave up after {MAX_BRANCHES:,} branches")

    def _propagate(self, known: Partial) -> Partial | None:
        true, false = known
        while True:
            before = true, false
            for ups, downs in self._clauses:
                if not (ups & true or downs & false):
                    ups, downs = ups & ~false, downs & ~true
                    if not ups | downs:
                        return None
                    if ups.bit_count() + downs.bit_count() == 1:
                        true, false = true | ups, false | downs
            if (true, false) == before:
                return before

    def _branches(self, known: Partial) -> list[Partial] | None:
        """Both ways to set a variable of an unsatisfied clause; None if all are satisfied."""
        true, false = known
        for ups, downs in self._clauses:
            if not (ups & true or downs & false):
                free = (ups | downs) & ~(true | false)
                bit = free & -free
                trials = map(self._propagate, [(true | bit, false), (true, false | bit)])
                return [trial for trial in trials if trial is not None]
        return None

    def _least(self, known: Partial) -> int | None:
        forced = self._propagate(known)
        return None if forced is None else forced[0]

    def _greatest(self, known: Partial) -> int | None:
        forced = self._propagate(known)
        mentioned = mask_of(v for clause in self._clauses for v, _ in clause.literals)
        return None if forced is None else (forced[0] | mentioned) & ~forced[1]

    def _bijunctive(self, known: Partial) -> int | None:
        """A choice that propagates leaves only untouched clauses, so it is never undone."""
        forced = self._propagate(known)
        while forced is not None:
            branches = self._branches(forced)
            if branches is None:
                return forced[0]
            forced = next(iter(branches), None)
        return None

    def _backtrack(self, known: Partial) -> int | None:
        forced = self._propagate(known)
        pending = [] if forced is None else [forced]
        for _ in range(MAX_BRANCHES):
            if not pending:
                return None
            known = pending.pop()
            branches = self._branches(known)
            if branches is None:
                return known[0]
            pending += branches
        raise LogicError(f"the search for a model gave up after {MAX_BRANCHES:,} branches")

    def _affine(self, known: Partial) -> int | None:
        forced = self._propagate(known)  # the clauses here are all units
        if forced is None:
            return None
        units = [Parity(1 << variable, value) for variable, value in Clause(*forced).literals]
        pivots: dict[int, Parity] = {}
        for variables, odd in units + self._equations:
            while (pivot := pivots.get(variables.bit_length())) is not None:
                variables, odd = variables ^ pivot.variables, odd ^ pivot.odd
            if variables:
                pivots[variables.bit_length()] = Parity(variables, odd)
            elif odd:
                return None
        model = 0
        for length in sorted(pivots):
            if not pivots[length].holds(model):
                model |= 1 << length - 1
        return model


def _compiled(formula: Formula, basis: CoClone) -> list[Clause | Parity]:
    relations = {constraint.relation for constraint in formula}
    described = {relation: basis.describe(relation) or [] for relation in relations}
    return [
        conjunct.over(constraint.scope)
        for constraint in formula
        for conjunct in described[constraint.relation]
    ]


def _as_clauses(conclusion: Formula | Clause) -> list[Clause]:
    if isinstance(conclusion, Clause):
        return [conclusion]
    return [c for c in _compiled(conclusion, co_clone("BR")) if isinstance(c, Clause)]
