"""Times at which habits may have changed, besides those that surprising picks point to."""

from collections.abc import Sequence

import numpy as np

from ...cpnet.utility.fit import Break
from ...cpnet.utility.tables import Codes, Floats
from ..attributes import COLUMN
from .evidence import Evidence

# The variance between what her calendar shows, which is what other people allowed, and what she
# would choose. However long the calendar is, it must not drown her first picks.
OWN_SAY = 0.25
_FEWEST = 6  # meetings on either side of a change
_CLEAR = 30  # a G-test's statistic, less its degrees of freedom


def breaks_in(evidence: Sequence[Evidence]) -> list[Break]:
    """`evidence` is in order."""
    read = [(e.at, slot) for e in evidence if not e.said and (slot := e.taken) is not None]
    said = [one.at for one in evidence if one.said]
    breaks = []
    if len(read) > 2 * _FEWEST and (place := _last_change(np.array([slot for _, slot in read]))):
        breaks.append(Break(read[place][0], 0.3, sudden=True))
    if read and said and read[0][0] < said[0]:
        breaks.append(Break(said[0], 1, variance=OWN_SAY))
    return breaks


def _last_change(slots: Codes) -> int:
    """Where the meetings' weekdays and hours last changed clearly; 0 if they never did."""
    statistic = np.zeros(len(slots))
    for values in (slots[:, COLUMN["weekday"]], slots[:, COLUMN["hour"]] // 2):
        seen = np.eye(values.max() + 1)[values]
        before, total = seen.cumsum(axis=0) - seen, seen.sum(axis=0)
        statistic += 2 * (_fit(before) + _fit(total - before) - _fit(total))
        statistic -= np.count_nonzero(total) - 1
    statistic[:_FEWEST] = statistic[len(slots) - _FEWEST + 1 :] = 0
    place = int(statistic.argmax())
    return place + _last_change(slots[place:]) if statistic[place] > _CLEAR else 0


def _fit(counts: Floats) -> Floats:
    """The log-likelihood of counts under their own frequencies."""
    shares = np.maximum(counts, 1) / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return np.asarray((counts * np.log(shares)).sum(axis=-1))
