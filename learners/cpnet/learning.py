"""Exact learning from queries (Zanuttini 2011, sections 7.4 and 7.5).

The user must never err. The thesis has Boolean variables; with more values there is one rule for
each pair of them, and the bounds on queries no longer apply as stated.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from .net import CPNet, CPNetError, Order, Outcome, Rule, Variables, closure

# Is the first outcome preferred to the second?
Membership = Callable[[Outcome, Outcome], bool]
# None if the net is right; otherwise two outcomes of which it wrongly says or fails to say that
# the first is preferred.
Equivalence = Callable[[CPNet], tuple[Outcome, Outcome] | None]


class Preference(NamedTuple):
    """One value of a variable over another, all else being equal."""

    variable: str
    better: str
    worse: str

    def swap(self, context: Outcome) -> tuple[Outcome, Outcome]:
        return {**context, self.variable: self.better}, {**context, self.variable: self.worse}

    @classmethod
    def of(cls, first: Outcome, second: Outcome) -> Preference:
        changed = differences(first, second)
        if len(changed) != 1:
            raise CPNetError("the two outcomes must differ in exactly one variable")
        return cls(changed[0], first[changed[0]], second[changed[0]])


def differences(one: Outcome, other: Outcome, besides: str | None = None) -> list[str]:
    return [name for name in one if one[name] != other[name] and name != besides]


class Catalogue:
    """The outcomes that can exist, and so may be shown to the user (section 7.5)."""

    def __init__(self, outcomes: Iterable[Outcome]) -> None:
        self._outcomes = {frozenset(outcome.items()): outcome for outcome in outcomes}

    def shows(self, preference: Preference, context: Outcome) -> bool:
        return all(frozenset(o.items()) in self._outcomes for o in preference.swap(context))

    def contexts(self, preference: Preference) -> list[Outcome]:
        """Where the swap exists."""
        name, better, _ = preference
        fitting = (outcome for outcome in self._outcomes.values() if outcome[name] == better)
        return [outcome for outcome in fitting if self.shows(preference, outcome)]


def find_parent(member: Membership, preference: Preference, holds: Outcome, fails: Outcome) -> str:
    """A parent, by binary search between contexts where a preference holds and fails.

    Section 7.4.1. Variables on which the two agree are left out of the chain.
    """
    suspects = _suspects(preference, holds, fails)
    while len(suspects) > 1:
        half = len(suspects) // 2
        middle = {**holds, **{name: fails[name] for name in suspects[:half]}}
        if member(*preference.swap(middle)):
            holds, suspects = middle, suspects[half:]
        else:
            suspects = suspects[:half]
    return suspects[0]


def _suspects(preference: Preference, holds: Outcome, fails: Outcome) -> list[str]:
    if suspects := differences(holds, fails, preference.variable):
        return suspects
    raise CPNetError(f"the answers about {preference.variable!r} contradict each other")


def narrow_parents(
    member: Membership, preference: Preference, holds: Outcome, fails: Outcome, catalogue: Catalogue
) -> list[str]:
    """As `find_parent`, asking only about swaps that exist. One of the results is a parent."""
    contexts = catalogue.contexts(preference)
    while True:
        suspects = _suspects(preference, holds, fails)
        between = []
        for context in contexts:
            moved = differences(context, holds, preference.variable)
            if 0 < len(moved) < len(suspects) and all(context[n] == fails[n] for n in moved):
                between.append((abs(2 * len(moved) - len(suspects)), context))
        if not between:
            return suspects
        middle = min(between, key=lambda pair: pair[0])[1]
        holds, fails = (middle, fails) if member(*preference.swap(middle)) else (holds, middle)


class _Hypothesis:
    """Each rule is kept as the context that supports it, so a new parent expands them all."""

    def __init__(
        self, variables: Variables, member: Membership, catalogue: Catalogue | None
    ) -> None:
        self.variables, self.member, self.catalogue = variables, member, catalogue
        self.parents: dict[str, list[str]] = {}
        self.support: dict[str, list[tuple[Preference, Outcome]]] = {}

    def net(self) -> CPNet:
        rules = [
            Rule(
                name, (rule.better, rule.worse), {p: context[p] for p in self.parents.get(name, ())}
            )
            for name, supported in self.support.items()
            for rule, context in supported
        ]
        return CPNet(self.variables, rules)

    def reasons(self, preference: Preference, context: Outcome) -> list[tuple[Preference, Outcome]]:
        """A shortest chain of rules that entails the preference there; empty if none does."""
        parents = self.parents.get(preference.variable, ())
        row = [
            (rule, where)
            for rule, where in self.support.get(preference.variable, ())
            if all(where[parent] == context[parent] for parent in parents)
        ]
        chains: dict[str, list[tuple[Preference, Outcome]]] = {preference.better: []}
        waiting = deque(chains)
        while waiting:
            value = waiting.popleft()
            for rule, where in row:
                if rule.better == value and rule.worse not in chains:
                    chains[rule.worse] = [*chains[value], (rule, where)]
                    waiting.append(rule.worse)
        return chains.get(preference.worse, [])

    def retract(self, preference: Preference, context: Outcome) -> None:
        """Add parents until the preference, which is false in that context, is not entailed."""
        while chain := self.reasons(preference, context):
            self.parents.setdefault(preference.variable, []).append(self._parent(chain, context))

    def _parent(self, chain: list[tuple[Preference, Outcome]], context: Outcome) -> str:
        catalogue, name = self.catalogue, chain[0][0].variable
        doubted = [link for link in chain if differences(link[1], context, name)] or chain
        shown = [link for link in doubted if not catalogue or catalogue.shows(link[0], context)]
        if len(doubted) > 1:
            false = next((link for link in shown if not self.member(*link[0].swap(context))), None)
            doubted = [false] if false else [link for link in doubted if link not in shown]
        if not doubted:
            raise CPNetError(f"the answers about {name!r} are not transitive")
        rule, holds = doubted[0]
        if not catalogue:
            return find_parent(self.member, rule, holds, context)
        # No question can tell these apart, so any will do, but an acyclic net is more use.
        suspects = narrow_parents(self.member, rule, holds, context, catalogue)
        below = {name}
        while more := {n for n, ps in self.parents.items() if below.intersection(ps)} - below:
            below |= more
        return min(suspects, key=below.__contains__)


def learn_acyclic(
    variables: Variables,
    member: Membership,
    equivalent: Equivalence,
    catalogue: Catalogue | None = None,
) -> CPNet:
    """Algorithm 3. Counterexamples must be swaps.

    With a catalogue, only swaps inside it are asked about, and the result is right about each of
    those. Its parents may not be the user's, where the catalogue cannot tell two variables apart.
    """
    hypothesis = _Hypothesis(variables, member, catalogue)
    while counterexample := equivalent(net := hypothesis.net()):
        preference, context = Preference.of(*counterexample), counterexample[0]
        if hypothesis.reasons(preference, context):
            hypothesis.retract(preference, context)
        else:
            name, better, worse = preference
            hypothesis.retract(Preference(name, worse, better), context)
            hypothesis.support.setdefault(name, []).append((preference, context))
    return net


def learn_tree(
    variables: Variables, member: Membership, equivalent: Equivalence | None = None
) -> CPNet:
    """Algorithm 4, or without `equivalent` its variant that asks about every variable (7.14).

    Counterexamples may be any two outcomes. The parent search starts from whichever context
    supports the preference, which the printed algorithm gets wrong in its third branch.
    """
    # The all-0 and all-1 assignments, and so on: between them, each variable takes each value.
    width = max(map(len, variables.values()), default=0)
    probes = [{n: v[min(k, len(v) - 1)] for n, v in variables.items()} for k in range(width)]
    tables: dict[str, list[Rule]] = {}

    def handle(name: str | None) -> None:
        while name is not None and name not in tables:
            tables[name], parent = _tree_table(variables, member, name, probes)
            name = parent

    def net() -> CPNet:
        return CPNet(variables, [rule for rules in tables.values() for rule in rules])

    for name in () if equivalent else variables:
        handle(name)
    while equivalent and (counterexample := equivalent(net())):
        if not (unknown := [name for name in differences(*counterexample) if name not in tables]):
            raise CPNetError("these preferences are not tree-structured")
        for name in unknown:
            handle(name)
    return net()


def _tree_table(
    variables: Variables, member: Membership, name: str, probes: Sequence[Outcome]
) -> tuple[list[Rule], str | None]:
    width = max((len(values) for other, values in variables.items() if other != name), default=1)

    def order_at(probe: Outcome) -> Order:
        return _ask_order(variables[name], lambda a, b: member(*Preference(name, a, b).swap(probe)))

    orders = [order_at(probe) for probe in probes[:width]]
    for (holds, has), (fails, lacks) in permutations(zip(probes, orders, strict=False), 2):
        if has - lacks:
            parent = find_parent(member, Preference(name, *min(has - lacks)), holds, fails)
            rows = zip(variables[parent], orders, strict=False)
            return [
                Rule(name, pair, {parent: v}) for v, order in rows for pair in sorted(order)
            ], parent
    return [Rule(name, pair) for pair in sorted(orders[0])], None


def _ask_order(items: Sequence[str], prefers: Callable[[str, str], bool]) -> Order:
    """A strict order, without asking what follows from earlier answers."""
    order: Order = frozenset()
    for one, other in combinations(items, 2):
        if (one, other) not in order and (other, one) not in order:
            if prefers(one, other):
                order = closure(order | {(one, other)})
            elif prefers(other, one):
                order = closure(order | {(other, one)})
    return order


def learn_among(outcomes: Sequence[Outcome], member: Membership) -> set[tuple[int, int]]:
    """The (better, worse) pairs of indices: the first reading of section 7.5."""
    labels = [str(index) for index in range(len(outcomes))]
    order = _ask_order(labels, lambda a, b: member(outcomes[int(a)], outcomes[int(b)]))
    return {(int(better), int(worse)) for better, worse in order}
