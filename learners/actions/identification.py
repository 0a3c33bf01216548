"""Identifying the effects and the conditions of an action (Zanuttini 2011, 6.7 and 6.8)."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations, product
from math import comb

from ..logic.lattice import columns
from ..logic.relations import mask_of
from .intervals import LearningError, Term, Transitions, check_states, observations, projection
from .programs import variance

MAX_TERMS = 20_000
MAX_BRANCHES = 200_000
VALUES = (True, False, None)  # what an effect may do to a variable


def terms(variables: Iterable[int], size: int) -> list[Term]:
    """Every term with `size` literals on these variables."""
    variables = list(variables)
    if comb(len(variables), size) << size > MAX_TERMS:
        raise LearningError(f"more than {MAX_TERMS:,} terms of size {size}: choose a smaller k")
    return [
        Term(true, mask_of(chosen) & ~true)
        for chosen in combinations(variables, size)
        for true in map(sum, product(*((0, 1 << variable) for variable in chosen)))
    ]


def closure(effects: Collection[Term], variables: int, k: int) -> set[Term]:
    """The k-closure of a set of effects (Definition 6.37).

    An effect is a witness for another under a term exactly when the two lead to the same
    state from some state that satisfies the term, which can be checked variable by variable.
    """
    check_states(variables, (effect.true | effect.false for effect in effects))
    tried = terms(range(variables), min(k, variables))
    witnesses = list(product(tried, effects))

    def agree(term: Term, effect: Term, bit: int, value: bool | None) -> bool:
        own = True if effect.true & bit else False if effect.false & bit else None
        states = [v for v, denied in ((True, term.false), (False, term.true)) if not denied & bit]
        return any(
            (before if own is None else own) == (before if value is None else value)
            for before in states
        )

    allowed = [
        [
            mask_of(i for i, pair in enumerate(witnesses) if agree(*pair, 1 << variable, value))
            for value in VALUES
        ]
        for variable in range(variables)
    ]
    one_term = (1 << len(effects)) - 1
    return _witnessed(allowed, [one_term << place * len(effects) for place in range(len(tried))])


def identify_effects(transitions: Transitions, variables: int, k: int) -> set[Term]:
    """The effects that explain some transition under each term of size k (6.39 and 6.41).

    Departure: a term that no observed state satisfies rules nothing out.
    """
    check_states(variables, (state for pair in transitions for state in pair))
    if not transitions:
        raise LearningError("there are no transitions to learn from")
    before = columns([state for state, _ in transitions], variables)
    after = columns([state for _, state in transitions], variables)
    every = (1 << len(transitions)) - 1
    groups = []
    for term in terms(range(variables), min(k, variables)):
        rows = every
        for variable, value in term.literals:
            rows &= before[variable] if value else ~before[variable]
        groups.append(rows)
    allowed = [
        [new, every ^ new, every ^ new ^ old] for old, new in zip(before, after, strict=True)
    ]
    return _witnessed(allowed, list(filter(None, groups)))


def identify_conditions(
    transitions: Transitions, variables: int, k: int, tolerance: float
) -> list[tuple[int, ...]]:
    """The smallest sets of at most k variables on which the effects may depend (6.8).

    A set passes if, under each of its terms, the observations under all further terms of size
    k have a variance within `tolerance`. The true set passes; others may too (Example 6.31).
    """

    def uniform_under(term: Term, others: list[int]) -> bool:
        seen = projection(transitions, term)
        parts = (projection(seen, further) for further in terms(others, min(k, len(others))))
        sets = [observations(part, variables) for part in parts if part]
        effects = sorted(identify_effects(seen, variables, k)) if seen else []
        return not sets or variance(sets, effects).radius <= tolerance

    for size in range(k + 1):
        passing = [
            chosen
            for chosen in combinations(range(variables), size)
            if all(
                uniform_under(term, [other for other in range(variables) if other not in chosen])
                for term in terms(chosen, size)
            )
        ]
        if passing:
            return passing
    return []


def _witnessed(allowed: Sequence[Sequence[int]], groups: Sequence[int]) -> set[Term]:
    """The effects that leave a witness in each group, found one variable at a time.

    Witnesses are bits. `allowed[variable]` has the mask of those that each of VALUES leaves.
    """
    found: set[Term] = set()
    pending = [(0, Term(), -1)]
    for _ in range(MAX_BRANCHES):
        if not pending:
            return found
        variable, effect, witnesses = pending.pop()
        if variable == len(allowed):
            found.add(effect)
            continue
        for value, mask in zip(VALUES, allowed[variable], strict=True):
            left = witnesses & mask
            if all(left & group for group in groups):
                pending.append((variable + 1, effect.setting(variable, value), left))
    raise LearningError("too many effects remain possible: choose a larger k")
