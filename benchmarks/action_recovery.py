"""How closely an operator is recovered from 20,000 transitions made in uniformly random states.

The error is the L1 distance between the true and the learned distribution of next states, in
the worst of 1,000 fresh states. "Told" is the error of the plain frequencies in the same sample,
given the true conditions and the effect drawn each time: the part that is sampling noise.
"""

import argparse
import random
import statistics
import time
from collections import Counter
from copy import copy

from paribus.learners.mdp import holds
from paribus.simulator.random_actions import (
    EXAMPLE_2_21,
    random_operator,
    random_state,
    recovery_error,
)

TRANSITIONS = 20_000
FIVE, TWENTY = ([f"x{number + 1}" for number in range(count)] for count in (5, 20))
SHAPES = {"effects": (2, 5), "literals": (0, 8)}


def sampling_error(hidden, variables, rng):
    """Replays the draws of `recovery_error`."""
    odds = [[outcome.probability for outcome in case.outcomes] for case in hidden.cases]
    drawn = [Counter() for _ in odds]
    for state in [random_state(variables, rng) for _ in range(TRANSITIONS)]:
        place = next(i for i, case in enumerate(hidden.cases) if holds(case.condition, state))
        drawn[place].update(rng.choices(range(len(odds[place])), odds[place]))
    return max(
        sum(abs(counts[effect] / counts.total() - p) for effect, p in enumerate(chances))
        for counts, chances in zip(drawn, odds, strict=True)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    runs = parser.parse_args().runs
    for tested in (None, 1, 2, 3, 4):
        errors, noise, started = [], [], time.process_time()
        for seed in range(runs):
            rng = random.Random(seed)
            if tested is None:
                hidden, variables = EXAMPLE_2_21, FIVE
            else:
                hidden = random_operator("a", TWENTY, rng, condition_variables=tested, **SHAPES)
                variables = TWENTY
            noise.append(sampling_error(hidden, variables, copy(rng)))
            errors.append(recovery_error(hidden, variables, TRANSITIONS, rng))
        name = "Example 2.21" if tested is None else f"20 variables, {2**tested} cases"
        print(
            f"{name:24} median {statistics.median(errors):.3f}, worst {max(errors):.3f}; "
            f"told: median {statistics.median(noise):.3f}, worst {max(noise):.3f}; "
            f"{(time.process_time() - started) / runs:.1f} s a run with sampling"
        )


if __name__ == "__main__":
    main()
