"""Concept learning that weakens its bias on collapse (Zanuttini 2011, 9.4)."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from .formulas import Clause, Parity
from .lattice import CoClone, Hull, co_clone, columns, post_lattice
from .relations import LogicError, bits, written

MAX_VARIABLES = 64
MAX_DEGREE = 4  # a bias of degree k tries n^k clauses, so longer ones skip to the chain's limit


class ConceptLearner:
    """Algorithm 5, online, reusing its examples (Proposition 9.19).

    Departure: instead of choosing one co-clone above a collapsed one, it keeps all the
    strongest that have not collapsed, as 9.4.2 suggests, and answers only where they agree.
    """

    def __init__(self, variables: int, biases: Sequence[str] | None = None) -> None:
        if not 1 <= variables <= MAX_VARIABLES:
            raise LogicError(f"a concept has 1 to {MAX_VARIABLES} variables, not {variables}")
        self.variables = variables
        self._allowed = biases
        # The biases that have not collapsed, or have not been looked at since they might have.
        self._standing = list(post_lattice(MAX_DEGREE) if biases is None else map(co_clone, biases))
        self._positives: set[int] = set()
        self._negatives: set[int] = set()

    @property
    def biases(self) -> list[CoClone]:
        """The strongest biases in which some hypothesis fits every example."""
        return _strongest(self._standing)

    def learn(self, example: int, positive: bool) -> None:
        """An example that no allowed bias can fit is refused, and changes nothing."""
        self._check(example)
        positives = self._positives | {example} if positive else self._positives
        negatives = self._negatives if positive else self._negatives | {example}
        if positives & negatives:
            raise LogicError(f"{written(example, self.variables)} is both positive and negative")
        standing = self._standing
        while collapsed := [
            bias for bias in _strongest(standing) if not self._fits(bias, positives, negatives)
        ]:
            standing = [bias for bias in standing if bias not in collapsed]
        if not standing:
            raise LogicError(f"every bias collapses on {written(example, self.variables)}")
        self._standing, self._positives, self._negatives = standing, positives, negatives

    def predict(self, example: int) -> bool | None:
        """The label that the examples and the strongest biases force, or None: "don't know".

        None also means that asking about `example` is informative (Definition 9.20).
        """
        self._check(example)
        if not any(
            self._fits(bias, self._positives, self._negatives | {example}) for bias in self.biases
        ):
            return True
        if not any(
            self._fits(bias, self._positives | {example}, self._negatives) for bias in self.biases
        ):
            return False
        return None

    def hypotheses(self) -> dict[str, list[Clause | Parity]]:
        """For each of the strongest biases, a short conjunction that fits the examples."""
        hulls = {bias.name: Hull(bias, self._positives, self.variables) for bias in self.biases}
        return {name: hull.excluding(sorted(self._negatives)) or [] for name, hull in hulls.items()}

    def to_json(self) -> dict[str, Any]:
        return {
            "variables": self.variables,
            "biases": None if self._allowed is None else list(self._allowed),
            "positive": sorted(written(example, self.variables) for example in self._positives),
            "negative": sorted(written(example, self.variables) for example in self._negatives),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> ConceptLearner:
        try:
            learner = cls(data["variables"], data["biases"])
            for label in ("positive", "negative"):
                for example in data[label]:
                    learner.learn(bits(example), label == "positive")
        except (KeyError, TypeError) as error:
            raise LogicError(f"not a saved concept learner: {error!r}") from error
        return learner

    def _fits(self, bias: CoClone, positives: set[int], negatives: set[int]) -> bool:
        return Hull(bias, positives, self.variables).excluding(negatives) is not None

    def _check(self, example: int) -> None:
        if not 0 <= example < 1 << self.variables:
            raise LogicError(f"example {example} does not fit {self.variables} variables")


def _strongest(biases: Sequence[CoClone]) -> list[CoClone]:
    return [bias for bias in biases if not any(other < bias for other in biases)]


def never_together(
    positives: Collection[int], groups: Sequence[Sequence[int]]
) -> Iterator[list[frozenset[int]]]:
    """The least sets of variables that no example makes all true: of one, then of two, ...

    They are the clauses that each change of bias along IR0, IS1^2, IS1^3, ... adds to the most
    specific hypothesis (9.4.4). A set takes at most one variable from each group.
    """
    column = columns(positives, max(variable for group in groups for variable in group) + 1)
    # Each set that some example has, with the mask of those examples and its last group.
    seen: dict[frozenset[int], tuple[int, int]] = {frozenset(): ((1 << len(positives)) - 1, -1)}
    for _ in groups:
        shorter, seen, never = seen, {}, []
        for term, (rows, last) in shorter.items():
            for place in range(last + 1, len(groups)):
                for variable in groups[place]:
                    longer = term | {variable}
                    if common := rows & column[variable]:
                        seen[longer] = common, place
                    elif all(longer - {other} in shorter for other in term):
                        never.append(longer)
        yield never
