from datetime import UTC, timedelta

import numpy as np
import pytest
from habitual import MONDAY

from paribus.learners.scheduling.attributes import Meeting
from paribus.learners.scheduling.intervals import lasting
from paribus.simulator.users.habits import Habits, random_options
from paribus.simulator.users.person import Person
from paribus.simulator.users.run import simulate_user

SLOTS = [lasting(MONDAY + timedelta(day, hours=h), 30) for day in range(5) for h in (10, 16)]
MEETING = Meeting(30, "Interview")


def test_one_choice_in_ten_is_wrong():
    habits = Habits(np.random.default_rng(0))
    offer = random_options(habits.random)
    wrong = [habits.prefer(*offer) != habits.utilities(*offer).argmax() for _ in range(1500)]
    assert np.mean(wrong) == pytest.approx(0.1, abs=0.025)


def test_a_pick_starts_a_routine_and_habits_change_on_time():
    person = Person(0, UTC, noise=0, changes=[MONDAY + timedelta(seconds=1)])
    before = person.utilities(MEETING, SLOTS, [], MONDAY)
    chosen = person.pick(MEETING, SLOTS, [], MONDAY)
    assert np.flatnonzero(person.utilities(MEETING, SLOTS, [], MONDAY) - before) == [chosen]
    assert (person.utilities(MEETING, SLOTS, [], MONDAY + timedelta(seconds=1)) != before).all()


def test_some_questions_are_ignored():
    person = Person(0, UTC)
    ignored = [person.answer(MEETING, SLOTS, [], MONDAY) is None for _ in range(300)]
    assert np.mean(ignored) == pytest.approx(0.2, abs=0.06)


def test_the_services_learn_a_user_who_speaks_over_the_bus():
    user = simulate_user(seed=1, meetings=30)
    ours, earliest = (np.mean(user.regrets[m][15:]) for m in ("Paribus", "Earliest free"))
    assert len(user.regrets["Paribus"]) == 30
    assert ours < earliest / 2
    assert user.answered > 0
