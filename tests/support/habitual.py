"""Calendars of people with clear habits, and learners that have watched simulated ones."""

import random
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from paribus.daemon.messages.calendars import Occurrence
from paribus.learners.cpnet.utility.choices import Choice
from paribus.learners.cpnet.utility.layout import Layout
from paribus.learners.cpnet.utility.learner import Learner
from paribus.learners.scheduling.intervals import lasting
from paribus.simulator.users.habits import ATTRIBUTES, CONTEXTS, Habits, random_options

PARIS = ZoneInfo("Europe/Paris")
MONDAY = datetime(2027, 3, 1, tzinfo=PARIS)
MORNING, AFTERNOON, WEEK = (9, 10, 11), (14, 15, 16), range(5)


def meetings(title, weekdays, hours, weeks=range(-20, 0), each_week=3, **details):
    """Half-hour meetings at random among the given times, in weeks counted from `MONDAY`."""
    rng = random.Random(title)
    times = [
        timedelta(day, hours=hour + half) for day in weekdays for hour in hours for half in (0, 0.5)
    ]
    starts = [MONDAY + timedelta(weeks=w) + t for w in weeks for t in rng.sample(times, each_week)]
    return [
        Occurrence(f"{title} {start}", "work", *lasting(start, 30), title, **details)
        for start in sorted(starts)
    ]


def watch(learner, habits, picks):
    for _ in range(picks):
        options, context = random_options(habits.random)
        learner.learn(Choice(options, habits.pick(options, context), context, len(learner.choices)))


def watched(seed, picks, forgets=True):
    habits = Habits(np.random.default_rng(seed))
    learner = Learner(Layout(ATTRIBUTES, CONTEXTS), forgets)
    watch(learner, habits, picks)
    return habits, learner
