"""How closely an operator is recovered from 20,000 transitions made in uniformly random states.

The error is the L1 distance between the true and the learned distribution of next states, in
the worst of 1,000 fresh states.
"""

import argparse
import random
import statistics
import time

from paribus.simulator.random_actions import EXAMPLE_2_21, random_operator, recovery_error

TRANSITIONS = 20_000
FIVE, TWENTY = ([f"x{number + 1}" for number in range(count)] for count in (5, 20))
SHAPES = {"effects": (2, 5), "literals": (0, 8)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    runs = parser.parse_args().runs
    for tested in (None, 1, 2, 3, 4):
        errors, started = [], time.process_time()
        for seed in range(runs):
            rng = random.Random(seed)
            if tested is None:
                hidden, variables = EXAMPLE_2_21, FIVE
            else:
                hidden = random_operator("a", TWENTY, rng, condition_variables=tested, **SHAPES)
                variables = TWENTY
            errors.append(recovery_error(hidden, variables, TRANSITIONS, rng))
        name = "Example 2.21" if tested is None else f"20 variables, {2**tested} cases"
        print(
            f"{name:24} median {statistics.median(errors):.3f}, worst {max(errors):.3f}, "
            f"{(time.process_time() - started) / runs:.1f} s a run with sampling"
        )


if __name__ == "__main__":
    main()
