"""Post's lattice of co-clones, and Schaefer's classification (Zanuttini 2011, 2.2.2).

Each co-clone is given by its plain basis (8.3.1), the clauses and equations whose conjunctions
are its relations. The order, membership and the least concept that covers some examples all
follow from that, without closing a relation under polymorphisms.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations, product

from .formulas import Clause, Parity
from .relations import MAX_ARITY, LogicError, Relation, mask_of, members

ANY = 1 << 30  # no bound on a number of literals

TRACTABLE = {
    "Horn": "IE2",
    "dual Horn": "IV2",
    "bijunctive": "ID2",
    "affine": "IL2",
    "0-valid": "II0",
    "1-valid": "II1",
}


@dataclass(frozen=True)
class CoClone:
    """Every co-clone also has equality. `a <= b` is inclusion."""

    name: str
    clauses: tuple[tuple[int, int], ...]  # the most positive and negative literals, by kind
    parity: int  # the most variables in an equation
    closed: frozenset[str]  # of "0" and "1" (has that constant tuple) and "¬" (complementive)

    def __le__(self, other: CoClone) -> bool:
        return (
            self.closed >= other.closed
            and self.parity <= other.parity
            and all(
                any(
                    ups <= most_ups and downs <= most_downs
                    for most_ups, most_downs in other.clauses
                )
                for ups, downs in self.clauses
            )
        )

    def __lt__(self, other: CoClone) -> bool:
        return self != other and self <= other

    def __contains__(self, relation: Relation) -> bool:
        return self.describe(relation) is not None

    def __str__(self) -> str:
        return self.name

    @property
    def width(self) -> int:
        """The most literals that a clause or an equation needs."""
        return max(2, self.parity, *map(sum, self.clauses))

    def describe(self, relation: Relation) -> list[Clause | Parity] | None:
        """The relation as a conjunction over the plain basis, or None if it is not a member."""
        outside = (row for row in range(1 << relation.arity) if row not in relation.tuples)
        return Hull(self, relation.tuples, relation.arity).excluding(outside)


class Hull:
    """The least relation of a co-clone that has some tuples, without listing it."""

    def __init__(self, co_clone: CoClone, tuples: Collection[int], variables: int) -> None:
        self._co_clone = co_clone
        self._variables = (1 << variables) - 1
        rows = set(tuples)
        if rows:  # the empty relation is in every co-clone
            rows |= {self._variables * int(value) for value in co_clone.closed - {"¬"}}
        if "¬" in co_clone.closed:
            rows |= {self._variables ^ row for row in rows}
        self._rows = (1 << len(rows)) - 1
        self._columns = columns(rows, variables)

    def __contains__(self, assignment: int) -> bool:
        return self.separator(assignment) is None

    def separator(self, assignment: int) -> Clause | Parity | None:
        """A member of the plain basis that the tuples satisfy and `assignment` does not."""
        return next(self._separators(assignment), None)

    def excluding(self, assignments: Iterable[int]) -> list[Clause | Parity] | None:
        """A formula of the co-clone that has the tuples and none of `assignments`, if any."""
        formula: list[Clause | Parity] = []
        for assignment in assignments:
            if all(conjunct.holds(assignment) for conjunct in formula):
                conjunct = self.separator(assignment)
                if conjunct is None:
                    return None
                formula.append(conjunct)
                if "¬" in self._co_clone.closed and isinstance(conjunct, Clause):
                    formula.append(Clause(conjunct.negative, conjunct.positive))
        return formula

    def _separators(self, assignment: int) -> Iterator[Clause | Parity]:
        zeros, ones = members(self._variables & ~assignment), members(assignment)
        for most_ups, most_downs in self._co_clone.clauses:
            # A longer clause is easier to satisfy, so only the longest ones need trying.
            for ups, downs in product(
                combinations(zeros, min(most_ups, len(zeros))),
                combinations(ones, min(most_downs, len(ones))),
            ):
                if self._satisfied(ups, downs):
                    yield self._prime(set(ups), set(downs))
        for equation in self._equations():
            if not equation.holds(assignment):
                yield equation

    def _satisfied(self, ups: Iterable[int], downs: Iterable[int]) -> bool:
        breaking = self._rows
        for variable in ups:
            breaking &= ~self._columns[variable]
        for variable in downs:
            breaking &= self._columns[variable]
        return not breaking

    def _prime(self, ups: set[int], downs: set[int]) -> Clause:
        for variable in sorted(ups | downs):
            if self._satisfied(ups - {variable}, downs - {variable}):
                ups, downs = ups - {variable}, downs - {variable}
        return Clause(mask_of(ups), mask_of(downs))

    def _equations(self) -> Iterator[Parity]:
        """A basis of the equations that the co-clone allows and the tuples satisfy."""
        if self._co_clone.parity == ANY:
            yield from self._dependencies()
            return
        first: dict[int, int] = {}
        for variable, column in enumerate(self._columns):
            if column in first:
                yield Parity(1 << first[column] | 1 << variable, odd=False)
            elif self._co_clone.parity and column ^ self._rows in first:
                yield Parity(1 << first[column ^ self._rows] | 1 << variable, odd=True)
            else:
                first[column] = variable

    def _dependencies(self) -> Iterator[Parity]:
        """Gaussian elimination on the columns, starting from the constant one."""
        basis = [(self._rows, 0, True)]
        for variable, column in enumerate(self._columns):
            used, odd = 1 << variable, False
            for other, other_used, other_odd in basis:
                if column ^ other < column:
                    column, used, odd = column ^ other, used ^ other_used, odd ^ other_odd
            if column:
                basis.append((column, used, odd))
            else:
                yield Parity(used, odd)


def columns(rows: Collection[int], variables: int) -> list[int]:
    """For each variable, the mask of the rows in which it is true."""
    return [
        sum((row >> variable & 1) << place for place, row in enumerate(rows))
        for variable in range(variables)
    ]


@cache
def post_lattice(degree: int = MAX_ARITY) -> tuple[CoClone, ...]:
    """The co-clones, each after all that it includes, with the eight chains cut at `degree`."""
    units, implication = ((1, 0), (0, 1)), (1, 1)
    # Each co-clone that has both constants, with those that it becomes when closed further.
    families: list[tuple[tuple[tuple[int, int], ...], int, dict[str, str]]] = [
        (units, 0, {"IR2": "", "IR0": "0", "IR1": "1", "IBF": "01¬"}),
        ((implication,), 0, {"IM2": "", "IM0": "0", "IM1": "1", "IM": "01"}),
        (units, 2, {"ID1": "", "ID": "¬"}),
        (((2, 0), implication, (0, 2)), 2, {"ID2": ""}),
        (units, ANY, {"IL2": "", "IL0": "0", "IL1": "1", "IL3": "¬", "IL": "01¬"}),
        (((1, ANY),), 0, {"IE2": "", "IE0": "0", "IE1": "1", "IE": "01"}),
        (((ANY, 1),), 0, {"IV2": "", "IV0": "0", "IV1": "1", "IV": "01"}),
        (((ANY, ANY),), ANY, {"BR": "", "II0": "0", "II1": "1", "II": "01"}),
        (((ANY, ANY),), ANY, {"IN2": "¬", "IN": "01¬"}),
    ]
    for most in (*range(2, degree + 1), ANY):
        power = "" if most == ANY else f"^{most}"
        families += [
            (((0, 1), (most, 0)), 0, {f"IS02{power}": "", f"IS0{power}": "1"}),
            (((most, 0), implication), 0, {f"IS00{power}": "", f"IS01{power}": "1"}),
            (((1, 0), (0, most)), 0, {f"IS12{power}": "", f"IS1{power}": "0"}),
            (((0, most), implication), 0, {f"IS10{power}": "", f"IS11{power}": "0"}),
        ]
    found = [
        CoClone(name, clauses, parity, frozenset(closed))
        for clauses, parity, variants in families
        for name, closed in variants.items()
    ]
    return tuple(sorted(found, key=lambda upper: sum(lower <= upper for lower in found)))


def co_clone(name: str) -> CoClone:
    """A co-clone by its name in Figure 2.1, such as "IE2" or "IS10^3"."""
    for candidate in post_lattice():
        if candidate.name == name:
            return candidate
    raise LogicError(f"no co-clone is named {name!r}")


def co_clone_of(*language: Relation) -> CoClone:
    """The least co-clone that includes `language`: all that the language implements."""
    degree = max((relation.arity for relation in language), default=1)
    return next(
        candidate
        for candidate in post_lattice(degree)
        if all(relation in candidate for relation in language)
    )


def schaefer(*language: Relation) -> list[str]:
    """Why satisfiability is polynomial for `language`; none if it is NP-complete (2.13)."""
    least = co_clone_of(*language)
    return [reason for reason, name in TRACTABLE.items() if least <= co_clone(name)]
