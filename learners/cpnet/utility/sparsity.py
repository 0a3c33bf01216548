"""Which tables are needed, and how large they are.

A table's weights are normal with an unknown scale, which for an optional table may be zero.
The scales share an unknown typical size: how decisive this person is. Each sweep takes one
table's prior out of the Gaussian posterior, weighs every scale against what the evidence says
of that table, and puts back the one variance that gives the same shrinkage. This is expectation
propagation with one number for each site.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .choices import log_softmax
from .tables import Floats

_SCALES = np.geomspace(0.04, 10, 19)
_VARIANCES = np.concatenate([[1e-5], np.geomspace(1e-4, 100, 49)])
_TYPICAL = np.geomspace(0.15, 5, 13)
_USUAL_TYPICAL, _TYPICAL_SPREAD = 1.4, 0.8  # log-normal


class Site(NamedTuple):
    weights: slice
    prior: float  # the probability that the table is needed
    size: float  # its likely scale, against the typical one
    spread: float  # the standard deviation of the logarithm of that
    variance: float | None = None  # if it is known

    @property
    def first_variance(self) -> float:
        return self.variance or self.prior * self.size**2


def _cavities(
    sites: Sequence[Site], mean: Floats, covariance: Floats, variances: Floats
) -> tuple[Floats, Floats]:
    """Along independent directions, the evidence's precision and squared pull on each table."""
    widths = np.array([site.weights.stop - site.weights.start for site in sites])
    starts = np.array([site.weights.start for site in sites])
    precisions, pulls = np.zeros((2, len(sites), widths.max()))
    for width in set(widths.tolist()):
        rows = np.flatnonzero(widths == width)
        places = starts[rows, None] + np.arange(width)
        spread, directions = np.linalg.eigh(covariance[places[:, :, None], places[:, None, :]])
        precisions[rows, :width] = np.maximum(1 / spread - 1 / variances[rows, None], 0)
        pulls[rows, :width] = ((mean[places][:, None, :] @ directions)[:, 0] / spread) ** 2
    return precisions[:, None, :], pulls[:, None, :]


def weigh_tables(
    sites: Sequence[Site], mean: Floats, covariance: Floats, variances: Floats
) -> tuple[Floats, Floats]:
    """Each table's next prior variance, and the probability that it is needed."""
    precisions, pulls = _cavities(sites, mean, covariance, variances)
    squares = _SCALES[:, None] ** 2
    shrink = squares / (1 + squares * precisions)
    evidence = (pulls * shrink - np.log1p(squares * precisions)).sum(axis=2) / 2  # against zero

    priors, sizes, spreads, known = np.array([site[1:] for site in sites], float).T
    distance = np.log(_SCALES / (_TYPICAL[:, None, None] * sizes[:, None])) / spreads[:, None]
    needed = np.log(priors)[:, None] + log_softmax(-(distance**2) / 2) + evidence
    unneeded = np.log(np.maximum(1 - priors, 1e-300))
    either = np.logaddexp(np.logaddexp.reduce(needed, axis=2), unneeded)  # [typical, table]
    doubt = (np.log(_TYPICAL / _USUAL_TYPICAL) / _TYPICAL_SPREAD) ** 2 / 2
    typical = np.exp(log_softmax(either @ np.isnan(known) - doubt))
    chances = np.tensordot(typical, np.exp(needed - either[:, :, None]), 1)  # [table, scale]

    wanted = (chances[:, :, None] * shrink).sum(axis=1, keepdims=True)
    offered = _VARIANCES[:, None] / (1 + _VARIANCES[:, None] * precisions)
    misfit = ((offered - wanted) ** 2 * (pulls + 1e-9)).sum(axis=2)
    variances = np.where(np.isnan(known), _VARIANCES[misfit.argmin(axis=1)], known)
    return variances, np.minimum(chances.sum(axis=1), 1)
