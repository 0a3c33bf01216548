"""A utility that is a sum of tables over one or two variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Codes = NDArray[np.integer[Any]]  # a row for each option, a value's index for each attribute
Context = Mapping[str, int]  # a value's index for each context variable; 0 where not given
Scope = tuple[str, ...]  # the variables of a table, a context variable first

NO, YES, UNKNOWN = range(3)  # the values of a flag
_SMOOTH_SHARE = 0.65  # of an ordered variable's prior variance; the rest is each value's own


@dataclass(frozen=True)
class Variable:
    """An attribute of the options, or part of the context in which they are compared."""

    name: str
    values: tuple[str, ...]
    smoothing: float = 0.0  # for ordered values: how many steps apart they still feel alike
    detail: int | None = None  # how many patterns over the values a two-variable table may use
    common: tuple[float, ...] | None = None  # how often each value comes up, roughly
    expected: tuple[float, ...] | None = None  # each value's utility before any evidence
    flag: float | None = None  # for "no", "yes" and "unknown": how often it is "yes"

    @classmethod
    def of_flag(cls, name: str, share: float) -> Variable:
        """A context that changes nothing unless it holds. If unknown, it counts by its share."""
        return cls(name, ("no", "yes", "unknown"), flag=share)

    @property
    def shares(self) -> Floats:
        counts = np.array(self.common or [1.0] * len(self.values))
        return np.asarray(counts / counts.sum())

    @cached_property
    def typical(self) -> list[int]:
        """The values that are not rare."""
        return np.flatnonzero(self.shares > self.shares.max() / 10).tolist()

    @cached_property
    def basis(self) -> Floats:
        """Patterns over the values, broadest first, whose weights are independent a priori."""
        if self.flag:
            return np.array([[0.0], [1.0], [self.flag]])
        size = len(self.values)
        kernel = np.eye(size)
        if self.smoothing:
            steps = np.subtract.outer(np.arange(size), np.arange(size)) / self.smoothing
            kernel = _SMOOTH_SHARE * np.exp(-(steps**2) / 2) + (1 - _SMOOTH_SHARE) * kernel
        centre = np.eye(size) - self.shares  # a constant changes no choice
        root = np.sqrt(self.shares)[:, None]
        power, patterns = np.linalg.eigh(root * (centre @ kernel @ centre.T) * root.T)
        return np.asarray((patterns[:, 1:] * np.sqrt(power[1:]) / root)[:, ::-1])

    @property
    def broad_basis(self) -> Floats:
        return self.basis[:, : self.detail]


@dataclass(frozen=True)
class Utility:
    """Scores options. Each table has an axis for each variable of its scope."""

    attributes: Sequence[Variable]
    tables: Mapping[Scope, Floats]

    @cached_property
    def columns(self) -> dict[str, int]:
        return {variable.name: column for column, variable in enumerate(self.attributes)}

    def terms(self, options: Codes, context: Context) -> dict[Scope, Floats]:
        """What each table adds to each option's score."""
        columns = self.columns
        return {
            scope: table[
                tuple(options[:, columns[v]] if v in columns else context.get(v, 0) for v in scope)
            ]
            for scope, table in self.tables.items()
        }

    def scores(self, options: Codes, context: Context) -> Floats:
        return sum(self.terms(options, context).values(), np.zeros(len(options)))

    def links(self, attribute: str) -> dict[str, Floats]:
        """The tables shared with other variables, as [other's value, attribute's value]."""
        return {
            scope[1 - scope.index(attribute)]: table if scope[1] == attribute else table.T
            for scope, table in self.tables.items()
            if len(scope) == 2 and attribute in scope
        }

    def margins(self, attribute: str, when: Mapping[str, Sequence[int]]) -> Floats:
        """The least that value [i] gains over value [j], all else being equal.

        Variables in `when` take one of the values given, and the others any value. Each table
        has one other variable, so the worst case is found table by table, and is exact.
        """
        own = self.tables[attribute,]
        least = own[:, None] - own
        for other, table in self.links(attribute).items():
            rows = table[list(when[other])] if other in when else table
            least = least + (rows[:, :, None] - rows[:, None, :]).min(axis=0)
        return least
