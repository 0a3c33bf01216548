"""Replaying a calendar: each meeting is predicted before it is learned from."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ...cpnet.utility.choices import Choice
from ...cpnet.utility.counts import Counts
from ...cpnet.utility.tables import Floats
from ..attributes import COLUMN
from .history import Diary, Lesson
from .model import Taste


class Trial(NamedTuple):
    lesson: Lesson
    choice: Choice
    ranks: dict[str, int]  # where each method put the time that the meeting really had


def rank_of_chosen(choice: Choice, scores: Floats | None = None) -> int:
    """Counting from 1. Among equal scores, or with none, earlier slots come first."""
    weekday, hour, minute = (
        choice.options[:, COLUMN[name]] for name in ("weekday", "hour", "minute")
    )
    merit = np.zeros(len(hour)) if scores is None else scores.round(9)
    order: list[int | None] = np.lexsort((minute, hour, weekday, -merit)).tolist()
    return order.index(choice.chosen) + 1


def replay(taste: Taste, lessons: Mapping[str, Lesson], diary: Diary) -> Iterator[Trial]:
    """A trial for each meeting that was put in a free time. `taste` learns as it goes."""
    counts = Counts(taste.attributes)
    for key, lesson in lessons.items():
        evidence = diary.evidence(lesson, taste.memory)
        choice = evidence.choice(taste.context(evidence.traits))
        if lesson.source not in ("moved", "declined") and diary.was_free(lesson.event):
            scores = {
                "Paribus": taste.learner.utility.scores(choice.options, choice.context),
                "Counts": counts.utility.scores(choice.options, choice.context),
                "Earliest free": None,
            }
            ranks = {name: rank_of_chosen(choice, own) for name, own in scores.items()}
            yield Trial(lesson, choice, ranks)
        counts.learn(choice)
        taste.add(key, evidence)
        if taste.due:
            taste.refit()
