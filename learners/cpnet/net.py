"""Conditional preference networks (Zanuttini 2011, section 2.3).

The thesis has Boolean variables. Here a variable has any finite list of values, and a row of its
table is a strict partial order on them, so a row may be missing, partial or total.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, product
from math import prod
from types import MappingProxyType
from typing import Any, NamedTuple

Variables = Mapping[str, Sequence[str]]  # each variable's values
Outcome = Mapping[str, str]  # a value for each variable
Order = frozenset[tuple[str, str]]  # (better, worse) pairs

MAX_VALUES = 100
MAX_ROWS = 500_000  # in all the tables of a net


class CPNetError(ValueError):
    """A net, an outcome or a question that makes no sense, or is past a limit."""


class Rule(NamedTuple):
    """Where `when` holds and all else is equal, each value in `order` beats those after it."""

    variable: str
    order: tuple[str, ...]
    when: Outcome = MappingProxyType({})


@dataclass(frozen=True)
class Table:
    """An order on one variable's values for some assignments to its parents."""

    parents: tuple[str, ...] = ()
    rows: Mapping[tuple[str, ...], Order] = field(default_factory=dict)

    def order(self, outcome: Outcome) -> Order:
        return self.rows.get(tuple(outcome[parent] for parent in self.parents), frozenset())


class CPNet:
    """A CP-net, which may be incomplete or cyclic.

    A variable's parents are those that its rules mention. A rule that is silent on one of them
    holds for all its values. A variable without rules is irrelevant, or is context.
    """

    def __init__(self, variables: Variables, rules: Iterable[Rule] = ()) -> None:
        self.variables = {name: tuple(values) for name, values in variables.items()}
        for name, values in self.variables.items():
            if not 1 <= len(set(values)) == len(values) <= MAX_VALUES:
                raise CPNetError(f"{name!r} needs 1 to {MAX_VALUES} values, all different")
        self.rules = tuple(rules)
        self._rules_on: dict[str, list[Rule]] = {}
        for rule in self.rules:
            self.check_rule(rule)
            self._rules_on.setdefault(rule.variable, []).append(rule)
        self._rows = 0
        self.tables = {name: self._table(name, group) for name, group in self._rules_on.items()}

    def check_rule(self, rule: Rule) -> None:
        if len(rule.order) < 2:
            raise CPNetError(f"a rule on {rule.variable!r} must order at least two values")
        if len(set(rule.order)) < len(rule.order):
            raise CPNetError(f"a rule on {rule.variable!r} names a value twice")
        if rule.variable in rule.when:
            raise CPNetError(f"{rule.variable!r} cannot depend on itself")
        self.check(rule.when, partial=True)
        for value in rule.order:
            self.check({rule.variable: value}, partial=True)

    def _table(self, name: str, rules: Sequence[Rule]) -> Table:
        parents = tuple(sorted({parent for rule in rules for parent in rule.when}))
        rows: dict[tuple[str, ...], set[tuple[str, str]]] = {}
        for rule in rules:
            choices = [(rule.when[p],) if p in rule.when else self.variables[p] for p in parents]
            self._rows += prod(map(len, choices))
            if self._rows > MAX_ROWS:
                raise CPNetError(f"with that of {name!r}, the tables have over {MAX_ROWS:,} rows")
            for key in product(*choices):
                rows.setdefault(key, set()).update(pairwise(rule.order))
        closed: dict[Order, Order] = {}
        table: dict[tuple[str, ...], Order] = {}
        for key, pairs in rows.items():
            stated = frozenset(pairs)
            if stated not in closed:
                try:
                    closed[stated] = closure(stated)
                except CycleError as error:
                    where = "".join(f", {p}={v}" for p, v in zip(parents, key, strict=True))
                    loop = " > ".join(reversed(error.args[1]))
                    raise CPNetError(f"the rules on {name!r} conflict: {loop}{where}") from None
            table[key] = closed[stated]
        return Table(parents, table)

    def check(self, outcome: Outcome, partial: bool = False) -> None:
        """Refuse unknown variables and values and, unless `partial`, missing variables."""
        for name, value in outcome.items():
            if name not in self.variables:
                raise CPNetError(f"there is no variable {name!r}")
            if value not in self.variables[name]:
                known = ", ".join(self.variables[name])
                raise CPNetError(f"{name!r} has no value {value!r}; it has {known}")
        if not partial and len(outcome) < len(self.variables):
            missing = next(name for name in self.variables if name not in outcome)
            raise CPNetError(f"no value is given for {missing!r}")

    def rules_on(self, variable: str) -> Sequence[Rule]:
        return self._rules_on.get(variable, ())

    def parents(self, variable: str) -> tuple[str, ...]:
        return self.tables[variable].parents if variable in self.tables else ()

    def order(self, variable: str, outcome: Outcome) -> Order:
        """Every (better, worse) pair of values of `variable`, given its parents in `outcome`."""
        return self.tables[variable].order(outcome) if variable in self.tables else frozenset()

    def prefers(self, variable: str, better: str, worse: str, outcome: Outcome) -> bool:
        return (better, worse) in self.order(variable, outcome)

    def improvements(self, outcome: Outcome) -> Iterator[tuple[str, str]]:
        """Each (variable, value) that would make a better swap of `outcome`."""
        for name, table in self.tables.items():
            order = table.order(outcome)
            yield from ((name, v) for v in self.variables[name] if (v, outcome[name]) in order)

    @property
    def edges(self) -> list[tuple[str, str]]:
        """The (parent, child) pairs."""
        return [(parent, name) for name in self.variables for parent in self.parents(name)]

    def _sorter(self) -> TopologicalSorter[str]:
        return TopologicalSorter({name: self.parents(name) for name in self.variables})

    def cycle(self) -> list[str]:
        """A path from a variable through children back to itself, or nothing if acyclic."""
        try:
            self._sorter().prepare()
        except CycleError as error:
            return list(error.args[1])
        return []

    def parents_first(self) -> list[str]:
        """The variables of an acyclic net, each after its parents."""
        if cycle := self.cycle():
            raise CPNetError(f"this needs an acyclic net, but {' → '.join(cycle)} is a cycle")
        return list(self._sorter().static_order())

    @property
    def is_acyclic(self) -> bool:
        return not self.cycle()

    @property
    def is_tree(self) -> bool:
        return self.is_acyclic and all(len(table.parents) < 2 for table in self.tables.values())

    @property
    def is_complete(self) -> bool:
        """Whether every swap is ordered."""
        for name, values in self.variables.items():
            table = self.tables.get(name, Table())
            rows = prod(len(self.variables[parent]) for parent in table.parents)
            if 2 * sum(map(len, table.rows.values())) < rows * len(values) * (len(values) - 1):
                return False
        return True

    def __eq__(self, other: object) -> bool:
        """The same tables, however the rules were written."""
        if not isinstance(other, CPNet):
            return NotImplemented
        return (self.variables, self.tables) == (other.variables, other.tables)

    def __repr__(self) -> str:
        return f"CPNet({self.variables!r}, {list(self.rules)!r})"

    def to_json(self) -> dict[str, Any]:
        return {
            "variables": {name: list(values) for name, values in self.variables.items()},
            "rules": [
                {"variable": rule.variable, "order": list(rule.order), "when": dict(rule.when)}
                for rule in self.rules
            ],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> CPNet:
        try:
            rules = [Rule(r["variable"], tuple(r["order"]), dict(r["when"])) for r in data["rules"]]
            return cls(data["variables"], rules)
        except (KeyError, TypeError, AttributeError) as error:
            raise CPNetError(f"not the JSON form of a CP-net ({error!r})") from None


def closure(pairs: Order) -> Order:
    """The transitive closure. Raises `CycleError` if the pairs are not an order."""
    beats: dict[str, set[str]] = {}
    for better, worse in sorted(pairs):
        beats.setdefault(better, set()).add(worse)
    for value in TopologicalSorter({v: sorted(rest) for v, rest in beats.items()}).static_order():
        for worse in list(beats.get(value, ())):
            beats[value] |= beats.get(worse, set())
    return frozenset((better, worse) for better, rest in beats.items() for worse in rest)
