"""The share of questions that go unanswered: held by the agenda, against asked as they arise.

The people are those of simulator/routines.py. The same questions count on both sides, from the
first day, and one that is still held at the end counts as unanswered.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import argparse
from datetime import timedelta
from statistics import fmean, median

from paribus.simulator.routines import MONDAY, put_questions


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--weeks", type=int, default=12)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for name, sensor in ("answers and chat", False), ("and a presence sensor", True):
        everything = [
            q for seed in seeds for q in put_questions(seed, options.weeks, sensor=sensor)
        ]
        first = [q for q in everything if q.arose < MONDAY + timedelta(weeks=2)]
        for period, questions in (f"{options.weeks} weeks", everything), ("first 2 weeks", first):
            held = fmean(not q.answered for q in questions)
            at_once = fmean(not q.answered_at_once for q in questions)
            wait = median((q.asked - q.arose) / timedelta(hours=1) for q in questions if q.asked)
            print(
                f"{name}, {period}: {held:.1%} of {len(questions):,} unanswered against "
                f"{at_once:.1%}, ratio {held / at_once:.2f}; median wait {wait:.1f} hours",
                flush=True,
            )


if __name__ == "__main__":
    main()
