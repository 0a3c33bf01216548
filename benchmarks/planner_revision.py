"""A one-step revision against computing the revised action's F-value afresh.

    python benchmarks/planner_revision.py

Each random action has so many effects of the form (when c (prob p e1 1-p e2)) or (when c (prob
p e)), where c, e1 and e2 have one or two literals. A figure is the ratio of total CPU times over
fifty actions. A revision's time includes finding what changed and checking it for conflicts.
"""

import gc
import random
import time

import numpy as np

from paribus.learners import mdp

ACTIONS = 50
REVISIONS = {"add an effect": 0, "one probability": 1, "two probabilities": 2}


def random_clause(rng, polarity, outcomes):
    """A function from p to the clause. A variable is always set the same way, so none conflict."""

    def some():
        return rng.sample(sorted(polarity), rng.randint(1, 2))

    condition = mdp.term({name: rng.random() < 0.5 for name in some()})
    changes = [mdp.assign({name: polarity[name] for name in some()}) for _ in range(outcomes)]
    return lambda p: mdp.when(condition, mdp.chance(zip((p, 1 - p), changes, strict=False)))


def ratio(count, effects, outcomes):
    variables = [f"x{i}" for i in range(count)]
    revising = afresh = 0.0
    for seed in range(ACTIONS):
        rng, values = random.Random(seed), np.random.default_rng(seed).random(2**count)
        polarity = {name: rng.random() < 0.5 for name in variables}
        rest = [
            random_clause(rng, polarity, rng.randint(1, 2))(rng.random())
            for _ in range(effects - 1)
        ]
        clause, place = random_clause(rng, polarity, outcomes or 1), rng.randrange(effects)
        old, new = (
            mdp.Action("a", mdp.together([*rest[:place], changed, *rest[place:]]))
            for changed in (clause(0.6) if outcomes else mdp.NOTHING, clause(0.8))
        )
        f_value = mdp.FValue(variables, old, values)
        began = time.process_time()
        f_value.revise(new)
        revised = time.process_time()
        fresh = mdp.FValue(variables, new, values)
        revising, afresh = revising + revised - began, afresh + time.process_time() - revised
        assert np.allclose(f_value.q_values(), fresh.q_values())
    return f"{afresh / revising:.1f}x ({1000 * revising / ACTIONS:.2f} ms)"


def main():
    gc.disable()  # As timeit does: one collection outlasts dozens of revisions.
    ratio(4, 10, 0)  # Neither side pays for running its code the first time.
    print("variables  effects" + "".join(f"{name:>21}" for name in REVISIONS))
    for count in (6, 8, 10):
        for effects in (10, 20):
            ratios = (ratio(count, effects, outcomes) for outcomes in REVISIONS.values())
            print(f"{count:9}{effects:9}" + "".join(f"{text:>21}" for text in ratios), flush=True)


if __name__ == "__main__":
    main()
