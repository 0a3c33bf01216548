"""Simulated people with weekly routines, and what becomes of the questions put to them."""

from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

from ..config.settings import Settings
from ..daemon.messages import reachability as messages
from ..skills.assembly import skills
from .world import World

MONDAY = datetime(2027, 3, 1, tzinfo=UTC)
_OPENS, _CLOSES = 18, 36  # in half-hours: 09:00 and 18:00
_HALF_HOUR = timedelta(minutes=30)
_STRAYS = 0.08  # how often a half-hour goes against the routine
_ANSWERS, _CHATS = 0.95, 0.08  # while she is there: a question, and unprompted in a half-hour


class Routine:
    """The half-hours of a working week in which someone is usually away. No calendar shows them."""

    def __init__(self, random: Random) -> None:
        week = range(5)
        lunch = random.randint(24, 26)
        absences = [(week, lunch, lunch + random.randint(2, 3))]
        if random.random() < 0.5:
            absences.append((week, _OPENS, _OPENS + random.randint(1, 5)))
        else:
            absences.append((week, _CLOSES - random.randint(1, 5), _CLOSES))
        for day in random.sample(week, 2):
            start = random.randint(_OPENS, _CLOSES - 4)
            absences.append((range(day, day + 1), start, start + random.randint(4, 8)))
        if random.random() < 0.5:
            day = random.choice(week)
            absences.append((range(day, day + 1), _OPENS, _CLOSES))
        self.away = {
            (d, h) for days, start, end in absences for d in days for h in range(start, end)
        }


class Question(NamedTuple):
    arose: datetime
    answered_at_once: bool  # had it been asked as it arose
    asked: datetime | None = None
    answered: bool = False


def put_questions(seed: int, weeks: int, a_day: float = 2, sensor: bool = False) -> list[Question]:
    """Questions arise at random in working hours, and go through the agenda and the skill.

    With `sensor`, each arrival and departure is reported. Otherwise the only signs of the person
    are her answers and her occasional chat.
    """
    random = Random(seed)
    routine = Routine(random)
    questions: list[Question] = []
    with World(MONDAY) as world:
        computer = world.add(Settings(me="me@example.org", timezone="UTC"), skills())
        asked, was_there = computer.follow(messages.QuestionAsked), False
        for day in (day for day in range(7 * weeks) if day % 7 < 5):
            for half in range(_OPENS, _CLOSES + 1):
                start = MONDAY + timedelta(days=day) + half * _HALF_HOUR
                usual = (day % 7, half) not in routine.away
                there = half < _CLOSES and usual != (random.random() < _STRAYS)
                world.advance(start - timedelta(seconds=1))
                if sensor and there != was_there:
                    computer.ask(messages.ReportPresence(present=there))
                was_there = there
                world.advance(start + timedelta(minutes=5))
                answers = there and random.random() < _ANSWERS
                if half < _CLOSES and random.random() < a_day / (_CLOSES - _OPENS):
                    computer.ask(messages.HoldQuestion(key=str(len(questions)), text="Which?"))
                    questions.append(Question(world.now, answers))
                if there and random.random() < _CHATS:
                    computer.ask(messages.ReportActivity())
                while asked:
                    key = asked.pop().key
                    arose, at_once, *_ = questions[int(key)]
                    questions[int(key)] = Question(arose, at_once, world.now, answers)
                    if answers:
                        computer.ask(messages.CloseQuestion(key=key))
    return questions
