"""Numbers in PPDDL: constants, fixed functions, and the fluent that counts as reward."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterator
from functools import reduce

from .declarations import Declarations
from .syntax import Form

# The objects given to the variables in scope, in order.
type Binding = tuple[str, ...]
type Number = Callable[[Binding], float]

UPDATES = ("increase", "decrease", "assign", "scale-up", "scale-down")
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?(/0*[1-9]\d*)?")


class Numbers:
    def __init__(self, declared: Declarations) -> None:
        self._declared = declared
        self.values: dict[str, float] = {}  # From :init, by "function argument…".
        self._changing = {name for s in declared.schemas.values() for name in _updated(s.source)}
        self._weights = {"reward": 1.0, "total-cost": -1.0}
        if metric := declared.single(":metric"):
            direction, measure = metric.arguments(2)
            if direction not in ("maximize", "minimize"):
                raise metric.error("a metric starts with maximize or minimize")
            name = _fluent(measure)
            if name in self._changing or name in self._weights:
                if isinstance(measure, Form) and len(measure) > 1:
                    raise metric.error("the metric must be a function without arguments")
                self._weights = {name: 1.0 if direction == "maximize" else -1.0}
            elif name not in ("goal-achieved", "goal-probability"):
                declared.warn(metric.at("ignored this metric, as it is not one fluent"))
        self.goal_weight = self._weights.get("reward", 1.0)

    def weight(self, update: Form) -> float:
        """The reward for each unit of an update such as (increase (reward) 2)."""
        name = _fluent(update.arguments(2)[0])
        if name != "reward" and name not in self._declared.functions:
            self._declared.warn(f"{update.file}: the function {name} is not declared")
        if name not in self._weights:
            self._declared.warn(f"{update.file}: ignored {name}, as it is not the metric")
            return 0.0
        if update.head not in ("increase", "decrease"):
            raise update.error(f"{name} can only be increased or decreased")
        return self._weights[name] if update.head == "increase" else -self._weights[name]

    def number(
        self, item: Form | str, parent: Form, namer: Callable[[Form], Callable[..., str]]
    ) -> Number:
        if isinstance(item, str):
            if not _NUMBER.fullmatch(item):
                raise parent.error(f"expected a number such as 0.25 or 1/4, not {item[:40]}")
            top, _, bottom = item.partition("/")
            value = float(top) / float(bottom or 1)
            if not math.isfinite(value):
                raise parent.error(f"{item[:40]} is too large")
            return lambda _: value
        if item.head in ARITHMETIC and len(item) > 1:
            terms = [self.number(term, item, namer) for term in item[1:]]
            if item.head == "-" and len(terms) == 1:
                return lambda binding: -terms[0](binding)

            def calculate(binding: Binding) -> float:
                try:
                    return reduce(ARITHMETIC[item.head], (term(binding) for term in terms))
                except ZeroDivisionError:
                    raise item.error("division by zero") from None

            return calculate
        if item.head in self._changing:
            raise item.error(f"actions change {item.head}: numeric state is not supported")
        if item.head not in self._declared.functions:
            raise item.error(f"expected a number, not ({item.head} …)")
        name = namer(item)

        def look_up(binding: Binding) -> float:
            if name(*binding) not in self.values:
                raise item.error(f"({name(*binding)}) has no value in :init")
            return self.values[name(*binding)]

        return look_up


def _fluent(item: Form | str) -> str:
    return item if isinstance(item, str) else item.head


def _updated(form: Form) -> Iterator[str]:
    if form.head in UPDATES and len(form) == 3 and not str(form[1]).startswith("?"):
        yield _fluent(form[1])
    for item in form:
        if isinstance(item, Form):
            yield from _updated(item)
