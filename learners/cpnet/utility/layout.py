"""Which tables a utility may have, and where their weights lie in one vector.

Every weight multiplies one context column by one feature of the option. Keeping that product
form is what makes hundreds of choices quick to fit.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from .tables import Codes, Context, Floats, Scope, Utility, Variable

# How likely a dependency is before any evidence.
ON_CONTEXT = 0.3
ON_ATTRIBUTE = 0.1
_MOST_PATTERNS = 6  # on each side of a large table between attributes


class Block(NamedTuple):
    """One table's weights."""

    scope: Scope
    weights: slice
    bases: tuple[Floats, ...]  # for each variable of the scope
    prior: float  # the probability that the table is needed


class Layout:
    """A table for each attribute, and one for each of `links` (by default, every pair)."""

    def __init__(
        self,
        attributes: Sequence[Variable],
        contexts: Sequence[Variable] = (),
        links: Mapping[Scope, float] | None = None,
    ) -> None:
        self.attributes, self.contexts = tuple(attributes), tuple(contexts)
        self.variables = {variable.name: variable for variable in (*attributes, *contexts)}
        self.columns = {variable.name: column for column, variable in enumerate(attributes)}
        if links is None:
            links = dict.fromkeys(combinations(self.columns, 2), ON_ATTRIBUTE)
            links |= dict.fromkeys(product([v.name for v in contexts], self.columns), ON_CONTEXT)

        context_columns, self.context_width = {}, 1  # column 0 is the constant 1
        for variable in contexts:
            end = self.context_width + variable.broad_basis.shape[1]
            context_columns[variable.name] = range(self.context_width, end)
            self.context_width = end

        self._rows: dict[tuple[int, ...], Floats] = {}
        self.blocks: list[Block] = []
        self._lookups: list[tuple[list[int], list[int], Floats]] = []
        self.feature_width = 0
        features: dict[Scope, range] = {}
        places: list[tuple[int, int]] = []
        own: dict[Scope, float] = {(name,): 1.0 for name in self.columns}
        for scope, prior in {**own, **links}.items():
            parts = [self.variables[name] for name in scope]
            bases = tuple(v.basis if len(scope) == 1 else v.broad_basis for v in parts)
            if scope[0] in self.columns and len(scope) == 2 and min(b.shape[1] for b in bases) > 1:
                bases = tuple(basis[:, :_MOST_PATTERNS] for basis in bases)
            if scope[0] in context_columns:
                broad = features[scope[1:]][: bases[1].shape[1]]
                added = list(product(context_columns[scope[0]], broad))
            else:
                features[scope] = self._add_features(scope, bases)
                added = list(product([0], features[scope]))
            weights = slice(len(places), len(places) + len(added))
            self.blocks.append(Block(scope, weights, bases, prior))
            places += added
        self.size = len(places)
        self.context_of, self.feature_of = np.array(places).T

    def _add_features(self, scope: Scope, bases: tuple[Floats, ...]) -> range:
        cells = bases[0] if len(scope) == 1 else np.kron(*bases)
        start, self.feature_width = self.feature_width, self.feature_width + cells.shape[-1]
        columns = [self.columns[name] for name in scope]
        self._lookups.append((columns, [len(basis) for basis in bases], cells.astype(np.float32)))
        return range(start, self.feature_width)

    def features(self, options: Codes) -> Floats:
        parts = []
        for columns, shape, cells in self._lookups:
            index = np.ravel_multi_index([options[..., column] for column in columns], shape)
            parts.append(cells.take(index, axis=0))
        return np.concatenate(parts, axis=-1)

    def context_row(self, context: Context) -> Floats:
        values = tuple(context.get(variable.name, 0) for variable in self.contexts)
        if values not in self._rows:
            rows = [v.broad_basis[value] for v, value in zip(self.contexts, values, strict=True)]
            self._rows[values] = np.concatenate([[1.0], *rows])
        return self._rows[values]

    def design(self, options: Codes, context: Context) -> Floats:
        """The matrix that turns weights into the options' scores, less `expected`."""
        rows = self.features(options)[:, self.feature_of]
        return np.asarray(rows * self.context_row(context)[self.context_of])

    def expected(self, options: Codes) -> Floats:
        """The options' scores before any evidence."""
        scores = np.zeros(options.shape[:-1])
        for column, variable in enumerate(self.attributes):
            if variable.expected:
                scores += np.array(variable.expected)[options[..., column]]
        return scores

    def utility(self, weights: Floats) -> Utility:
        tables: dict[Scope, Floats] = {}
        for scope, place, bases, _ in self.blocks:
            if len(scope) == 1:
                tables[scope] = bases[0] @ weights[place] + (self.variables[scope[0]].expected or 0)
            else:
                tables[scope] = (
                    bases[0] @ weights[place].reshape(-1, bases[1].shape[1]) @ bases[1].T
                )
        return Utility(self.attributes, tables)
