"""Models and actions as grounded PPDDL, each variable a predicate without arguments."""

import re
from collections.abc import Iterable
from decimal import Decimal

from ..effects import Chance, Effect, Reward, Together, When, parts_of, read, written
from ..formulas import FALSE, TRUE, AllOf, Formula, Literal, mentioned
from ..model import Action, Model

WIDTH = 88
REQUIREMENTS = "(:requirements :adl :probabilistic-effects :rewards)"
RESERVED = frozenset(
    [
        "and",
        "or",
        "not",
        "imply",
        "when",
        "forall",
        "exists",
        "probabilistic",
        "oneof",
        "increase",
        "decrease",
        "assign",
        "scale-up",
        "scale-down",
        "reward",
        "total-cost",
    ]
)


def write_ppddl(model: Model, name: str = "model") -> str:
    """A domain and a problem in one text. Names that PDDL does not allow are respelled."""
    title = _spellings([name])[name]
    writer = _Writer(model.variables)
    names = _spellings(action.name for action in model.actions)
    domain = [
        REQUIREMENTS,
        _form(":predicates", [f"({spelled})" for spelled in writer.names.values()]),
        *(writer.action(action, names[action.name]) for action in model.actions),
    ]
    facts = [p for p in parts_of(model.initial) if not isinstance(p, Literal) or p.value]
    problem = [f"(:domain {title})", _form(":init", [writer.effect(fact) for fact in facts])]
    if model.goal != FALSE:
        problem.append(_form(":goal", [writer.formula(model.goal)]))
        problem.append(f"(:goal-reward {_number(model.goal_reward)})")
    problem.append("(:metric maximize (reward))")
    sections = {"domain": domain, "problem": problem}
    return "".join(_form(f"define ({k} {title})", parts) + "\n" for k, parts in sections.items())


def write_action(action: Action) -> str:
    used = written(action.effect) | read(action.effect) | mentioned(action.precondition)
    return _Writer(sorted(used)).action(action, _spellings([action.name])[action.name])


class _Writer:
    def __init__(self, variables: Iterable[str]) -> None:
        self.names = _spellings(variables)

    def action(self, action: Action, name: str) -> str:
        fields = [f":effect {self.effect(action.effect)}"]
        if action.precondition != TRUE:
            fields.insert(0, f":precondition {self.formula(action.precondition)}")
        return _form(f":action {name}", [":parameters ()", *fields])

    def formula(self, formula: Formula) -> str:
        if isinstance(formula, Literal):
            atom = f"({self.names[formula.variable]})"
            return atom if formula.value else f"(not {atom})"
        head = "and" if isinstance(formula, AllOf) else "or"
        return _form(head, [self.formula(part) for part in formula.parts])

    def effect(self, effect: Effect) -> str:
        match effect:
            case Reward(amount):
                verb = "increase" if amount >= 0 else "decrease"
                return f"({verb} (reward) {_number(abs(amount))})"
            case When(condition, then):
                return _form("when", [self.formula(condition), self.effect(then)])
            case Chance(branches):
                pairs = [f"{_number(p)} {self.effect(branch)}" for p, branch in branches]
                return _form("probabilistic", pairs)
            case Together(parts):
                return _form("and", [self.effect(part) for part in parts])
        return self.formula(effect)


def _form(head: str, parts: list[str]) -> str:
    line = f"({' '.join([head, *parts])})"
    if len(line) <= WIDTH and "\n" not in line:
        return line
    return "\n".join([f"({head}", *parts]).replace("\n", "\n  ") + ")"


def _number(value: float) -> str:
    """PDDL has no exponents."""
    return format(Decimal(f"{value:.15g}"), "f")


def _spellings(names: Iterable[str]) -> dict[str, str]:
    spelled: dict[str, str] = {}
    taken = set(RESERVED)
    for name in names:
        plain = re.sub(r"[^a-z0-9_-]", "_", name.lower())
        plain = plain if plain[:1].isalpha() else f"x{plain}"
        while plain in taken:
            plain += "_"
        taken.add(plain)
        spelled[name] = plain
    return spelled
