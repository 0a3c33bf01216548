"""ID*: an incremental learner of probabilistic decision trees (appendix B).

Departure: where figure B.4 pulls a new test up by swapping it through the subtrees, this
splits the node's instances again. Both give the tree that figure B.3 picks at every node.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from math import log2, sqrt
from statistics import NormalDist

Instance = Mapping[str, Hashable]
Table = dict[Hashable, Counter[Hashable]]  # by an attribute's value, the counts of each class

_CONFIDENCE = 0.9
_FEWEST_EXPECTED, _LEAST_CHI_SQUARE = 5, 0.1


def critical_chi_square(freedom: int) -> float:
    """The 90% level, by the Wilson–Hilferty approximation in place of the thesis's table."""
    spread = 2 / (9 * freedom)
    return freedom * (1 - spread + NormalDist().inv_cdf(_CONFIDENCE) * sqrt(spread)) ** 3


def information(counts: Counter[Hashable]) -> float:
    total = counts.total()
    return -sum(count / total * log2(count / total) for count in counts.values())


def is_significant(table: Table, classes: Counter[Hashable]) -> bool:
    """Figure B.3, step 1. Where counts are too small for the test, almost anything passes."""
    total = classes.total()
    cells = [
        (counts[label], counts.total() * count / total)
        for counts in table.values()
        for label, count in classes.items()
    ]
    chi_square = sum((seen - expected) ** 2 / expected for seen, expected in cells)
    if min(expected for _, expected in cells) <= _FEWEST_EXPECTED:
        return chi_square > _LEAST_CHI_SQUARE
    freedom = (len(table) - 1) * (len(classes) - 1)
    return freedom > 0 and chi_square > critical_chi_square(freedom)


class DecisionTree:
    """A tree over some attributes, which are its bias. Each subtree is one too."""

    def __init__(self, attributes: Sequence[str]) -> None:
        self.instances: list[tuple[Instance, Hashable]] = []
        self.classes: Counter[Hashable] = Counter()
        self.tables: dict[str, Table] = {attribute: {} for attribute in attributes}
        self.test: str | None = None
        self.branches: dict[Hashable, DecisionTree] = {}

    def learn(self, instance: Instance, label: Hashable) -> None:
        """Figure B.2."""
        self._insert([(instance, label)])

    def _insert(self, arrivals: list[tuple[Instance, Hashable]]) -> None:
        self.instances += arrivals
        for instance, label in arrivals:
            self.classes[label] += 1
            for attribute, table in self.tables.items():
                table.setdefault(instance[attribute], Counter())[label] += 1
        if (best := self._best_test()) != self.test:
            self.test, self.branches, arrivals = best, {}, self.instances
        if best is None:
            return
        for value in dict.fromkeys(instance[best] for instance, _ in arrivals):
            if value not in self.branches:
                self.branches[value] = DecisionTree([a for a in self.tables if a != best])
            self.branches[value]._insert([pair for pair in arrivals if pair[0][best] == value])

    def _best_test(self) -> str | None:
        """Figure B.3: of the significant attributes, the one that leaves least information."""
        left = {
            attribute: round(sum(c.total() * information(c) for c in table.values()), 9)
            for attribute, table in self.tables.items()
            if is_significant(table, self.classes)
        }
        return min(left, key=left.__getitem__, default=None)

    def predict(self, instance: Instance) -> Hashable | None:
        """The commonest class at the deepest node that the instance reaches."""
        if self.test and (branch := self.branches.get(instance[self.test])):
            return branch.predict(instance)
        return max(self.classes, key=self.classes.__getitem__, default=None)
