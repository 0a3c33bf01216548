import random
from dataclasses import replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import pytest

from paribus.learners.scheduling.intervals import at_minute, lasting
from paribus.learners.scheduling.rules import Never
from paribus.learners.scheduling.taboos import Held, find_taboos
from paribus.simulator.planted_rules import HOURS, Person, forbidden

ZONE = ZoneInfo("Europe/Paris")
MONDAY = date(2026, 1, 5)
WEDNESDAYS = Never((2,))


def history(*rules, weeks=52):
    person = Person.draw(random.Random(0), 0)
    even = dict.fromkeys(person.taste, 1.0)
    person = Person([("", rule) for rule in rules], 20, 0.5, even)
    return person.history(MONDAY, weeks, ZONE, random.Random(1))


def offers(meetings, settled=()):
    return [taboo.rule for taboo in find_taboos(meetings, ZONE, HOURS, settled)]


def held(day, minute, minutes=30, series="one"):
    start = at_minute(MONDAY + timedelta(day), minute, ZONE)
    return Held(lasting(start, minutes), False, series)


@pytest.mark.parametrize(
    "rule",
    [
        WEDNESDAYS,
        Never(end=570),
        Never(start=720, end=810),
        Never((0,), end=720),
        Never((1,), 840, 960),
        Never((3,), outsiders_only=True),
        Never((4,), start=1020, outsiders_only=True),
    ],
)
def test_a_planted_rule_is_offered_alone(rule):
    assert offers(history(rule)) == [rule]


def test_example_4_1_one_counterexample_withdraws_the_rule():
    assert WEDNESDAYS not in offers([*history(WEDNESDAYS), held(2, 600)])


def test_a_meeting_that_runs_past_midnight_counts_on_both_days():
    assert WEDNESDAYS not in offers([*history(WEDNESDAYS), held(1, 23 * 60, 90)])
    assert WEDNESDAYS in offers([*history(WEDNESDAYS), held(1, 23 * 60, 60)])


def test_a_few_weeks_or_one_series_prove_nothing():
    assert offers(history(WEDNESDAYS, weeks=6)) == []
    assert offers([held(7 * week, 600) for week in range(52)]) == []
    assert offers([]) == []


def test_a_weekly_meeting_copied_by_hand_is_one_decision():
    start = 16 * 60
    singles = history(Never((3,), start, start + 60))
    copies = [held(7 * week + 3, start, 60, f"copy-{week}") for week in range(52)]
    assert offers(singles + copies) == []


def test_settled_time_is_not_offered_again():
    late = Never(start=1020)
    meetings = history(WEDNESDAYS, late)
    assert offers(meetings, [WEDNESDAYS]) == [late]
    assert WEDNESDAYS in offers(meetings, [replace(WEDNESDAYS, outsiders_only=True)])


def test_no_offer_is_broken_and_most_planted_rules_are_found():
    found = planted = unfounded = 0
    for seed in range(30):
        rng = random.Random(seed)
        person = Person.draw(rng, seed % 3)
        meetings = person.history(MONDAY, 52, ZONE, rng)
        rules = offers(meetings)
        for rule in rules:
            assert not any(rule.forbidden(m.span, [], ZONE, m.outsiders) for m in meetings)
        planted += len(person.rules)
        found += sum(forbidden([rule]) <= forbidden(rules) for _, rule in person.rules)
        unfounded += 0 if person.rules else len(rules)
    assert found >= 0.9 * planted
    assert unfounded <= 3
