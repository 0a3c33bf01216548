import random
from datetime import UTC
from functools import cache
from itertools import combinations

import pytest
from small_weeks import CELL, placements

from paribus.learners.scheduling.conflicts import cheapest_ways_out, minimal_conflict
from paribus.learners.scheduling.obligations import (
    Appointment,
    Case,
    Request,
    Setting,
    WorkingHours,
)
from paribus.learners.scheduling.rules import Buffer, DailyCap, Never
from paribus.learners.scheduling.tasks.deciding import Undecided
from paribus.learners.scheduling.tasks.model import Budget, Task, covering, interval_of, loss
from paribus.learners.scheduling.travel import Travel

HOURS = dict.fromkeys(range(7), ((540, 660),))
CELLS = [day * 1440 + 540 + CELL * i for day in range(2) for i in range(4)]
SETTING = Setting(UTC, HOURS, interval_of((0, 2880)), Travel([("lab", "", CELL)]))


def random_case(seed):
    rng = random.Random(seed)
    *starts, asked = rng.sample(CELLS, 4)
    obligations = [
        Appointment(str(start), interval_of((start, start + CELL)), rng.choice(["", "", "", "lab"]))
        for start in starts
    ]
    for key in "ab":
        minutes = CELL * rng.randint(1, 3)
        shortest = min(minutes, CELL * rng.randint(1, 2))
        obligations.append(Task(key, minutes, 0, rng.choice([1440, 2880]), shortest))
    obligations += rng.sample([Buffer(CELL), DailyCap(3), Never(end=570), WorkingHours()], 2)
    return Request((interval_of((asked, asked + CELL * rng.choice([1, 1, 2]))),)), obligations


def possible(request, held):
    """Deduction by enumeration, sharing no code with the library."""
    start, end = covering(request.spans[0])
    events = [(*covering(e.span), CELL * bool(e.place)) for e in held if isinstance(e, Appointment)]
    apart = CELL * (Buffer(CELL) in held)
    early = Never(end=570) in held
    if (
        any(a - max(trip, apart) < end and start < b + max(trip, apart) for a, b, trip in events)
        or (DailyCap(3) in held and sum(a // 1440 == start // 1440 for a, _, _ in events) >= 3)
        or (early and start % 1440 < 570)
        or (WorkingHours() in held and end % 1440 > 660)
    ):
        return False
    taken = [(start, end), *((a - trip, b + trip) for a, b, trip in events)]
    cells = [c for c in CELLS if not any(a <= c < b for a, b in taken)]
    cells = [cell for cell in cells if not (early and cell % 1440 < 570)]
    return fits(tuple(each for each in held if isinstance(each, Task)), tuple(cells))


@cache
def fits(tasks, cells):
    return any(not loss(tasks, blocks) for blocks in placements(tasks, cells))


@pytest.mark.parametrize("seed", range(80))
def test_verdict_conflict_and_ways_out_agree_with_brute_force(seed):
    request, obligations = random_case(seed)
    case, budget = Case(request, obligations, SETTING), Budget(60)
    obstacle = case.obstacle(obligations, budget)
    assert (obstacle is None) == possible(request, obligations)
    if obstacle is None:
        return

    members, minimal = minimal_conflict(case, obstacle, budget)
    assert minimal and not possible(request, members)
    assert all(possible(request, rest) for rest in combinations(members, len(members) - 1))

    rng = random.Random(seed)
    cost = {each: rng.uniform(1, 3) for each in obligations}
    ways = []
    for size in range(len(obligations) + 1):
        for dropped in map(set, combinations(obligations, size)):
            held = [each for each in obligations if each not in dropped]
            if not any(way <= dropped for way in ways) and possible(request, held):
                ways.append(dropped)
    ways.sort(key=lambda way: sum(map(cost.get, way)))
    assert list(map(set, cheapest_ways_out(case, cost.get, 3, budget).sets)) == ways[:3]


def test_a_series_can_forbid_what_no_single_date_does():
    dates = interval_of((540, 600)), interval_of((1980, 2040))
    task = [Task("report", 180, 0, 2880)]
    for date in dates:
        assert Case(Request((date,)), task, SETTING).obstacle(task, Budget(9)) is None
    assert Case(Request(dates), task, SETTING).obstacle(task, Budget(9)).missing == 60


def test_a_time_out_is_undecided():
    tasks = [Task(key, 65, 0, 2880, 65) for key in "abc"]
    case = Case(Request((interval_of((540, 550)),)), tasks, SETTING)
    with pytest.raises(Undecided):
        case.obstacle(tasks, Budget(0))
    assert case.obstacle(tasks, Budget(30)).kind == "deadline"


def test_places_are_found_in_locations_and_joined_through_the_usual_place():
    travel = Travel([("Lab", "", 20), ("North campus", "", 30), ("lab", "annex", 5)])
    assert travel.place_of("Room 4, NORTH  Campus") == "north campus"
    assert travel.place_of("Collaboration room") == ""
    assert (travel.minutes("lab", "north campus"), travel.minutes("annex", "lab")) == (50, 5)
