"""Utility a tick in the RALPH worlds: the default agent beside Q-learning and R-max.

Every learner has the same sensors, seeds and worlds, and no guided start. PAGODA has one setting
for all worlds. Each peer gets, in each column, the best of several settings, which were
themselves the best of a wider grid.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import argparse
from functools import partial
from itertools import islice

import numpy as np
from ralph_peers import QLearning, RMax

from paribus.simulator.ralph.trials import life, new_agent
from paribus.simulator.ralph.world import layout_of

TICKS = 5000
WINDOWS = {"1,000–2,000": slice(1000, 2000), "4,000–5,000": slice(4000, 5000), "all": slice(TICKS)}
Q, R = QLearning, RMax
PEERS = {
    "small-food": {
        "Q-learning": [
            partial(Q, memory=False, rate=0.3, randomness=e, start=0) for e in (0.02, 0.1)
        ],
        "R-max": [
            partial(R, memory=False, known=3, hope=0, randomness=0.1),
            partial(R, memory=True, known=1, hope=0, randomness=0.02),
        ],
    },
    "nasties": {
        "Q-learning": [
            partial(Q, memory=True, rate=0.3, randomness=0.1, start=0),
            partial(Q, memory=True, rate=0.3, randomness=0.02, start=-100),
        ],
        "R-max": [
            partial(R, memory=False, known=1, hope=0, randomness=0.02),
            partial(R, memory=False, known=1, hope=900, randomness=0.02),
        ],
    },
}


def measure(make, layout, seeds):
    """The mean over seeds in each window, and its standard error."""
    lives = [[step.utility for step in islice(life(layout, s, make(layout)), TICKS)] for s in seeds]
    means = np.array([np.array(lives)[:, window].mean(axis=1) for window in WINDOWS.values()])
    return list(zip(means.mean(axis=1), means.std(axis=1) / len(seeds) ** 0.5, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--world", choices=PEERS)
    parser.add_argument("--size", type=int)
    parser.add_argument("--alone", action="store_true", help="Leave out the peers.")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for world in [options.world] if options.world else PEERS:
        layout = layout_of(world, options.size)
        print(f"{world:12}" + "".join(f"{name:>16}" for name in WINDOWS))
        for name, makers in (
            {"PAGODA": [new_agent]} | ({} if options.alone else PEERS[world])
        ).items():
            results = zip(*(measure(make, layout, seeds) for make in makers), strict=True)
            cells = (f"{mean:+.1f} ± {error:.1f}" for mean, error in map(max, results))
            print(f"{name:12}" + "".join(f"{cell:>16}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
