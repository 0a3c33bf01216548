"""A model compiled to one branching program, which lists a packed state's successors.

Preconditions are merged into a tree, so that a state pays only for the actions that nearly
apply. Effects stay trees: multiplying out their conditions could take exponential space.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, groupby

import numpy as np

from ..effects import Chance, Effect, Reward, When, parts_of
from ..formulas import AnyOf, Formula, Literal, conjuncts
from ..model import Model, StateCodes
from ..policy import WORD_BITS, word_count
from .machine import CHANGE, CHOOSE, EARN, EMIT, FORK, GOAL, ROW, STOP, TEST

# Sibling tests are skipped so many at a time when none of their variables is true.
FAN = 4
MAX_TREE_DEPTH = 12

# An action's number, and the literals of its precondition that are still to be tested.
Candidate = tuple[int, list[Literal]]


class Program:
    """Built from the end, each instruction naming those that follow it."""

    def __init__(self, model: Model, rewards: bool) -> None:
        self.width = word_count(len(model.variables))
        self._actions, self._rewards = model.actions, rewards
        self._places = {
            name: (bit // WORD_BITS, 1 << bit % WORD_BITS)
            for name, bit in StateCodes(model.variables).bits.items()
        }
        self._rows: list[int] = []
        self._numbers: list[float] = []
        self._forks = self.depth = 0
        self._emit = self._add(EMIT, 0, 0, 0, STOP, STOP)
        needs = [
            [p for p in conjuncts(a.precondition) if isinstance(p, Literal)] for a in model.actions
        ]
        # True variables are rare, so tests for them come first, the most shared ones foremost.
        uses = Counter(chain.from_iterable(needs))
        order = sorted(uses, key=lambda literal: (literal.value, uses[literal], literal))
        rank = {literal: place for place, literal in enumerate(order)}
        for literals in needs:
            literals.sort(key=rank.__getitem__)
        start = self._tree(list(enumerate(needs)), STOP, 0)
        self.entry = self._test(model.goal, self._add(GOAL, 0, 0, 0, STOP, STOP), start)
        self.code = np.array(self._rows, dtype=np.int64)
        self.numbers = np.array(self._numbers, dtype=np.float64)

    def _add(self, op: int, word: int, a: int, b: int, yes: int, no: int, number: float = 0) -> int:
        self._rows += (op, word, a, b, yes, no)
        self._numbers.append(number)
        return len(self._rows) - ROW

    def _tree(self, candidates: list[Candidate], after: int, depth: int) -> int:
        by_literal: dict[Literal, list[Candidate]] = defaultdict(list)
        for candidate in reversed(candidates):
            number, literals = candidate
            if literals and literals[-1].value and depth < MAX_TREE_DEPTH and len(candidates) > 1:
                by_literal[literals.pop()].append(candidate)
            else:
                after = self._choose(number, literals, after)
        tests = sorted((self._places[test.variable], group) for test, group in by_literal.items())
        for word, same in groupby(tests, key=lambda test: test[0][0]):
            after = self._any_set(word, [(bit, group) for (_, bit), group in same], after, depth)
        return after

    def _any_set(
        self, word: int, tests: list[tuple[int, list[Candidate]]], after: int, depth: int
    ) -> int:
        inside = after
        if len(tests) == 1:
            inside = self._tree(tests[0][1], after, depth + 1)
        else:
            size = -(-len(tests) // FAN)
            for first in range(0, len(tests), size):
                inside = self._any_set(word, tests[first : first + size], inside, depth)
        return self._add(TEST, word, sum(bit for bit, _ in tests), 0, after, inside)

    def _choose(self, number: int, literals: Sequence[Formula], after: int) -> int:
        action, self._forks = self._actions[number], 0
        start = self._add(CHOOSE, 0, number, 0, self._effect(action.effect, self._emit), after)
        self.depth = max(self.depth, self._forks)
        others = [part for part in conjuncts(action.precondition) if not isinstance(part, Literal)]
        return self._test_all([*literals, *others], start, after) if literals or others else start

    def _test(self, formula: Formula, yes: int, no: int) -> int:
        if not isinstance(formula, AnyOf):
            return self._test_all(conjuncts(formula), yes, no)
        for part in formula.parts:
            no = self._test(part, yes, no)
        return no

    def _test_all(self, parts: Sequence[Formula], yes: int, no: int) -> int:
        for part in parts:
            if not isinstance(part, Literal):
                yes = self._test(part, yes, no)
        for word, (false, true) in self._masks(parts).items():
            yes = no if false & true else self._add(TEST, word, false | true, true, yes, no)
        return yes

    def _effect(self, effect: Effect, after: int, share: float = 1) -> int:
        parts = parts_of(effect)
        for part in parts:
            if isinstance(part, Literal):
                continue
            if isinstance(part, Reward):
                if self._rewards:
                    after = self._add(EARN, 0, 0, 0, after, STOP, share * part.amount)
            elif isinstance(part, When):
                then = self._effect(part.effect, after, share)
                after = after if then == after else self._test(part.condition, then, after)
            elif isinstance(part, Chance) and not part.literals:
                for p, branch in part.outcomes:  # Only the mean of a reward matters.
                    after = self._effect(branch, after, share * p)
            elif isinstance(part, Chance):
                self._forks += 1
                other = STOP
                for p, branch in part.outcomes:
                    other = self._add(FORK, 0, 0, 0, self._effect(branch, after), other, p)
                after = other
            else:
                after = self._effect(part, after, share)
        for word, (cleared, set_) in self._masks(parts).items():
            after = self._add(CHANGE, word, set_, cleared, after, STOP)
        return after

    def _masks(self, parts: Iterable[Formula | Effect]) -> dict[int, list[int]]:
        """For each word, the bits of the negative literals and of the positive ones."""
        masks: dict[int, list[int]] = {}
        for part in parts:
            if isinstance(part, Literal):
                word, bit = self._places[part.variable]
                masks.setdefault(word, [0, 0])[part.value] |= bit
        return masks
