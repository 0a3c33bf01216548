"""Choosing an engine, and solving."""

from __future__ import annotations

import typing
from contextlib import suppress
from dataclasses import replace

import numpy as np

from . import dense_goals, iteration
from .budget import Budget
from .dense import DenseBackups
from .effects import Effect, children, most_outcomes, only
from .errors import PlanningError, TooLarge
from .formulas import Literal
from .iteration import Backups, Result
from .model import Criterion, MaxProbability, MaxReward, Model, StateCodes
from .policy import Policy
from .rbab import MAX_VARIABLES, Floats
from .reachable.goal_probability import STATE_BYTES, goal_probability
from .reachable.graph import Graph, GraphBackups

Engine = typing.Literal["rbab", "reachable"]

# Up to so many variables, a policy covers every state unless asked otherwise.
WHOLE_VARIABLES = 12
# With more outcomes to an action than this, listing them costs more than backing up by rules.
MANY_OUTCOMES = 64
MAX_RULE_ACTIONS = 1000
PROBE_VARIABLES = 18
PATIENT_SWEEPS = 1000


def solve(
    model: Model,
    criterion: Criterion,
    budget: Budget | None = None,
    *,
    whole: bool | None = None,
    start: Policy | None = None,
    engine: Engine | None = None,
) -> Policy:
    """An optimal policy, or `TooLarge` if finding one would pass the budget's memory.

    A `whole` policy covers every state, not only those that can be reached from the initial one.
    `start`, the policy of an earlier version of the model, shortens discounted iteration.
    """
    budget = budget or Budget()
    whole = len(model.variables) <= WHOLE_VARIABLES if whole is None else whole
    engines = [engine] if engine else _engines(model, criterion, whole)
    refusals = []
    try:
        if (
            not (engine or whole)
            and engines[0] == "rbab"
            and len(model.variables) >= PROBE_VARIABLES
        ):
            # Few of the states may be reachable, and finding out is cheap beside sweeping them all.
            probe = replace(budget, memory=min(budget.memory, 16 << len(model.variables), 2**27))
            with suppress(TooLarge):
                return _by_graph(model, criterion, probe, start, whole)
        for name in engines:
            try:
                if name == "reachable":
                    return _by_graph(model, criterion, budget, start, whole)
                if criterion != MaxProbability() or name == engines[-1]:
                    return _by_rules(model, criterion, budget, start)
                # Sweeps may crawl toward a probability, and the graph has a remedy for that.
                brief = replace(budget, sweeps=min(budget.sweeps, PATIENT_SWEEPS))
                policy = _by_rules(model, criterion, brief, start)
                if policy.error <= budget.tolerance:
                    return policy
                engines.append("rbab")  # The last resort, if the graph does not fit.
            except TooLarge as refusal:
                refusals.append(refusal.with_traceback(None))  # Its frames hold the arrays.
    except MemoryError:
        raise PlanningError("the computer ran out of memory below the planner's limit") from None
    raise refusals[0]


def _engines(model: Model, criterion: Criterion, whole: bool) -> list[Engine]:
    """The engines to try, the likelier to be quick first."""
    count, actions = len(model.variables), len(model.actions)
    if count > MAX_VARIABLES or actions > MAX_RULE_ACTIONS:
        return ["reachable"]
    outcomes = max((most_outcomes(action.effect) for action in model.actions), default=0)
    sizes = [_nodes(action.effect) for action in model.actions]
    if outcomes > max([MANY_OUTCOMES, *sizes]):
        return ["rbab"] if outcomes > MANY_OUTCOMES**4 else ["rbab", "reachable"]
    # A rule costs about ten listed choices. The graph's bounds on a probability close faster.
    choices = actions << count
    if whole and choices > 10 * sum(sizes) and (isinstance(criterion, MaxReward) or choices > 8000):
        return ["rbab", "reachable"]
    return ["reachable", "rbab"]


def _nodes(effect: Effect) -> int:
    return 1 + sum(map(_nodes, children(effect)))


def _by_rules(model: Model, criterion: Criterion, budget: Budget, start: Policy | None) -> Policy:
    model.check()
    reaching = isinstance(criterion, MaxProbability)
    if reaching:
        actions = [replace(action, effect=only(Literal, action.effect)) for action in model.actions]
        model = replace(model, actions=actions, goal_reward=float(criterion.horizon is not None))
    backups = DenseBackups(model, budget, _vectors(criterion))
    if reaching and criterion.horizon is None:
        result = dense_goals.goal_probability(backups, budget)
    else:
        result = _iterate(backups, criterion, budget, _guess(model, start))
    if reaching:
        result.values[backups.goal] = 1
    codes = StateCodes(model.variables)
    places = [codes.encode(state) for state in model.initial_states]
    return _policy(model, criterion, "rbab", result, places)


def _by_graph(
    model: Model, criterion: Criterion, budget: Budget, start: Policy | None, whole: bool
) -> Policy:
    reaching, count = isinstance(criterion, MaxProbability), len(model.variables)
    unbounded = reaching and criterion.horizon is None
    state_bytes = STATE_BYTES if unbounded else 8 * _vectors(criterion)
    if whole:
        budget.reserve((state_bytes + 200) * 2.0 ** min(count, 99), f"there are 2^{count} states")
    try:
        initial = list(map(StateCodes(model.variables).encode, model.initial_states))
        graph = Graph(
            model, range(2**count) if whole else initial, not reaching, budget, state_bytes
        )
    except KeyError:
        model.check()  # Only now, as checking takes as long as compiling.
        raise
    if unbounded:
        result = goal_probability(graph, budget)
    else:
        backups = GraphBackups(graph, 1.0 if reaching else model.goal_reward)
        result = _iterate(backups, criterion, budget, _guess(model, start) if whole else None)
    if reaching:
        result.values[graph.goal] = 1
    if whole:
        return _policy(model, criterion, "reachable", result, initial)
    policy = _policy(model, criterion, "reachable", result, list(range(len(initial))))
    return replace(policy, states=graph.states.reshape(graph.size, -1))


def _vectors(criterion: Criterion) -> int:
    return iteration.VECTORS if criterion.horizon is None else 4 + criterion.horizon // 2


def _guess(model: Model, start: Policy | None) -> Floats | None:
    if start and start.states is None and tuple(start.variables) == model.variables:
        return start.values
    return None


def _iterate(
    backups: Backups, criterion: Criterion, budget: Budget, guess: Floats | None
) -> Result:
    discount = criterion.discount if isinstance(criterion, MaxReward) else 1.0
    if criterion.horizon is None:
        return iteration.discounted(backups, discount, budget, guess)
    return iteration.finite_horizon(backups, discount, criterion.horizon, budget)


def _policy(
    model: Model, criterion: Criterion, engine: Engine, result: Result, initial: list[int]
) -> Policy:
    value = float(np.dot(list(model.initial_states.values()), result.values[initial]))
    names = tuple(action.name for action in model.actions)
    return Policy(
        model.variables,
        names,
        criterion,
        value,
        result.error,
        engine,
        result.values,
        result.choices,
        None,
    )
