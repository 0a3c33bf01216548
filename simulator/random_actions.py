"""Hidden operators to learn, whose effects change several variables together."""

import random
from collections.abc import Sequence
from itertools import product

from ..learners.actions.intervals import distance
from ..learners.actions.operators import learn_operator
from ..learners.mdp import Case, Outcome, StripsOperator, holds, negate, successors, term

# From Zanuttini 2011.
EXAMPLE_2_21 = StripsOperator(
    "a",
    [
        Case(
            term({"x1": True, "x2": True, "x3": True}),
            [
                Outcome(0.28, {"x3": False, "x4": True, "x5": True}),
                Outcome(0.12, {"x4": True, "x5": True}),
                Outcome(0.42, {"x3": False, "x4": False, "x5": False}),
                Outcome(0.18, {"x4": False, "x5": False}),
            ],
        ),
        Case(term({"x1": True, "x2": True, "x3": False}), [Outcome(1, {"x2": False})]),
        Case(
            negate(term({"x1": True, "x2": True})), [Outcome(0.7, {"x3": False}), Outcome(0.3, {})]
        ),
    ],
)


def random_operator(
    name: str,
    variables: Sequence[str],
    rng: random.Random,
    *,
    condition_variables: int = 2,
    effects: tuple[int, int] = (2, 4),
    literals: tuple[int, int] = (2, 4),
) -> StripsOperator:
    """A case for each value of a few variables. Effects and their literals are (least, most)."""
    tested = rng.sample(variables, condition_variables)
    cases = []
    for values in product((False, True), repeat=condition_variables):
        weights = [rng.expovariate(1) for _ in range(rng.randint(*effects))]
        outcomes = [
            Outcome(
                weight / sum(weights),
                {v: rng.random() < 0.5 for v in rng.sample(variables, rng.randint(*literals))},
            )
            for weight in weights
        ]
        cases.append(Case(term(dict(zip(tested, values, strict=True))), outcomes))
    return StripsOperator(name, cases)


def random_state(variables: Sequence[str], rng: random.Random) -> frozenset[str]:
    return frozenset(name for name in variables if rng.random() < 0.5)


def draw_next(
    operator: StripsOperator, state: frozenset[str], rng: random.Random
) -> frozenset[str]:
    """A next state, for an operator whose cases and outcomes leave no remainder."""
    outcomes = next(case.outcomes for case in operator.cases if holds(case.condition, state))
    (drawn,) = rng.choices(outcomes, [outcome.probability for outcome in outcomes])
    return state.difference(drawn.changes).union(v for v, true in drawn.changes.items() if true)


def recovery_error(
    hidden: StripsOperator, variables: Sequence[str], transitions: int, rng: random.Random
) -> float:
    """Learn from random states, then the largest L1 error on next states in 1,000 fresh ones."""
    states = [random_state(variables, rng) for _ in range(transitions)]
    learned = learn_operator("a", variables, [(s, draw_next(hidden, s, rng)) for s in states])
    truth, found = hidden.to_action().effect, learned.to_action().effect
    fresh = {random_state(variables, rng) for _ in range(1_000)}
    return max(distance(successors(truth, state), successors(found, state)) for state in fresh)
