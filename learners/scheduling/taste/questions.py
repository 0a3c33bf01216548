"""The question about real slots whose answer is worth most."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from ...cpnet.utility.questions import best_question
from ..attributes import COLUMN, Meeting
from ..intervals import Interval
from .history import Event
from .model import Taste
from .vocabulary import reason_for


class SlotQuestion(NamedTuple):
    meeting: Meeting
    slots: list[Interval]  # in order of time
    notes: list[str]  # what the date and time do not show of each
    value: float


def choose_question(
    taste: Taste,
    pools: Sequence[tuple[Meeting, Sequence[Interval]]],
    around: Sequence[Event],
    now: datetime,
    seed: int,
) -> SlotQuestion | None:
    """Each pool is a meeting and the slots that it could have. `around` are those days' events."""
    rankings = [taste.rank(meeting, slots, around, now) for meeting, slots in pools]
    described = [(ranking.options, ranking.context) for ranking in rankings]
    random = np.random.default_rng(seed)
    question = best_question(taste.learner.belief, described, random, utility=taste.utility)
    if question is None:
        return None
    meeting, slots = pools[question.pool]
    options = rankings[question.pool].options[question.options]
    varying = [
        name
        for name in ("adjacency", "gap before", "gap after", "load")
        if np.ptp(options[:, COLUMN[name]])
    ]
    notes = [
        ", ".join(reason_for(n, row[COLUMN[n]]) for n in varying if n == "load" or row[COLUMN[n]])
        for row in options
    ]
    return SlotQuestion(meeting, [slots[i] for i in question.options], notes, question.value)
