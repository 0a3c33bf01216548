"""A user who has a CP-net in mind and never errs, and random nets for her to have."""

from itertools import product
from random import Random

from .dominance import dominates
from .learning import Catalogue, Preference, differences
from .net import CPNet, Outcome, Rule


class Oracle:
    """Answers both kinds of query about an acyclic net, and counts them.

    Counterexamples are swaps, drawn at random; with a catalogue, from inside it.
    """

    def __init__(self, net: CPNet, random: Random, catalogue: Catalogue | None = None) -> None:
        self.net, self._random, self._catalogue = net, random, catalogue
        self.membership_queries = self.equivalence_queries = 0

    def member(self, first: Outcome, second: Outcome) -> bool:
        self.membership_queries += 1
        if len(differences(first, second)) == 1:
            return self.net.prefers(*Preference.of(first, second), first)
        return dominates(self.net, first, second)

    def equivalent(self, hypothesis: CPNet) -> tuple[Outcome, Outcome] | None:
        self.equivalence_queries += 1
        names = sorted(self.net.tables.keys() | hypothesis.tables.keys())
        self._random.shuffle(names)
        for name in names:
            if errors := self._errors(hypothesis, name):
                preference, context = self._random.choice(errors)
                rest = {n: self._random.choice(v) for n, v in self.net.variables.items()}
                return preference.swap({**rest, **context})
        return None

    def _errors(self, hypothesis: CPNet, name: str) -> list[tuple[Preference, Outcome]]:
        if self._catalogue:
            pairs = product(self.net.variables[name], repeat=2)
            preferences = (Preference(name, better, worse) for better, worse in pairs)
            return [
                (preference, context)
                for preference in preferences
                for context in self._catalogue.contexts(preference)
                if self.net.prefers(*preference, context)
                != hypothesis.prefers(*preference, context)
            ]
        parents = sorted({*self.net.parents(name), *hypothesis.parents(name)})
        rows = product(*(self.net.variables[parent] for parent in parents))
        return [
            (Preference(name, *pair), context)
            for context in (dict(zip(parents, row, strict=True)) for row in rows)
            for pair in sorted(self.net.order(name, context) ^ hypothesis.order(name, context))
        ]


def random_net(
    random: Random,
    size: int,
    *,
    relevant: int | None = None,
    max_parents: int = 2,
    max_values: int = 2,
    missing: float = 0.0,
) -> CPNet:
    """An acyclic net on x1, x2... in which each parent matters. It is not drawn uniformly.

    A row is absent with probability `missing`, and as often leaves one of three or more values out.
    """
    sizes = (random.randint(2, max_values) for _ in range(size))
    variables = {f"x{n}": [str(v) for v in range(count)] for n, count in enumerate(sizes, 1)}
    names = random.sample(list(variables), size if relevant is None else relevant)
    rules: list[Rule] = []
    for index, name in enumerate(names):
        parents = random.sample(names[:index], random.randint(0, min(index, max_parents)))
        values = variables[name]
        while True:
            table = {
                row: tuple(random.sample(values, max(2, len(values) - (random.random() < missing))))
                for row in product(*(variables[parent] for parent in parents))
                if random.random() >= missing
            }
            matters = (
                any(
                    table[row] != table.get((*row[:i], v, *row[i + 1 :]))
                    for row in table
                    for v in variables[parent]
                )
                for i, parent in enumerate(parents)
            )
            if table and all(matters):
                break
        rules += (
            Rule(name, order, dict(zip(parents, row, strict=True))) for row, order in table.items()
        )
    return CPNet(variables, rules)
