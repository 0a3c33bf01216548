"""How many unstated rules are found in a year of meetings, and how many offers are wrong.

A planted rule is found if the offers close all its working time. An offer is false if it closes
more than an hour, on any one day, that no planted rule closes, or if most of it is not planted.
"""

import argparse
import json
import random
import time
from collections import Counter
from datetime import date
from zoneinfo import ZoneInfo

from paribus.learners.scheduling.taboos import find_taboos
from paribus.simulator.planted_rules import HOURS, SHAPES, Person, forbidden

ZONE = ZoneInfo("Europe/Paris")


def is_false(offer, truth):
    cells = forbidden([offer])
    wrong = {(weekday, minute) for weekday, minute, _ in cells - truth}
    worst_day = max(Counter(weekday for weekday, _ in wrong).values(), default=0)
    return worst_day > 2 or 2 * len(cells - truth) > len(cells)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=400)
    parser.add_argument("--weeks", type=int, default=52)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    planted, found, false_offers, seconds = Counter(), Counter(), 0, 0.0
    for user in range(options.users):
        rng = random.Random(f"{options.seed}-{user}")
        person = Person.draw(rng, rules=user % 4)
        history = person.history(date(2026, 1, 5), options.weeks, ZONE, rng)
        started = time.process_time()
        offers = [taboo.rule for taboo in find_taboos(history, ZONE, HOURS)]
        seconds += time.process_time() - started
        truth = forbidden([rule for _, rule in person.rules])
        false_offers += sum(is_false(offer, truth) for offer in offers)
        for shape, rule in person.rules:
            planted[shape] += 1
            found[shape] += forbidden([rule]) <= forbidden(offers)

    result = {
        "found": found.total() / planted.total(),
        "false_offers_per_user": false_offers / options.users,
        "seconds_per_user": seconds / options.users,
        "by_shape": {shape: [found[shape], planted[shape]] for shape in SHAPES},
    }
    if options.json:
        print(json.dumps(result))
        return
    for shape in SHAPES:
        print(f"{shape:35} {found[shape]:4} of {planted[shape]}")
    print(
        f"Found {result['found']:.1%} of {planted.total()} rules, with "
        f"{result['false_offers_per_user']:.2f} false offers per user, "
        f"in {1000 * result['seconds_per_user']:.0f} ms of CPU per user."
    )


if __name__ == "__main__":
    main()
