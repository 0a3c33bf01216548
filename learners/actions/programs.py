"""Deviation and variance as linear programs (Zanuttini 2011, 6.5 and 6.6).

Departure: the programs range over candidate effects instead of all 3^n, and intervals that
hold the same candidates share one constraint. The optimum is the same.
"""

from collections.abc import Collection, Iterable, Sequence
from math import isclose
from typing import NamedTuple

from ..linear import Program
from .intervals import Distribution, EffectInterval, LearningError, Observations, Term

MAX_INTERSECTIONS = 5_000
NEGLIGIBLE = 1e-9


class Variance(NamedTuple):
    """`radius` is an infimum: `centre` may leave an interval unexplained (Example 6.25)."""

    radius: float
    centre: Distribution


def deviation(observed: Observations, effects: Distribution) -> float:
    """How far the observations are from being fair to `effects`, from 0 to 2 (6.17)."""
    _check(observed.values(), "frequencies")
    _check(effects.values(), "probabilities")
    possible = {effect: chance for effect, chance in effects.items() if chance > 0}
    if not all(any(map(interval.has, possible)) for interval in observed):
        return 2.0
    program = Program()
    chances = {effect: program.variable(0, chance, chance) for effect, chance in possible.items()}
    return _radius(program, [observed], chances).radius


def variance(sets: Sequence[Observations], candidates: Iterable[Term] | None = None) -> Variance:
    """The least deviation that one distribution can have from each of the sets (6.26).

    With `candidates`, only those effects are used, and the least effect of each interval
    that holds none of them.
    """
    if not sets:
        raise LearningError("variance needs at least one set of observations")
    for observed in sets:
        _check(observed.values(), "frequencies")
    intervals = sorted({interval for observed in sets for interval in observed})
    effects = candidate_effects(intervals) if candidates is None else list(candidates)
    for interval in intervals:
        if not any(map(interval.has, effects)):
            effects.append(interval.lower)
    program = Program()
    chances = {effect: program.variable() for effect in effects}
    program.equate(dict.fromkeys(chances.values(), 1), 1)
    return _radius(program, sets, chances)


def most_likely(observed: Observations, candidates: Iterable[Term] | None = None) -> Distribution:
    """One of the many distributions from which the observations do not deviate (6.15)."""
    return variance([observed], candidates).centre


def candidate_effects(intervals: Collection[EffectInterval]) -> list[Term]:
    """An effect for each largest family of intervals that intersect.

    Any other effect is in only some intervals of such a family, so it is never needed.
    """
    cells: set[EffectInterval] = set()
    for interval in intervals:
        cells |= {interval, *filter(None, map(interval.intersection, cells))}
        if len(cells) > MAX_INTERSECTIONS:
            raise LearningError(
                f"the intervals have more than {MAX_INTERSECTIONS:,} intersections: "
                "give the candidate effects"
            )
    return sorted(
        cell.lower
        for cell in cells
        if all(cell.intersection(interval) in (cell, None) for interval in intervals)
    )


def _radius(program: Program, sets: Sequence[Observations], chances: dict[Term, int]) -> Variance:
    """Figure 6.8, which is Figure 6.4 when there is one set and the chances are fixed."""
    radius = program.variable(cost=1)
    for observed in sets:
        frequencies: dict[tuple[Term, ...], float] = {}
        for interval, frequency in observed.items():
            explanations = tuple(filter(interval.has, chances))
            frequencies[explanations] = frequencies.get(explanations, 0) + frequency
        excess = {effect: {chance: 1.0} for effect, chance in chances.items()}
        for explanations, frequency in frequencies.items():
            contributions = {effect: program.variable() for effect in explanations}
            program.equate(dict.fromkeys(contributions.values(), 1), frequency)
            for effect, contribution in contributions.items():
                excess[effect][contribution] = -1
        errors = [program.variable() for _ in excess]
        for error, terms in zip(errors, excess.values(), strict=True):
            program.require({**terms, error: 1}, at_least=0)
            program.require({**terms, error: -1}, at_most=0)
        program.require({**dict.fromkeys(errors, 1), radius: -1}, at_most=0)
    solution = program.minimise()
    centre = {effect: solution.values[chance] for effect, chance in chances.items()}
    return Variance(
        max(solution.objective, 0.0),
        {effect: chance for effect, chance in centre.items() if chance > NEGLIGIBLE},
    )


def _check(weights: Collection[float], name: str) -> None:
    if not (all(weight >= 0 for weight in weights) and isclose(sum(weights), 1, abs_tol=1e-6)):
        raise LearningError(f"the {name} must be at least 0 and sum to 1")
