"""Which few options to ask about.

The value of asking "which of these is best?" is how much better the option that we would then
propose is expected to be. The set of options with the highest expected maximum has the highest
such value, and is found greedily, on samples from the belief.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .belief import Belief
from .tables import Codes, Context, Utility

_SAMPLES = 200


class Question(NamedTuple):
    pool: int
    options: list[int]  # places in that pool
    value: float  # the utility that an answer is expected to gain


def best_question(
    belief: Belief,
    pools: Sequence[tuple[Codes, Context]],
    random: np.random.Generator,
    size: int = 4,
    utility: Utility | None = None,
) -> Question | None:
    """Each pool holds options that can exist together. `utility` overrides the belief's mean."""
    usable = {place: pool for place, pool in enumerate(pools) if len(pool[0]) > 1}
    if not usable:
        return None
    designs = [belief.layout.design(*pool) for pool in usable.values()]
    sampled = belief.sample(np.vstack(designs), _SAMPLES, random)
    shares = np.split(sampled, np.cumsum([len(design) for design in designs])[:-1])
    best = None
    for (pool, (options, context)), departures in zip(usable.items(), shares, strict=True):
        means = (utility or belief.utility).scores(options, context)
        worlds = means[:, None] + departures
        asked = [int(means.argmax())]
        top = worlds[asked[0]]
        while len(asked) < size:
            gains = np.maximum(worlds - top, 0).mean(axis=1)
            if gains.max() < 1e-4:
                break
            asked.append(int(gains.argmax()))
            top = np.maximum(top, worlds[asked[-1]])
        value = float(top.mean() - means.max())
        if len(asked) > 1 and (best is None or value > best.value):
            best = Question(pool, sorted(asked), value)
    return best
