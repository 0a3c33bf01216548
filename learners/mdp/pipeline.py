"""An action's backup compiled to a few array operations (Zanuttini 2011, 5.4 and 5.6).

Conjuncts that write the same variables form a group, and groups are ordered so that few
variables are primed and unprimed at once. The rules are linear, so applying them once to
indicator functions turns a small group into a table, and its backup into one matrix product.
A large group is backed up by the rules each time.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from .conflicts import conflicts
from .effects import Effect, parts_of, read, together, written
from .rbab import Floats, Rules

# Groups are merged while the product stays cheaper than another pass over the array.
MERGED_WRITES = 5
MERGED_TABLE_AXES = 12
TABLE_AXES = 15


class Axis(NamedTuple):
    variable: str
    primed: bool


class Group(NamedTuple):
    effects: tuple[Effect, ...]
    writes: frozenset[str]
    reads: frozenset[str]

    def joined(self, other: Group) -> Group:
        return Group(
            self.effects + other.effects, self.writes | other.writes, self.reads | other.reads
        )

    @property
    def table_axes(self) -> int:
        return len(self.reads | self.writes) + len(self.writes)

    def after(self, axes: Sequence[Axis]) -> set[Axis]:
        """The axes of an array once this group is backed up."""
        kept = {axis for axis in axes if not (axis.primed and axis.variable in self.writes)}
        return kept | {Axis(name, False) for name in self.reads | self.writes}


class Pipeline:
    """Maps values to their expectation after an effect that has no rewards."""

    def __init__(self, variables: Sequence[str], effect: Effect) -> None:
        writes = written(effect)
        axes = [Axis(name, name in writes) for name in variables]
        self.steps: list[_Product | _ByRules] = []
        for group in _ordered(_groups(effect), axes):
            step = _Product if group.table_axes <= TABLE_AXES else _ByRules
            self.steps.append(step(variables, group, axes))
            axes = self.steps[-1].axes
        self._shape = (2,) * len(variables)
        self._order = [axes.index(Axis(name, False)) for name in variables]
        self.widest = max((step.entries for step in self.steps), default=0.0)
        self.tables = sum(step.table_entries for step in self.steps)

    def expectation(self, values: Floats, lucky: bool = False) -> Floats:
        """The result has an axis for each variable, and may be a view of `values`.

        With `lucky` it is the highest value that can follow. None may then be negative.
        """
        array = values.reshape(self._shape)
        for step in self.steps:
            array = step.apply(array, lucky)
        return array.transpose(self._order)


def _groups(effect: Effect) -> list[Group]:
    groups: list[Group] = []
    for part in parts_of(effect):
        group = Group((part,), frozenset(written(part)), frozenset(read(part)))
        sharing = [other for other in groups if other.writes & group.writes]
        groups = [other for other in groups if not other.writes & group.writes]
        for other in sharing:
            group = other.joined(group)
        groups.append(group)
    return groups


def _ordered(groups: list[Group], axes: Sequence[Axis]) -> list[Group]:
    """Greedily keep the array narrow, merging neighbours while their table is small."""
    ordered: list[Group] = []
    present = {axis.variable for axis in axes if not axis.primed}
    while groups:
        # Each variable that a group brings in unprimed adds an axis; each that it writes drops one.
        group = min(groups, key=lambda g: len((g.reads | g.writes) - present) - len(g.writes))
        groups = [other for other in groups if other is not group]
        present |= group.reads | group.writes
        both = ordered[-1].joined(group) if ordered else None
        if both and len(both.writes) <= MERGED_WRITES and both.table_axes <= MERGED_TABLE_AXES:
            ordered[-1] = both
        else:
            ordered.append(group)
    return ordered


class _Product:
    def __init__(self, variables: Sequence[str], group: Group, axes: list[Axis]) -> None:
        summed = [axis for axis in axes if axis.primed and axis.variable in group.writes]
        given = [Axis(name, False) for name in variables if name in group.reads | group.writes]
        batch = [axis for axis in axes if axis in given]
        new = [axis for axis in given if axis not in batch]
        rest = [axis for axis in axes if axis not in summed and axis not in batch]
        # Finished axes go last, so that the next step finds its own near the front.
        self.axes = batch + rest + new
        self.entries = 2.0 ** max(len(axes), len(self.axes))
        self.table_entries = 2**group.table_axes
        self._order = [axes.index(axis) for axis in batch + summed + rest]
        self._blocks = (2 ** len(batch), 2 ** len(summed), 2 ** len(rest))
        self._shape = (2,) * len(self.axes)
        self._group, self._summed, self._given = group, summed, batch + new

    @cached_property
    def _table(self) -> Floats:
        """P(next values of the written variables | state), as [batch, summed, new]."""
        rules = Rules([axis.variable for axis in self._given])
        outcomes = self._blocks[1]
        indicators = np.ones((outcomes,) + (1,) * (2 * rules.count))
        for place, axis in enumerate(reversed(self._summed)):
            shape = [outcomes] + [1] * (2 * rules.count)
            shape[rules.primed[axis.variable]] = 2
            bit = np.arange(outcomes)[:, None] >> place & 1
            indicators = indicators * (bit == np.arange(2)).reshape(shape)
        table = rules.by_state(rules.backup(together(self._group.effects), indicators))
        return table.reshape(outcomes, self._blocks[0], -1).transpose(1, 0, 2).copy()

    def apply(self, array: Floats, lucky: bool) -> Floats:
        blocks = array.transpose(self._order).reshape(self._blocks)
        if lucky:
            pairs = zip(blocks.swapaxes(0, 1), self._table.swapaxes(0, 1) > 0, strict=True)
            product: Floats = reduce(np.maximum, (v[..., None] * can[:, None] for v, can in pairs))
        else:
            product = blocks.transpose(0, 2, 1) @ self._table
        return product.reshape(self._shape)


class _ByRules:
    table_entries = 0

    def __init__(self, variables: Sequence[str], group: Group, axes: list[Axis]) -> None:
        self._rules = {lucky: Rules(variables, lucky) for lucky in (False, True)}
        self._effect = together(group.effects)
        self._contested = [conflict.variable for conflict in conflicts(self._effect)]
        every = [Axis(name, primed) for primed in (False, True) for name in variables]
        after = group.after(axes)
        self.axes = [axis for axis in every if axis in after]
        self._keep = {axis.variable for axis in after if axis.primed}
        self._order = [axes.index(axis) for axis in every if axis in axes]
        self._before = [2 if axis in axes else 1 for axis in every]
        self._after = [2 if axis in after else 1 for axis in every]
        widest = {*axes, *(Axis(name, False) for name in group.reads)}
        self.entries = 2.0 ** len(widest) * 1.5 ** len(self._contested)

    def apply(self, array: Floats, lucky: bool) -> Floats:
        function = array.transpose(self._order).reshape(self._before)
        function = self._rules[lucky].backup(self._effect, function, self._keep, self._contested)
        return np.broadcast_to(function, self._after).squeeze()
