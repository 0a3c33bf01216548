"""Best outcomes, and orderings that respect dominance (Zanuttini 2011, section 7.1)."""

from collections.abc import Iterator, Sequence

from .net import CPNet, CPNetError, Outcome

_MAX_DEAD_ENDS = 200_000


class Penalty:
    """A whole number for each outcome of an acyclic net, which every improving flip lowers.

    Each variable adds its weight once for each value that beats its own. A weight is one more
    than the most that a flip can add through the variable's children.
    """

    def __init__(self, net: CPNet) -> None:
        self._net = net
        self._weights = dict.fromkeys(net.variables, 1)
        for name in reversed(net.parents_first()):
            for parent in net.parents(name):
                self._weights[parent] += self._weights[name] * (len(net.variables[name]) - 1)

    def __call__(self, outcome: Outcome) -> int:
        return sum(self._weights[name] for name, _ in self._net.improvements(outcome))


def ordered(net: CPNet, candidates: Sequence[Outcome]) -> list[Outcome]:
    """The candidates, each before all that it dominates. The net must be acyclic.

    The converse does not hold: an outcome may come before one with which it is incomparable.
    """
    for candidate in candidates:
        net.check(candidate)
    return sorted(candidates, key=Penalty(net))


def best_outcomes(net: CPNet, given: Outcome | None = None) -> Iterator[Outcome]:
    """Each outcome that agrees with `given` and that no flip of another variable improves.

    In an acyclic net these are the undominated ones, and each is found in one sweep, parents
    first. A complete acyclic net has exactly one. A cyclic net may have none.
    """
    given = given or {}
    net.check(given, partial=True)
    names = net.parents_first() if net.is_acyclic else list(net.variables)
    place = {name: index for index, name in enumerate(names)}
    # A variable can be judged as soon as it and its parents have values.
    judged: list[list[str]] = [[] for _ in names]
    for name in net.tables.keys() - given.keys():
        judged[max(place[other] for other in (name, *net.parents(name)))].append(name)
    choices = [(given[name],) if name in given else net.variables[name] for name in names]
    outcome = dict.fromkeys(net.variables, "")
    untried = [iter(values) for values in choices[:1]]
    dead_ends = 0
    while untried:
        depth = len(untried) - 1
        if (value := next(untried[depth], None)) is None:
            untried.pop()
            continue
        outcome[names[depth]] = value
        if any(outcome[n] == worse for n in judged[depth] for _, worse in net.order(n, outcome)):
            dead_ends += 1
            if dead_ends > _MAX_DEAD_ENDS:
                raise CPNetError("gave up looking for a best outcome of this cyclic net")
        elif depth + 1 < len(names):
            untried.append(iter(choices[depth + 1]))
        else:
            dead_ends = 0
            yield dict(outcome)
