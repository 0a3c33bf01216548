"""What learning costs on a ten-year calendar, through the agenda's own handlers.

    python benchmarks/preference_speed.py

Times are CPU milliseconds. A full fit after an answer runs while the user reads the next question,
so it is reported apart; one after a pick runs at once, so it is in the picks' mean.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from datetime import UTC, datetime, timedelta
from time import process_time

import numpy as np

from paribus.config.settings import Settings
from paribus.daemon.connectors.calendars.series import read_series, single_event
from paribus.daemon.messages.preferences import AnswerPreferenceQuestion, NextPreferenceQuestion
from paribus.learners.scheduling.intervals import Interval
from paribus.simulator.sample_calendar import sample_calendar
from paribus.simulator.users.person import Person
from paribus.simulator.world import World
from paribus.skills.agenda.availability import open_slots
from paribus.skills.assembly import all_services

NOW = datetime(2027, 3, 1, 8, tzinfo=UTC)
SETTINGS = Settings(me="me@example.org", timezone="Europe/Paris")
TIMES = {}


def timed(name, work, *arguments):
    start = process_time()
    result = work(*arguments)
    TIMES.setdefault(name, []).append(1000 * (process_time() - start))
    return result


def read_calendar(agenda):
    ical = sample_calendar(NOW.date(), 15_000)
    for series in read_series(ical, SETTINGS.zone, SETTINGS.addresses, NOW)[0]:
        agenda.calendar.put("work", series)
    timed("first read of 15,000 events", agenda.preferences.learn_history, NOW)
    for day in range(3, 8):
        start = NOW - timedelta(days=day, hours=-1)
        agenda.calendar.put(
            "work", single_event(f"{day}", start, start + timedelta(hours=1), "New")
        )
        timed("one more event", agenda.preferences.learn_history, NOW)


def answer_questions(computer, person):
    def answer_and_ask(letter):
        computer.ask(AnswerPreferenceQuestion(answer=letter))
        return computer.ask(NextPreferenceQuestion())

    question = computer.ask(NextPreferenceQuestion())
    while question.key and len(TIMES.get("answer and next question", ())) < 80:
        letter = "abcd"[person.random.integers(len(question.options))]
        question = timed("answer and next question", answer_and_ask, letter)
        if computer.state("agenda").preferences.taste.due:
            timed("full fit between questions", computer.world.advance, timedelta(seconds=2))


def pick(agenda, person, label, picks):
    preferences, fortnight = agenda.preferences, Interval(NOW, NOW + timedelta(days=14))
    for number in range(picks):
        meeting = person.next_meeting()
        slots = open_slots(agenda, [fortnight], meeting.minutes, NOW)
        scores = timed(
            "ranking a fortnight", lambda *a: preferences.rank(*a).scores, meeting, slots, NOW
        )
        shown = [slots[i] for i in np.argsort(-scores)[:3]]
        chosen = shown[person.pick(meeting, shown, [], NOW)]
        timed(label, preferences.note_pick, f"pick {number}", meeting, chosen, shown, NOW)


if __name__ == "__main__":
    with World(NOW) as world:
        computer, person = world.add(SETTINGS, all_services()), Person(0, SETTINGS.zone)
        read_calendar(computer.state("agenda"))
        answer_questions(computer, person)
        pick(computer.state("agenda"), person, "pick, with that calendar", 200)
        pick(world.add(SETTINGS, all_services()).state("agenda"), person, "pick, with none", 400)
    print(f"{'':30}{'runs':>6}{'median':>9}{'mean':>9}{'95%':>9}")
    for name, times in TIMES.items():
        figures = np.median(times), np.mean(times), np.percentile(times, 95)
        print(f"{name:30}{len(times):6}" + "".join(f"{figure:9.1f}" for figure in figures))
