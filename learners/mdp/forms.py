"""JSON forms of models, actions and criteria. docs/planner.md describes them."""

from collections.abc import Mapping
from typing import Any

from .effects import Chance, Effect, Reward, Together, When, chance, together, when
from .errors import PlanningError
from .formulas import FALSE, TRUE, AllOf, Formula, Literal, all_of, any_of, negate
from .model import Action, Criterion, MaxProbability, MaxReward, Model

MAX_DEPTH = 100


def model_to_json(model: Model) -> dict[str, Any]:
    return {
        "variables": list(model.variables),
        "actions": [action_to_json(action) for action in model.actions],
        "initial": _effect_form(model.initial),
        "goal": _formula_form(model.goal),
        "goal_reward": model.goal_reward,
    }


def model_from_json(form: object) -> Model:
    fields = _fields(form, "a model", {"variables", "actions"}, {"initial", "goal", "goal_reward"})
    model = Model(
        [_name(name) for name in _list(fields["variables"])],
        [action_from_json(action) for action in _list(fields["actions"])],
        _effect(fields.get("initial", []), 0),
        _formula(fields.get("goal", False), 0),
        _number(fields.get("goal_reward", 0)),
    )
    model.check()
    return model


def action_to_json(action: Action) -> dict[str, Any]:
    return {
        "name": action.name,
        "precondition": _formula_form(action.precondition),
        "effect": _effect_form(action.effect),
    }


def action_from_json(form: object) -> Action:
    fields = _fields(form, "an action", {"name", "effect"}, {"precondition"})
    name = _name(fields["name"])
    try:
        precondition = _formula(fields.get("precondition", True), 0)
        return Action(name, _effect(fields["effect"], 0), precondition)
    except PlanningError as error:
        raise PlanningError(f"in action {name!r}, {error}") from None


def criterion_to_json(criterion: Criterion) -> dict[str, Any]:
    if isinstance(criterion, MaxProbability):
        return {"name": "maxprob", "horizon": criterion.horizon}
    return {"name": "reward", "discount": criterion.discount, "horizon": criterion.horizon}


def criterion_from_json(form: object) -> Criterion:
    """With neither a discount nor a horizon, rewards are discounted by 0.95."""
    fields = _fields(form, "a criterion", {"name"}, {"discount", "horizon"})
    discount, horizon = fields.get("discount"), fields.get("horizon")
    if fields["name"] == "maxprob":
        if discount not in (None, 1):
            raise PlanningError("a discount applies to the reward criterion, not to maxprob")
        return MaxProbability(horizon)
    if fields["name"] != "reward":
        raise PlanningError(f"the criterion is maxprob or reward, not {_show(fields['name'])}")
    if discount is None:
        discount = 0.95 if horizon is None else 1.0
    return MaxReward(_number(discount), horizon)


def _formula_form(formula: Formula) -> Any:
    if isinstance(formula, Literal):
        return formula.variable if formula.value else {"not": formula.variable}
    if not formula.parts:
        return formula == TRUE
    parts = [_formula_form(part) for part in formula.parts]
    return parts if isinstance(formula, AllOf) else {"or": parts}


def _effect_form(effect: Effect) -> Any:
    match effect:
        case Reward(amount):
            return {"reward": amount}
        case When(condition, then):
            return {"when": _formula_form(condition), "then": _effect_form(then)}
        case Chance(branches):
            return {"chance": [[p, _effect_form(branch)] for p, branch in branches]}
        case Together(parts):
            return [_effect_form(part) for part in parts]
    return _formula_form(effect)


def _formula(form: object, depth: int) -> Formula:
    _check_depth(depth)
    match form:
        case bool():
            return TRUE if form else FALSE
        case str():
            return Literal(form)
        case [*parts]:
            return all_of(_formula(part, depth + 1) for part in parts)
        case {"or": [*parts], **others} if not others:
            return any_of(_formula(part, depth + 1) for part in parts)
        case {"not": part, **others} if not others:
            return negate(_formula(part, depth + 1))
    raise PlanningError(f"{_show(form)} is not a condition")


def _effect(form: object, depth: int) -> Effect:
    _check_depth(depth)
    match form:
        case str():
            return Literal(form)
        case [*parts]:
            return together(_effect(part, depth + 1) for part in parts)
        case {"not": str(name), **others} if not others:
            return Literal(name, False)
        case {"reward": amount, **others} if not others:
            return Reward(_number(amount))
        case {"when": condition, "then": then, **others} if not others:
            return when(_formula(condition, depth + 1), _effect(then, depth + 1))
        case {"chance": [*pairs], **others} if not others and all(
            len(_list(pair)) == 2 for pair in pairs
        ):
            return chance((_number(p), _effect(branch, depth + 1)) for p, branch in pairs)
    raise PlanningError(f"{_show(form)} is not an effect")


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise PlanningError(f"effects and conditions may be nested {MAX_DEPTH} deep at most")


def _fields(form: object, what: str, required: set[str], optional: set[str]) -> Mapping[str, Any]:
    if not isinstance(form, Mapping):
        raise PlanningError(f"{what} must be an object, not {_show(form)}")
    if missing := required - form.keys():
        raise PlanningError(f"{what} needs {min(missing)!r}")
    if unknown := form.keys() - required - optional:
        raise PlanningError(f"{what} has no field {_show(min(unknown))}")
    return form


def _list(form: object) -> list[Any]:
    if not isinstance(form, list | tuple):
        raise PlanningError(f"expected a list, not {_show(form)}")
    return list(form)


def _name(form: object) -> str:
    if not isinstance(form, str) or not form or not form.isprintable():
        raise PlanningError(f"expected a name, not {_show(form)}")
    return form


def _number(form: object) -> float:
    if isinstance(form, bool) or not isinstance(form, int | float) or not abs(form) <= 1e100:
        raise PlanningError(f"expected a number, not {_show(form)}")
    return float(form)


def _show(form: object) -> str:
    text = repr(form)
    return text if len(text) <= 60 else text[:59] + "…"
