"""Boolean relations and their polymorphisms (Zanuttini 2011, 2.2 and 8.4.3).

A tuple, like an assignment, is an integer whose bit i is the value of variable i.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

MAX_ARITY = 12
MAX_COMBINATIONS = 2_000_000


class LogicError(ValueError):
    """A relation, formula or example that is malformed or too large."""


def bits(text: str) -> int:
    """The assignment written as in the thesis: "100" sets the first variable only."""
    if not text or set(text) - {"0", "1"}:
        raise LogicError(f"{text!r} is not a string of 0s and 1s")
    return int(text[::-1], 2)


def written(assignment: int, variables: int) -> str:
    return "".join(str(assignment >> variable & 1) for variable in range(variables))


def members(mask: int) -> list[int]:
    """The variables that are set in `mask`."""
    return [variable for variable in range(mask.bit_length()) if mask >> variable & 1]


def mask_of(variables: Iterable[int]) -> int:
    return sum(1 << variable for variable in set(variables))


def restricted(assignment: int, scope: Sequence[int]) -> int:
    """The tuple that `assignment` gives to a sequence of variables."""
    return sum((assignment >> variable & 1) << place for place, variable in enumerate(scope))


@dataclass(frozen=True)
class Relation:
    arity: int
    tuples: frozenset[int]

    def __post_init__(self) -> None:
        if not 1 <= self.arity <= MAX_ARITY:
            raise LogicError(f"a relation's arity is 1 to {MAX_ARITY}, not {self.arity}")
        if not all(0 <= row < 1 << self.arity for row in self.tuples):
            raise LogicError(f"a tuple does not fit a relation of arity {self.arity}")

    @classmethod
    def of(cls, text: str) -> Relation:
        """The relation with the tuples listed, as in "00 01 11"."""
        rows = text.replace(",", " ").split()
        if len(set(map(len, rows))) != 1:
            raise LogicError("a relation needs one or more tuples, all of one length")
        return cls(len(rows[0]), frozenset(map(bits, rows)))

    def __str__(self) -> str:
        return "{" + ", ".join(sorted(written(row, self.arity) for row in self.tuples)) + "}"


FALSE = Relation.of("0")
TRUE = Relation.of("1")
EQUAL = Relation.of("00 11")


@dataclass(frozen=True)
class Operation:
    """A Boolean function, which returns None where it is undefined."""

    arity: int
    function: Callable[..., int | None]

    def apply(self, rows: Sequence[int], width: int) -> int | None:
        """The function applied to each coordinate, or None if it is undefined on one."""
        image = 0
        for place in range(width):
            value = self.function(*(row >> place & 1 for row in rows))
            if value is None:
                return None
            image |= value << place
        return image

    def escape(self, relation: Relation) -> int | None:
        """A tuple outside `relation` that this makes from tuples inside it, if any."""
        if len(relation.tuples) ** self.arity > MAX_COMBINATIONS:
            raise LogicError(f"more than {MAX_COMBINATIONS:,} combinations of tuples to check")
        for rows in product(sorted(relation.tuples), repeat=self.arity):
            image = self.apply(rows, relation.arity)
            if image is not None and image not in relation.tuples:
                return image
        return None

    def preserves(self, *language: Relation) -> bool:
        """Whether this is a (partial) polymorphism of each relation (Definition 2.10)."""
        return all(self.escape(relation) is None for relation in language)


NOT = Operation(1, lambda x: 1 - x)
AND = Operation(2, lambda x, y: x & y)
OR = Operation(2, lambda x, y: x | y)
MAJORITY = Operation(3, lambda x, y, z: (x + y + z) // 2)
MINORITY = Operation(3, lambda x, y, z: x ^ y ^ z)
