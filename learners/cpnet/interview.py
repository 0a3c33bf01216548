"""Eliciting a net from a person, who cannot be asked for a counterexample straight away.

The questions of the tree learner come first. Algorithm 3 then fits a net to the answers, and
again after each correction that the person makes, asking only what it has not asked before.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from graphlib import CycleError
from itertools import combinations, pairwise, product

from .learning import Catalogue, Preference, differences, learn_acyclic, learn_tree
from .net import CPNet, CPNetError, Order, Outcome, Rule, Variables, closure

# Given a variable, two of its values and the other variables' values: the better, or None.
Ask = Callable[[str, str, str, Outcome], str | None]

_Place = tuple[str, frozenset[tuple[str, str]]]  # a variable, and the values of the others


class Interview:
    def __init__(
        self,
        variables: Variables,
        ask: Ask,
        catalogue: Catalogue | None = None,
        stated: Iterable[Rule] = (),
    ) -> None:
        self._variables, self._ask, self._catalogue = variables, ask, catalogue
        self._answers: dict[_Place, dict[tuple[str, str], str | None]] = {}
        self._corrections = list(stated)
        self.questions = 0

    def begin(self) -> CPNet:
        if self._catalogue is None:
            learn_tree(self._variables, self._member)
            return self._fit()
        for name, values in self._variables.items():
            for preference in (Preference(name, *pair) for pair in combinations(values, 2)):
                if contexts := self._catalogue.contexts(preference):
                    farthest = max(contexts, key=lambda c: len(differences(c, contexts[0])))
                    self._member(*preference.swap(contexts[0]))
                    self._member(*preference.swap(farthest))
        return self._fit()

    def correct(self, rule: Rule) -> CPNet:
        """Take a rule as true, over any earlier answer or correction that it contradicts."""
        CPNet(self._variables, [rule])
        self._corrections.append(rule)
        return self._fit()

    def _fit(self) -> CPNet:
        while True:
            asked = self.questions
            try:
                return learn_acyclic(
                    self._variables, self._member, self._counterexample, self._catalogue
                )
            except CPNetError:
                # A new answer can imply a preference that the person had not stated before.
                if self.questions == asked:
                    raise

    def _known(self, name: str, context: Outcome) -> Order:
        pairs = [
            pair
            for rule in reversed(self._corrections)
            if rule.variable == name and rule.when.items() <= context.items()
            for pair in pairwise(rule.order)
        ]
        for (one, other), better in self._answers.get(_place(name, context), {}).items():
            if better is not None:
                pairs.append((one, other) if better == one else (other, one))
        order: Order = frozenset()
        for pair in pairs:
            with suppress(CycleError):
                order = closure(order | {pair})
        return order

    def _member(self, first: Outcome, second: Outcome) -> bool:
        name, one, other = Preference.of(first, second)
        answers = self._answers.setdefault(_place(name, first), {})
        if not {(one, other), (other, one)} & {*answers, *self._known(name, first)}:
            rest = {n: first[n] for n in self._variables if n != name}
            answers[one, other] = self._ask(name, one, other, rest)
            self.questions += 1
        return (one, other) in self._known(name, first)

    def _counterexample(self, net: CPNet) -> tuple[Outcome, Outcome] | None:
        for preference, context in self._settled(net):
            name, better, worse = preference
            if net.prefers(*preference, context) != ((better, worse) in self._known(name, context)):
                return preference.swap({n: context.get(n, better) for n in self._variables})
        return None

    def _settled(self, net: CPNet) -> Iterator[tuple[Preference, Outcome]]:
        """The swaps about which the person has spoken."""
        for (name, context), answers in self._answers.items():
            for one, other in answers:
                yield Preference(name, one, other), dict(context)
                yield Preference(name, other, one), dict(context)
        usual = {name: values[0] for name, values in self._variables.items()}
        for name, order, when in self._corrections:
            free = [parent for parent in net.parents(name) if parent not in when]
            for row in product(*(self._variables[parent] for parent in free)):
                where = {**usual, **dict(zip(free, row, strict=True)), **when}
                known = self._known(name, where)
                yield from ((Preference(name, *p), where) for p in pairwise(order) if p in known)


def _place(name: str, context: Outcome) -> _Place:
    return name, frozenset(item for item in context.items() if item[0] != name)
