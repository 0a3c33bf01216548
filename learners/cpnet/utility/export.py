"""A utility as an acyclic CP-net, with evidence and confidence for each rule.

A rule is kept only if the utility agrees with it whatever the variables that it does not mention.
Each improving swap in the net therefore raises the utility, so a dominated option never ranks
higher. A shared table makes two attributes depend on each other; it is read in one direction, and
the parent keeps only the rules that hold whatever the child.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from itertools import product
from math import erfc
from typing import NamedTuple

import numpy as np

from ..net import CPNet, Rule
from .belief import Belief
from .choices import Choice
from .claims import Claim, Correction
from .tables import NO, YES, Codes, Floats, Utility

CONFIDENT, TENTATIVE = 0.9, 0.5  # probabilities of a dependency
_SURE_ENOUGH = (CONFIDENT, 0.75)  # that one value beats another: tried in turn
_LEAST_GAP = 0.3  # of utility: less than this is not worth a rule
_LEAST_EVIDENCE = 3

When = Mapping[str, tuple[int, ...]]


class Dependency(NamedTuple):
    parent: str
    child: str
    probability: float
    mutual: bool = False  # the child also reverses the parent's best value, which the net omits

    @property
    def tentative(self) -> bool:
        return self.probability < CONFIDENT


class Support(NamedTuple):
    agreeing: int = 0  # choices that took a better value,
    tested: int = 0  # of those that could take either and took one
    by_chance: float = 0  # how many would agree if she had no preference


@dataclass(frozen=True)
class Habit:
    claim: Claim
    when: When  # the claim's condition, and the special contexts that must not apply
    confidence: float
    support: Support = field(default_factory=Support)
    status: str = "learned"  # or the kind of the correction
    strength: float = 0.0

    @property
    def tentative(self) -> bool:
        return self.confidence < CONFIDENT


class Explanation(NamedTuple):
    habits: list[Habit]  # weightiest first
    dependencies: list[Dependency]
    net: CPNet


def orient(belief: Belief, fixed: Sequence[tuple[str, str]] = ()) -> list[Dependency]:
    """The likely dependencies, without a cycle. `fixed` (parent, child) pairs come first.

    The child is the attribute that the shared table sways more, unless that closes a cycle.
    """
    tables, graph = belief.utility.tables, dict[str, set[str]]()

    def add(parent: str, child: str) -> bool:
        try:
            TopologicalSorter({**graph, child: {*graph.get(child, ()), parent}}).prepare()
        except CycleError:
            return False
        graph.setdefault(child, set()).add(parent)
        return True

    def typical(name: str) -> list[int]:
        return belief.layout.variables[name].typical

    for edge in fixed:
        add(*edge)
    dependencies = []
    for scope, chance in sorted(belief.needed.items(), key=lambda item: -item[1]):
        if len(scope) < 2 or chance < TENTATIVE:
            continue
        parent, child = scope
        mutual = False
        if parent in belief.layout.columns:
            parent, child = sorted(scope, key=lambda name: -tables[name,][typical(name)].std())
            if not add(parent, child):
                parent, child = child, parent
                add(parent, child)
            rows = tables[parent,] + belief.utility.links(parent)[child][typical(child)]
            mutual = bool(np.ptp(rows[:, typical(parent)].argmax(axis=1)))
        dependencies.append(Dependency(parent, child, chance, mutual))
    return dependencies


class Tally:
    """Counts the choices for and against a claim."""

    def __init__(self, columns: Mapping[str, int], choices: Sequence[Choice]) -> None:
        self._columns = columns
        self._choices = [c for c in choices if c.chosen is not None and not c.worst]
        sizes = [len(choice.options) for choice in self._choices]
        self._owner = np.repeat(np.arange(len(sizes)), sizes)
        empty = np.zeros((0, len(columns)), np.int8)
        self._options = np.vstack([empty, *(choice.options for choice in self._choices)])
        self._taken = np.vstack([empty, *(c.options[c.chosen] for c in self._choices)])

    def offered(self, attribute: str) -> Codes:
        """The values that have been on offer often enough to speak of."""
        counts = np.bincount(self._options[:, self._columns[attribute]], minlength=1)
        return np.flatnonzero(counts >= max(2, counts.max() / 100))

    def count(self, claim: Claim, when: When) -> Support:
        cases = np.ones(len(self._choices), bool)
        for name, values in when.items():
            if name in self._columns:
                cases &= np.isin(self._taken[:, self._columns[name]], values)
            else:
                cases &= np.array([c.context.get(name, 0) in values for c in self._choices], bool)
        column, offers, takes = self._columns[claim.attribute], [], []
        for values in (claim.better, claim.worse):
            owners = self._owner[np.isin(self._options[:, column], values)]
            offers.append(np.bincount(owners, minlength=len(cases)))
            takes.append(np.isin(self._taken[:, column], values))
        cases &= (offers[0] > 0) & (offers[1] > 0) & (takes[0] | takes[1])
        odds = offers[0][cases] / (offers[0] + offers[1])[cases]
        return Support(int(takes[0][cases].sum()), int(cases.sum()), float(odds.sum()))


def explain(
    belief: Belief,
    choices: Sequence[Choice],
    utility: Utility | None = None,
    corrections: Sequence[Correction] = (),
    fixed: Sequence[tuple[str, str]] = (),
) -> Explanation:
    """`utility` is the belief's, with `corrections` applied. For `fixed`, see `orient`."""
    utility, layout = utility or belief.utility, belief.layout
    laid_down = [(c.claim.parent, c.claim.attribute) for c in corrections if c.claim.parent]
    dependencies = orient(belief, [*fixed, *laid_down])
    tally, habits = Tally(layout.columns, choices), []
    for name in layout.columns:
        parents = {d.parent: d.probability for d in dependencies if d.child == name}
        special = [*parents, *(parent for parent, child in laid_down if child == name)]
        flags = [p for p in special if p not in layout.variables or layout.variables[p].flag]
        ordinary = dict.fromkeys(flags, (NO,))
        own = [c for c in corrections if c.claim.attribute == name]
        for correction in own:
            if correction.kind != "dropped":
                claim = correction.claim
                when = ordinary | claim.condition
                support = tally.count(claim, claim.condition or when)
                habits.append(Habit(claim, when, 1, support, correction.kind))
        for habit in _learned(belief, utility, name, parents, ordinary, tally):
            if not any(_settled(habit.claim, correction) for correction in own):
                habits.append(habit)
    habits.sort(key=lambda h: (h.status == "learned", h.tentative, -h.strength))
    return Explanation(habits, dependencies, _net(belief, utility, habits))


def _settled(claim: Claim, correction: Correction) -> bool:
    """Whether the user has had the last word on this."""
    covered = claim.same_case(correction.claim) or (
        correction.kind in ("stated", "corrected") and not correction.claim.parent
    )
    same_way = {*claim.worse} & {*correction.claim.worse}
    return covered and bool(same_way) and not {*claim.better} <= {*correction.claim.worse}


def _learned(
    belief: Belief,
    utility: Utility,
    name: str,
    parents: Mapping[str, float],
    ordinary: When,
    tally: Tally,
) -> Iterator[Habit]:
    """The general rule, and a rule for each value of a parent under which it differs."""
    values = tally.offered(name)
    general = _clearest(belief, utility, Claim(name, (), ()), ordinary, values)
    # If every meeting is special, there is no general rule to stand for the special ones.
    if general := general and _supported(general, ordinary, tally):
        yield general
    found: list[Habit] = []
    for parent, chance in parents.items():
        variable, special = belief.layout.variables[parent], dict[tuple[object, ...], Habit]()
        cases = [YES] if variable.flag else list(range(len(variable.values)))
        for given in tally.offered(parent) if parent in belief.layout.columns else cases:
            case = Claim(name, (), (), parent, (int(given),))
            habit = _clearest(belief, utility, case, {**ordinary, parent: case.given}, values)
            if habit is None or (general and not _differ(habit.claim, general.claim)):
                continue
            key, confidence = (habit.claim.better, habit.claim.worse), habit.confidence
            if key in special:
                case = replace(case, given=special[key].claim.given + case.given)
                confidence = min(confidence, special[key].confidence)
            claim, when = replace(habit.claim, given=case.given), {**ordinary, parent: case.given}
            special[key] = replace(
                habit, claim=claim, when=when, confidence=min(confidence, chance)
            )
        found += special.values()
    for habit in found:
        counted = habit.claim.condition if habit.claim.parent in ordinary else habit.when
        if supported := _supported(habit, counted, tally):
            yield supported


def _supported(habit: Habit, when: When, tally: Tally) -> Habit | None:
    """With its count, unless too few choices bear it out."""
    support = tally.count(habit.claim, when)
    if support.agreeing < max(_LEAST_EVIDENCE, support.by_chance):
        return None
    return replace(habit, support=support, strength=habit.strength * support.tested**0.5)


def _differ(special: Claim, general: Claim) -> bool:
    better, usually = {*special.better}, {*general.better}
    opposed = better & {*general.worse} or usually & {*special.worse}
    return bool(opposed) or len(better & usually) < len(better | usually) / 2


def _clearest(
    belief: Belief, utility: Utility, case: Claim, when: When, values: Codes
) -> Habit | None:
    """The best values against the worst ones, as many of each as surely differ."""
    if len(values) < 2:
        return None
    mean, covariance = belief.row(case.attribute, case.parent, *case.given)
    values = values[np.argsort(-mean[values], kind="stable")]
    pairs = np.ix_(values, values)
    gaps = np.subtract.outer(mean, mean)[pairs]
    variances = np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance
    doubt = np.vectorize(erfc)(gaps / np.sqrt(2 * variances[pairs] + 1e-9)) / 2
    sureness = 1 - (len(values) - 1) * doubt  # among many values, some differ by luck
    holds = (utility.margins(case.attribute, when)[pairs] > 0.02) & (gaps > _LEAST_GAP)
    for least in _SURE_ENOUGH:
        # Entry [i, j] is for the i + 1 best values against the j + 1 worst.
        clear = (holds & (sureness > least))[:, ::-1]
        clear = np.minimum.accumulate(np.minimum.accumulate(clear, axis=0), axis=1)
        sizes = np.arange(1, len(values) + 1)
        merit = clear * gaps[:, ::-1].cumsum(axis=0).cumsum(axis=1) / np.outer(sizes, sizes) ** 0.7
        if merit.any():
            best, worst = (int(i) + 1 for i in np.unravel_index(merit.argmax(), merit.shape))
            better, worse = (tuple(sorted(v.tolist())) for v in (values[:best], values[-worst:]))
            confidence = float(sureness[:best, -worst:].min())
            claim = replace(case, better=better, worse=worse)
            return Habit(claim, when, confidence, strength=gaps[:best, -worst:].mean())
    return None


def _net(belief: Belief, utility: Utility, habits: Sequence[Habit]) -> CPNet:
    known = belief.layout.variables
    names = dict.fromkeys([*(name for h in habits for name in h.when), *belief.layout.columns])
    values = {name: known[name].values if name in known else ("no", "yes") for name in names}
    rules: list[Rule] = []
    for habit in habits:
        name = habit.claim.attribute
        sides = [
            [value for value in side if value in known[name].typical] or side
            for side in (habit.claim.better, habit.claim.worse)
        ]
        for case in product(*habit.when.values()):
            given = dict(zip(habit.when, case, strict=True))
            # A narrower correction may have made an exception of this case.
            margins: Floats = utility.margins(name, {p: (value,) for p, value in given.items()})
            when = {parent: values[parent][value] for parent, value in given.items()}
            rules += (
                Rule(name, (values[name][better], values[name][worse]), when)
                for better, worse in product(*sides)
                if margins[better, worse] > 0.02
            )
    return CPNet(values, rules)
