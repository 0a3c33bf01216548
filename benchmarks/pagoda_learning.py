"""How well and how fast PAGODA learns Δu.

theory    On how many seeds it has the three rules of section 7.2.1, from a guided start.
accuracy  Balanced accuracy beside scikit-learn's decision tree. Both learn from the same random
          walk, with vision, smells and action, and are tested on 20,000 ticks of 200 fresh worlds.
          Outcomes with fewer than 20 test cases are left out.
speed     CPU time of the default agent over one life of 100,000 ticks.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import argparse
from collections import Counter
from itertools import islice
from time import process_time

import numpy as np

from paribus.learners.pagoda.settings import DEFAULT, THESIS
from paribus.simulator.ralph.trials import has_small_food_theory, life, new_agent, predictions
from paribus.simulator.ralph.world import layout_of

WORLDS = ("small-food", "nasties")


def theory(seeds):
    layout = layout_of("small-food")
    for name, settings in ("default", DEFAULT), ("thesis", THESIS):
        found = 0
        for seed in seeds:
            agent = new_agent(layout, settings)
            list(islice(life(layout, seed, agent, guided=True), 100))
            found += has_small_food_theory(agent)
        print(f"{name} agent: the three rules after 100 observations on {found} of {len(seeds)}")


def walk(layout, seed, ticks):
    steps = islice(life(layout, seed), ticks)
    return [step._replace(senses={**step.senses, "Δu": None}) for step in steps]


def table(layout, steps):
    return [
        [step.senses["vision"] == seen for seen in ("wall", "food", "nasty")]
        + [step.senses[name] for name in ("distance", "food-smell", "nasty-smell")]
        + [step.action == action for action in layout.actions]
        for step in steps
    ]


def accuracy(seeds):
    from sklearn.metrics import recall_score
    from sklearn.tree import DecisionTreeClassifier

    print(f"{'':20}{'likeliest outcome':>24}{'rare outcomes weighted':>24}")
    print(f"{'':20}" + f"{'PAGODA':>8}{'tree':>8}{'ratio':>8}" * 2)
    for world in WORLDS:
        layout = layout_of(world)
        tests = [step for seed in range(-200, 0) for step in walk(layout, 10**6 + seed, 100)]
        sizes, distinct = Counter(step.utility for step in tests), {}
        for step in tests:
            key = (*step.senses.values(), step.action, step.utility)
            distinct.setdefault(key, []).append(step)
        tests, weights = zip(*((same[0], len(same)) for same in distinct.values()), strict=True)
        truth, inputs = [step.utility for step in tests], np.array(table(layout, tests))
        options = {"labels": [u for u in sizes if sizes[u] >= 20], "sample_weight": weights}
        scores = {100: [], 1000: []}
        # Short walks differ far more, and cost less, so there are four times as many.
        for seed in range(seeds.start, seeds.start + 4 * len(seeds)):
            agent, steps = new_agent(layout), walk(layout, seed, 1000 if seed in seeds else 100)
            for count, step in enumerate(steps, 1):
                agent.observe(step.senses, step.utility, step.action)
                if count in scores:
                    seen = table(layout, steps[:count]), [s.utility for s in steps[:count]]
                    answers = []
                    for weighting in None, "balanced":
                        tree = DecisionTreeClassifier(random_state=0, class_weight=weighting)
                        answers.append(predictions(agent, tests, balanced=bool(weighting)))
                        answers.append(tree.fit(*seen).predict(inputs))
                    scores[count].append(
                        [recall_score(truth, a, average="macro", **options) for a in answers]
                    )
        for count, results in scores.items():
            pairs = np.mean(results, axis=0).reshape(2, 2)
            cells = "".join(f"{ours:8.3f}{tree:8.3f}{ours / tree:8.3f}" for ours, tree in pairs)
            print(f"{f'{world}, {count:,}':20}{cells}", flush=True)


def speed(seeds):
    """Searches come in bursts, so each figure is the mean over a stretch about that tick."""
    for world in WORLDS:
        layout = layout_of(world)
        steps = life(layout, seeds[0], new_agent(layout))
        clock = [process_time()] + [process_time() for _ in islice(steps, 100_000)]
        whole, early, late = (
            (clock[last] - clock[first]) * 1000 / (last - first)
            for first, last in ((0, 100_000), (500, 1500), (90_000, 100_000))
        )
        print(
            f"{world}: {whole:.2f} ms a tick to act, observe and run the world; {early:.2f} near "
            f"the 1,000th, {late:.2f} near the 100,000th, ratio {late / early:.2f}",
            flush=True,
        )


def main():
    parts = {part.__name__: part for part in (theory, accuracy, speed)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=100)
    options = parser.parse_args()
    for name in [options.part] if options.part else parts:
        parts[name](range(options.first_seed, options.first_seed + options.seeds))


if __name__ == "__main__":
    main()
