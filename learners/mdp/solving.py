"""Choosing an engine and solving."""

from dataclasses import replace

from . import dense, iteration
from .budget import Budget
from .effects import only
from .formulas import Literal
from .model import Criterion, MaxProbability, Model, StateCodes
from .policy import Policy


def solve(
    model: Model, criterion: Criterion, budget: Budget | None = None, *, start: Policy | None = None
) -> Policy:
    model.check()
    budget = budget or Budget()
    if isinstance(criterion, MaxProbability):
        actions = [replace(a, effect=only(Literal, a.effect)) for a in model.actions]
        model = replace(
            model, actions=actions, goal_reward=0.0 if criterion.horizon is None else 1.0
        )
    backups = dense.DenseBackups(model, budget, iteration.VECTORS)
    if criterion.horizon is not None:
        result = iteration.finite_horizon(
            backups, getattr(criterion, "discount", 1.0), criterion.horizon, budget
        )
    elif isinstance(criterion, MaxProbability):
        result = dense.goal_probability(backups, budget)
    else:
        result = iteration.discounted(
            backups, criterion.discount, budget, start.values if start else None
        )
    if isinstance(criterion, MaxProbability):
        result.values[backups.goal] = 1
    codes = StateCodes(model.variables)
    value = sum(p * float(result.values[codes.encode(s)]) for s, p in model.initial_states.items())
    names = tuple(a.name for a in model.actions)
    return Policy(
        model.variables,
        names,
        criterion,
        value,
        result.error,
        "rbab",
        result.values,
        result.choices,
        None,
    )
