"""Questions about a taste in general, apart from any week's free time."""

from collections.abc import Mapping, Sequence
from itertools import islice, product
from math import erf, prod
from typing import Literal, NamedTuple

import numpy as np

from ...cpnet.dominance import improving_sequence
from ...cpnet.net import CPNet, CPNetError, Outcome
from ...cpnet.utility.tables import Codes, Context
from ..attributes import COLUMN, VALUES, Meeting, Spans, describe
from .history import week_grid
from .model import Taste
from .statements import Side
from .traits import traits_of

_LIKELY = 0.9
_SLIGHT = 0.3  # of utility
_MAX_PROOFS = 200


class Verdict(NamedTuple):
    """`dominates`: the net's rules prove it. `incomparable`: they pull both ways. `likely`: they
    are silent, but the utility is not. Otherwise the two are `equal`, or it is `unknown`.
    """

    kind: Literal["dominates", "incomparable", "likely", "equal", "unknown"]
    winner: int  # 0 or 1, by the utility
    probability: float
    proof: Sequence[Outcome] = ()
    favours: Mapping[str, int] = {}  # the side that each attribute's rules favour

    @property
    def sure(self) -> bool:
        return self.probability >= _LIKELY


def _week(taste: Taste, meeting: Meeting) -> tuple[Codes, Context]:
    """Every working half-hour of a week of light days."""
    starts, traits = week_grid(taste.hours), traits_of(meeting)
    nothing = Spans(starts[:0], starts[:0])
    options = describe(Spans(starts, starts + 1800), nothing, nothing, taste.memory.usual(traits))
    options[:, COLUMN["load"]], options[:, COLUMN["notice"]] = 1, 2
    context = taste.context(traits)
    return taste.obeying(options, context), context


def _within(week: Codes, side: Side) -> Codes:
    """The part of the week that a side names, or the week moved there if it has none."""
    for attribute, values in side.items():
        column = COLUMN[attribute]
        inside = week[np.isin(week[:, column], values)]
        if attribute not in ("weekday", "hour", "minute") or not len(inside):
            inside = np.tile(week, (len(values), 1))
            inside[:, column] = np.repeat(values, len(week))
        week = inside
    return week


def _lead(taste: Taste, some: Codes, others: Codes, context: Context) -> tuple[float, float]:
    """By how much `some` beat `others` on average, and the standard deviation of that."""
    belief = taste.learner.belief
    lead, learned = (
        utility.scores(some, context).mean() - utility.scores(others, context).mean()
        for utility in (taste.utility, belief.utility)
    )
    design = belief.layout.design
    contrast = design(some, context).mean(axis=0) - design(others, context).mean(axis=0)
    told = abs(lead - learned) > 1  # she has said so, which is not in doubt
    return float(lead), 0.1 if told else float(
        contrast @ belief.covariance @ contrast + 1e-9
    ) ** 0.5


def compare(taste: Taste, first: Side, second: Side, meeting: Meeting) -> Verdict:
    week, context = _week(taste, meeting)
    slots = [_within(week, side) for side in (first, second)]
    lead, doubt = _lead(taste, slots[0], slots[1], context)
    winner, probability = int(lead < 0), (1 + erf(abs(lead) / doubt / 2**0.5)) / 2
    if first.keys() == second.keys():
        net = taste.explain().net
        ours, theirs = (
            {name: [VALUES[name][v] for v in sorted(set(own[:, COLUMN[name]]))] for name in first}
            for own in (slots[winner], slots[1 - winner])
        )
        if proof := _proof(net, ours, theirs, context):
            return Verdict("dominates", winner, probability, proof)
        favours: dict[str, int | None] = {}
        for name in first:
            for side, better, worse in ((winner, ours, theirs), (1 - winner, theirs, ours)):
                if _proof(net, better, {**better, name: worse[name]}, context, some=True):
                    favours[name] = None if name in favours else side
        clear = {name: side for name, side in favours.items() if side is not None}
        if len(set(clear.values())) == 2:
            return Verdict("incomparable", winner, probability, favours=clear)
    if abs(lead) + doubt < 1.5 * _SLIGHT:
        return Verdict("equal", winner, probability)
    return Verdict("likely" if probability >= _LIKELY else "unknown", winner, probability)


def _proof(
    net: CPNet,
    better: dict[str, list[str]],
    worse: dict[str, list[str]],
    context: Context,
    some: bool = False,
) -> list[Outcome] | None:
    """An improving sequence, if each of `better` beats each of `worse` whatever else is equal.

    With `some`, one such pair is enough.
    """
    fixed = {
        name: values[context.get(name, 0) if name not in COLUMN else 0]
        for name, values in net.variables.items()
    }
    free = {p: list(net.variables[p]) for n in better for p in net.parents(n) if p in COLUMN}
    free = {name: values for name, values in free.items() if name not in better}
    free |= {name: values for name, values in better.items() if values == worse[name]}
    differing = [name for name in better if name not in free]
    axes = [*free.values(), *(side[name] for side in (better, worse) for name in differing)]
    if not differing or (not some and prod(map(len, axes)) > _MAX_PROOFS):
        return None
    proof = None
    for case in islice(product(*axes), _MAX_PROOFS):
        values = iter(case)
        same = fixed | {name: next(values) for name in free}
        top, bottom = (same | {name: next(values) for name in differing} for _ in range(2))
        try:
            proof = improving_sequence(net, bottom, top)
        except CPNetError:  # the search was too long
            return None
        if bool(proof) == some:
            break
    return proof


def best_times(taste: Taste, meeting: Meeting, within: Side) -> Side:
    """The weekdays and hours that surely beat the average, and nearly match the best."""
    week, context = _week(taste, meeting)
    week = _within(week, within)
    scores, best = taste.utility.scores(week, context), Side()
    for attribute in ("hour", "weekday"):
        column = week[:, COLUMN[attribute]]
        means = {int(value): scores[column == value].mean() for value in set(column)}
        top = tuple(sorted(v for v, mean in means.items() if mean > max(means.values()) - 0.5))
        inside = np.isin(column, top)
        if not inside.all():
            lead, doubt = _lead(taste, week[inside], week[~inside], context)
            if lead > max(2 * doubt, _SLIGHT):
                best[attribute] = top
                week, scores = week[inside], scores[inside]
    return best
