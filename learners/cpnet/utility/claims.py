"""Rules as the user sees them, and what she may say about one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Claim:
    """All else being equal, each of `better` beats each of `worse`. Values are indices."""

    attribute: str
    better: tuple[int, ...]
    worse: tuple[int, ...]
    parent: str | None = None  # it holds only where this variable
    given: tuple[int, ...] = ()  # has one of these values

    def fits(self, sizes: Mapping[str, int]) -> bool:
        """Whether it makes sense for attributes with so many values. Other parents are flags."""
        own = {*range(sizes.get(self.attribute, 0))}
        cases = {*range(sizes[self.parent])} if self.parent and self.parent in sizes else {1}
        return (
            all(side and {*side} <= own for side in (self.better, self.worse))
            and not {*self.better} & {*self.worse}
            and self.parent != self.attribute
            and bool(self.given) == bool(self.parent)
            and {*self.given} <= cases
        )

    @property
    def condition(self) -> dict[str, tuple[int, ...]]:
        return {self.parent: self.given} if self.parent else {}

    def reversed(self) -> Claim:
        return Claim(self.attribute, self.worse, self.better, self.parent, self.given)

    def same_case(self, other: Claim) -> bool:
        """Whether both speak of one attribute under one condition."""
        alike = (self.attribute, self.parent) == (other.attribute, other.parent)
        return alike and (not self.parent or bool({*self.given} & {*other.given}))

    def contradicts(self, other: Claim) -> bool:
        opposed = {*self.better} & {*other.worse} and {*self.worse} & {*other.better}
        return self.same_case(other) and bool(opposed)


@dataclass(frozen=True)
class Correction:
    """A dropped claim is made not to hold, and any other to hold.

    A pinned or dropped one leaves alone the habits of special contexts; the others overrule them.
    """

    claim: Claim
    kind: Literal["pinned", "stated", "corrected", "dropped"]
    at: float = 0.0  # on the scale of `Choice.at`
