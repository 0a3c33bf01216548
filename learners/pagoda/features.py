"""The language of theories: features, their value hierarchies and contexts (section 3.2.1).

Each value of each feature owns one bit, and so does "unknown". A context is the integer whose
bits are the values it allows, so that "more specific than" is a test for a subset.
"""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from math import isfinite
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Value = str | int | float | bool
Context = int
Row = tuple[int, ...]  # a code for each feature
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

MOST_VALUES = 256


class PagodaError(ValueError):
    """A declaration, observation or stored theory that cannot be used."""


@dataclass(frozen=True)
class Feature:
    """Something observed, with the values it may take.

    An ordered feature has increasing numbers as values, and rules may test their ranges. A
    reading between two of them counts as the lower. `groups` names sets of values, which are the
    inner nodes of the value hierarchy.
    """

    name: str
    values: Sequence[Value]
    ordered: bool = False
    groups: Mapping[str, Sequence[Value]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", tuple(self.values))
        object.__setattr__(self, "groups", {g: tuple(v) for g, v in self.groups.items()})
        if not 1 <= len(self.values) <= MOST_VALUES:
            raise PagodaError(f"{self.name!r} needs between 1 and {MOST_VALUES} values")
        if len(set(self.values)) < len(self.values):
            raise PagodaError(f"{self.name!r} lists a value twice")
        if self.ordered and self.numbers != sorted(self.numbers):
            raise PagodaError(f"{self.name!r} is ordered, so its values must increase")
        for group, members in self.groups.items():
            if not members or not set(members) <= set(self.values):
                raise PagodaError(f"group {group!r} must hold values of {self.name!r}")

    @cached_property
    def numbers(self) -> list[float]:
        return [self._number(value) for value in self.values]

    @cached_property
    def _codes(self) -> dict[Value, int]:
        return {value: code for code, value in enumerate(self.values)}

    @cached_property
    def _loose_codes(self) -> dict[str, int]:
        return {str(value).casefold(): code for value, code in self._codes.items()}

    @property
    def unknown(self) -> int:
        return len(self.values)

    def _number(self, value: Value) -> float:
        try:
            if isfinite(number := float(value)):
                return number
        except ValueError, OverflowError:
            pass
        raise PagodaError(f"{self.name!r} takes numbers, not {value!r:.40}")

    def code(self, value: Value | None) -> int:
        if value is None:
            return self.unknown
        if value in self._codes:
            return self._codes[value]
        if self.ordered:
            return max(0, bisect_right(self.numbers, self._number(value)) - 1)
        code = self._loose_codes.get(str(value).strip().casefold())
        if code is None:
            known = ", ".join(map(str, self.values[:12]))
            raise PagodaError(f"{self.name!r} has no value {value!r:.40}; it has {known}")
        return code

    def value(self, code: int) -> Value | None:
        return None if code == self.unknown else self.values[code]

    def bits(self, values: Iterable[Value | None]) -> int:
        return sum({1 << self.code(value) for value in values})

    def span(self, first: int, last: int) -> int:
        """The bits of a range of codes, both ends included."""
        return (1 << last + 1) - (1 << first)

    def hull(self, bits: int) -> int:
        """The lowest node of the hierarchy, or the narrowest range, that holds these values."""
        anything = self.span(0, self.unknown)
        if bits >> self.unknown:
            return anything
        if self.ordered:
            nodes = [self.span((bits & -bits).bit_length() - 1, bits.bit_length() - 1)]
        else:
            nodes = [bits] if bits.bit_count() == 1 else list(map(self.bits, self.groups.values()))
        fitting = (n for n in nodes if not bits & ~n and n.bit_count() < self.unknown)
        return min(fitting, key=int.bit_count, default=anything)

    def words(self, bits: int) -> str:
        codes = members(bits & ~(1 << self.unknown))
        if not codes:
            return f"{self.name} is unknown"
        return f"{self.name} is {self._named(codes)}" + " or unknown" * (bits >> self.unknown)

    def _named(self, codes: list[int]) -> str:
        values = [self.values[code] for code in codes]
        for group, inside in self.groups.items():
            if len(values) > 1 and set(inside) == set(values):
                return group
        if self.ordered and 1 < len(codes) == codes[-1] - codes[0] + 1:
            if codes[0] == 0:
                return f"at most {values[-1]}"
            if codes[-1] == self.unknown - 1:
                return f"at least {values[0]}"
            return f"{values[0]} to {values[-1]}"
        others = [value for value in self.values if value not in values]
        if 0 < len(others) < len(values):
            return "not " + " or ".join(map(str, others))
        return " or ".join(map(str, values))

    def to_json(self) -> dict[str, Any]:
        groups = {group: list(values) for group, values in self.groups.items()}
        values = list(self.values)
        return {"name": self.name, "values": values, "ordered": self.ordered, "groups": groups}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**data)


def members(bits: int) -> list[int]:
    """The positions of the set bits, lowest first."""
    found = []
    while bits:
        lowest = bits & -bits
        found.append(lowest.bit_length() - 1)
        bits ^= lowest
    return found


class Language:
    """The features that rules may test, in a fixed order of columns."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = tuple(features)
        self.columns = {feature.name: column for column, feature in enumerate(features)}
        if len(self.columns) < len(features):
            names = [feature.name for feature in features]
            raise PagodaError(f"two features are called {max(names, key=names.count)!r}")
        *self.starts, self.width = accumulate((f.unknown + 1 for f in features), initial=0)
        self.offsets = np.array(self.starts, dtype=np.int64)
        self.fields = [
            f.span(0, f.unknown) << start for f, start in zip(features, self.starts, strict=True)
        ]
        self.anything: Context = (1 << self.width) - 1
        self.unknown: Row = tuple(feature.unknown for feature in features)

    def column(self, name: str) -> int:
        if name not in self.columns:
            raise PagodaError(f"there is no feature called {name!r:.40}")
        return self.columns[name]

    def row(self, situation: Mapping[str, Value | None]) -> Row:
        """The codes of a situation. Features that it leaves out are unknown."""
        codes = list(self.unknown)
        for name, value in situation.items():
            column = self.column(name)
            codes[column] = self.features[column].code(value)
        return tuple(codes)

    def point(self, row: Row) -> Context:
        """The context that holds this one situation."""
        return sum(1 << start + code for start, code in zip(self.starts, row, strict=True))

    def allowed(self, context: Context, column: int) -> int:
        return (context & self.fields[column]) >> self.starts[column]

    def narrowed(self, context: Context, column: int, bits: int) -> Context:
        return context & (~self.fields[column] | bits << self.starts[column])

    def tested(self, context: Context) -> list[int]:
        return [column for column, bits in enumerate(self.fields) if bits & ~context]

    def is_empty(self, context: Context) -> bool:
        return not all(context & bits for bits in self.fields)

    def generalised(self, one: Context, other: Context) -> Context:
        """The least general context above both, climbing hierarchies and widening ranges."""
        context = one | other
        for column in self.tested(context):
            bits = self.allowed(context, column)
            if bits not in (self.allowed(one, column), self.allowed(other, column)):
                context |= self.features[column].hull(bits) << self.starts[column]
        return context

    def context(self, conditions: Mapping[str, Value | Iterable[Value | None]]) -> Context:
        """The context in which each named feature has a value, one of several, or a group's."""
        context = self.anything
        for name, wanted in conditions.items():
            column = self.column(name)
            feature = self.features[column]
            if isinstance(wanted, str | int | float):
                wanted = feature.groups.get(str(wanted), [wanted])
            context = self.narrowed(context, column, feature.bits(wanted))
        return context

    def conditions(self, context: Context) -> dict[str, list[Value | None]]:
        """The inverse of `context`."""
        return {
            self.features[column].name: [
                self.features[column].value(code) for code in members(self.allowed(context, column))
            ]
            for column in self.tested(context)
        }

    def words(self, context: Context) -> str:
        tests = (self.features[c].words(self.allowed(context, c)) for c in self.tested(context))
        return " and ".join(tests)

    def matrix(self, contexts: Sequence[Context]) -> NDArray[np.uint8]:
        """A line of zeros and ones for each context."""
        size = self.width // 8 + 1
        packed = np.frombuffer(b"".join(c.to_bytes(size, "little") for c in contexts), np.uint8)
        return np.unpackbits(packed.reshape(-1, size), axis=1, count=self.width, bitorder="little")
