"""The belief that a whole list of choices gives, by Laplace's approximation.

A change of habits is one more optional table: the difference between before and after a break.
The evidence decides, table by table, whether that difference is needed, so
what did not change is not forgotten.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .belief import Belief
from .choices import Choice, Likelihood
from .layout import Block, Layout
from .sparsity import Site, weigh_tables
from .tables import Floats, Scope

HALF_LIFE = 1200  # in choices: for the slow drift that no break accounts for
_AFRESH = 100  # with so few choices, an earlier fit's guesses would stick
_SCARCE, _FEW_OPTIONS = range(18, 128), 2600  # where `_averaged` is worth its time
_WORLDS = 24
_STEPS = (1,) * 12 + (0.7, 0.7, 0.5, 0.4, 0.3, 0.2)  # the short ones average out sampling noise
_OWN = (1.0, 0.35)  # the size and spread of an attribute's own table; see `Site`
_LINK = (1.0, 0.35)
_CHANGE = (1.0, 0.7)


class Break(NamedTuple):
    """A time at which tables may have changed.

    After a sudden change a table owes little to the old one, so the difference belongs to the
    choices before it. Otherwise it belongs to those after, and the old table is the best guess.
    """

    at: float
    chance: float  # that a given table changed
    sudden: bool = False
    variance: float | None = None  # of the change, if that is not to be inferred


class Fit(NamedTuple):
    belief: Belief
    changes: dict[float, dict[Scope, float]]  # for each sudden break, how likely each table changed


def fit(
    layout: Layout,
    choices: Sequence[Choice],
    breaks: Sequence[Break] = (),
    start: Belief | None = None,
    half_life: float = HALF_LIFE,
) -> Fit:
    """`choices` are in order. An earlier belief, `start`, makes it quicker."""
    sites = [
        Site(block.weights, block.prior, *(_OWN if len(block.scope) == 1 else _LINK))
        for block in layout.blocks
    ]
    weights, variances = _resume(layout, sites, start if len(choices) > _AFRESH else None)
    if not choices:
        spread = np.diag(_each_weight(sites, variances))
        return Fit(Belief(layout, weights, spread, {b.scope: b.prior for b in layout.blocks}), {})

    contexts = np.array([layout.context_row(choice.context) for choice in choices])
    times = np.array([choice.at for choice in choices])
    context_of, feature_of, columns = [layout.context_of], [layout.feature_of], [contexts]
    differences = []
    for one in breaks:
        for block in layout.blocks:
            if len(block.scope) == 1 or (one.sudden and _shown_on_context(layout, block, start)):
                end = sites[-1].weights.stop
                place = slice(end, end + block.weights.stop - block.weights.start)
                sites.append(Site(place, one.chance, *_CHANGE, one.variance))
                differences.append((one, block, place))
                context_of.append(
                    layout.context_of[block.weights] + len(columns) * contexts.shape[1]
                )
                feature_of.append(layout.feature_of[block.weights])
        columns.append(contexts * ((times < one.at) == one.sudden)[:, None])
    weights = np.concatenate([weights, np.zeros(sites[-1].weights.stop - layout.size)])
    variances = np.array([*variances, *(site.first_variance for site in sites[len(variances) :])])

    fading = 0.5 ** (np.arange(len(choices))[::-1] / half_life)
    likelihood = Likelihood(
        layout,
        choices,
        fading * [choice.weight for choice in choices],
        np.hstack(columns),
        np.concatenate(context_of),
        np.concatenate(feature_of),
    )
    scarce = len(choices) in _SCARCE and sum(len(c.options) for c in choices) <= _FEW_OPTIONS
    posterior = _infer(likelihood, sites, weights, variances, sweeps=2 if scarce else 5)
    if scarce:
        posterior = _averaged(likelihood, sites, *posterior[:3])
    weights, covariance, variances, needed = posterior

    scopes = [block.scope for block in layout.blocks]
    changes: dict[float, dict[Scope, float]] = {}
    for (one, block, place), chance in zip(differences, needed[len(scopes) :], strict=True):
        if one.sudden:
            changes.setdefault(one.at, {})[block.scope] = float(chance)
        else:
            weights[block.weights] += weights[place]
            covariance[block.weights] += covariance[place]
            covariance[:, block.weights] += covariance[:, place]
    belief = Belief(
        layout,
        weights[: layout.size],
        covariance[: layout.size, : layout.size].copy(),
        dict(zip(scopes, needed.tolist(), strict=False)),
        dict(zip(scopes, variances.tolist(), strict=False)),
    )
    return Fit(belief, changes)


def _shown_on_context(layout: Layout, block: Block, start: Belief | None) -> bool:
    on_context = block.scope[0] not in layout.columns
    return on_context and start is not None and start.needed.get(block.scope, 0) > 0.5


def _resume(layout: Layout, sites: Sequence[Site], start: Belief | None) -> tuple[Floats, Floats]:
    """The weights and variances of the tables that `start` has too."""
    weights = np.zeros(layout.size)
    variances = np.array([site.first_variance for site in sites])
    if start is not None:
        places = {block.scope: block.weights for block in start.layout.blocks}
        for index, block in enumerate(layout.blocks):
            if block.scope in start.variances:
                weights[block.weights] = start.mean[places[block.scope]]
                variances[index] = start.variances[block.scope]
    return weights, variances


def _each_weight(sites: Sequence[Site], values: Floats) -> Floats:
    return np.repeat(values, [site.weights.stop - site.weights.start for site in sites])


def _infer(
    likelihood: Likelihood, sites: Sequence[Site], weights: Floats, variances: Floats, sweeps: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Alternate between the most probable weights and the tables' scales, until both settle."""
    value, slope = likelihood.slope(weights)
    measured_at = -np.inf
    for sweeps_left in reversed(range(sweeps)):
        precisions = 1 / _each_weight(sites, variances)
        if abs(value - measured_at) > 0.02 * abs(value):  # or it has hardly changed
            information, measured_at = likelihood.information(weights), value
        covariance = np.linalg.inv(information + np.diag(precisions))
        covariance = (covariance + covariance.T) / 2
        first, length = value - precisions @ weights**2 / 2, 1.0
        best = first
        for _ in range(4):  # the information costs far more than a step, so it is used again
            ascent = slope - precisions * weights
            step = covariance @ ascent
            if ascent @ step < 0.02:
                break
            trial = weights + length * step
            trial_value, trial_slope = likelihood.slope(trial)
            if (merit := trial_value - precisions @ trial**2 / 2) > best:
                weights, value, slope, best = trial, trial_value, trial_slope, merit
            else:
                length /= 3
        mean = weights + covariance @ (slope - precisions * weights)
        proposed, needed = weigh_tables(sites, mean, covariance, variances)
        moved = np.abs(np.log((proposed + 0.05) / (variances + 0.05))).max()
        if not sweeps_left or (moved < 0.6 and best - first < 3):
            break
        variances = proposed
    return weights, covariance, variances, needed


def _averaged(
    likelihood: Likelihood,
    sites: Sequence[Site],
    weights: Floats,
    covariance: Floats,
    variances: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """Variational Newton steps: slope and curvature are averaged over plausible weights.

    With little evidence the most probable weights explain each choice perfectly or write it off
    as a slip, and so hide what a dependency would gain. The points are the same at every fit.
    """
    points, information = np.random.default_rng(0), None
    for turn, length in enumerate(_STEPS):
        half = (
            points.standard_normal((_WORLDS // 2, len(weights))) @ np.linalg.cholesky(covariance).T
        )
        worlds = np.vstack([weights + half, weights - half])
        if information is None or turn % 3 == 2:
            information = likelihood.information(worlds)
        precisions = 1 / _each_weight(sites, variances)
        covariance = np.linalg.inv(information + np.diag(precisions))
        step = covariance @ (likelihood.slope(worlds)[1] - precisions * weights)
        proposed, needed = weigh_tables(sites, weights + step, covariance, variances)
        weights, used = weights + length * step, variances
        halfway = np.sqrt((variances + 0.01) * (proposed + 0.01)) - 0.01
        variances = proposed if length == 1 else halfway
    return weights, (covariance + covariance.T) / 2, used, needed
