"""The instances of each action that could ever apply, if nothing were ever deleted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from .declarations import Schema
from .numbers import COMPARISONS, Binding
from .syntax import Form
from .templates import MAX_NODES, Templates

MAX_INSTANCES = 500_000
MAX_MATCHES = 10_000_000
NOT_ATOMS = {"", "not", "or", "imply", "forall", "exists", *COMPARISONS}

# A predicate and its terms, or its objects.
Atom = tuple[str, ...]


class Atoms:
    """The atoms found so far, looked up by any of their positions."""

    def __init__(self) -> None:
        self._by_predicate: dict[str, list[Atom]] = defaultdict(list)
        self._indexes: dict[str, dict[tuple[int, ...], dict[Atom, list[Atom]]]] = defaultdict(dict)

    def add(self, atom: Atom) -> None:
        self._by_predicate[atom[0]].append(atom)
        for places, index in self._indexes[atom[0]].items():
            index.setdefault(tuple([atom[place] for place in places]), []).append(atom)

    def index(self, predicate: str, places: tuple[int, ...]) -> dict[Atom, list[Atom]]:
        if places not in self._indexes[predicate]:
            index = self._indexes[predicate][places] = {}
            for atom in self._by_predicate[predicate]:
                index.setdefault(tuple([atom[place] for place in places]), []).append(atom)
        return self._indexes[predicate][places]


class Instances:
    """One schema, its templates, and the bindings found for it."""

    def __init__(self, schema: Schema, templates: Templates) -> None:
        self.schema = schema
        templates.writes, templates.size = [], 0
        self.precondition = templates.condition(
            schema.precondition, schema.source, schema.parameters
        )
        self.effect = templates.effect(schema.effect, schema.source, schema.parameters)
        self.writes, self.size = templates.writes, templates.size
        self.needs = list(_needs(schema.precondition))
        self.bindings: dict[Binding, None] = {}
        self._ranges = dict(schema.parameters)
        self._matches = 0

    def extend(self, known: Atoms, fresh: Atoms, first: bool) -> Iterator[Binding]:
        """The new bindings, each of which needs at least one fresh atom."""
        for start in range(len(self.needs)) if self.needs else range(first):
            if self.needs and not fresh.index(self.needs[start][0], ()):
                continue
            for match in self._join(start, known, fresh):
                options = [
                    (match[v],) if v in match else among for v, among in self._ranges.items()
                ]
                for binding in product(*options):
                    if binding not in self.bindings:
                        self.bindings[binding] = None
                        yield binding
            if first:
                break

    def _join(self, start: int, known: Atoms, fresh: Atoms) -> list[dict[str, str]]:
        pending = list(self.needs)
        matches = [{term: term for need in pending for term in need[1:] if term[0] != "?"}]
        source = fresh
        while pending and matches:
            bound = matches[0].keys()
            if source is known:  # Tests first, then whatever is tied to what is bound.
                start = min(range(len(pending)), key=lambda i: _cost(pending[i], bound))
            need = pending.pop(start)
            given = tuple(i for i in range(1, len(need)) if need[i] in bound)
            free = [(i, need[i]) for i in range(1, len(need)) if i not in given]
            index = source.index(need[0], given)
            extended: list[dict[str, str]] = []
            for match in matches:
                atoms = index.get(tuple([match[need[i]] for i in given]), ())
                self._matches += len(atoms)
                if self._matches > MAX_MATCHES or len(extended) > 4 * MAX_INSTANCES:
                    raise self.schema.source.error(f"{self.schema.name} has too many instances")
                for atom in atoms:
                    longer = match.copy()
                    for i, term in free:
                        if (
                            longer.setdefault(term, atom[i]) != atom[i]
                            or atom[i] not in self._ranges[term]
                        ):
                            break
                    else:
                        extended.append(longer)
            matches, source = extended, known
        return matches


def explore(schemas: list[Instances], initial: Iterable[str]) -> dict[bool, dict[str, None]]:
    """Find the bindings. Returns the atoms that some instance sets, and that some clears."""
    changed: dict[bool, dict[str, None]] = {True: {}, False: {}}
    seen = dict.fromkeys(initial)
    known, new, first = Atoms(), list(seen), True
    count = size = 0
    while new or first:
        fresh = Atoms()
        for name in new:
            atom = tuple(name.split(" "))
            fresh.add(atom)
            known.add(atom)
        for instances in schemas:
            found = []
            for binding in instances.extend(known, fresh, first):
                found.append(binding)
                count, size = count + 1, size + instances.size
                if count > MAX_INSTANCES or size > MAX_NODES:
                    raise instances.schema.source.error(
                        f"grounding passes the limit of {MAX_INSTANCES:,} actions "
                        f"or {MAX_NODES:,} expressions"
                    )
            for write in instances.writes if found else ():
                atoms = write.atoms(found, len(instances.schema.parameters))
                changed[write.value].update(dict.fromkeys(atoms))
        new, first = [name for name in changed[True] if name not in seen], False
        seen.update(dict.fromkeys(new))
    return changed


def _needs(condition: Form | str) -> Iterator[Atom]:
    """The atoms that the condition plainly requires."""
    if isinstance(condition, str):
        yield (condition,)
    elif condition.head == "and":
        for part in condition[1:]:
            yield from _needs(part)
    elif condition.head not in NOT_ATOMS:
        yield tuple(map(condition.word, condition))


def _cost(need: Atom, bound: Iterable[str]) -> tuple[bool, bool, int]:
    free = len(set(need[1:]).difference(bound))
    return free > 0, free == len(need) - 1, free
