"""A simulated person who looks at real slots in a real calendar."""

import zlib
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ...learners.cpnet.utility.tables import Codes, Context, Floats
from ...learners.scheduling.attributes import Meeting
from ...learners.scheduling.intervals import Interval
from .habits import CONTEXTS, Habits, regret

KINDS = CONTEXTS[0].values
_INDIFFERENCE = 0.15  # of utility


class Person:
    """`busy` is always her meetings on the days of `slots`, and `now` the time of asking.

    She makes a wrong choice with probability `noise`, and ignores a question with probability
    `ignores`. Her habits change at each of `changes`.
    """

    def __init__(
        self,
        seed: int | Sequence[int],
        zone: tzinfo,
        noise: float = 0.1,
        ignores: float = 0.2,
        changes: Sequence[datetime] = (),
    ) -> None:
        self.zone, self.ignores = zone, ignores
        self.random = np.random.default_rng(seed)
        self.habits = Habits(self.random, noise)
        self._changes = sorted(changes)

    def next_meeting(self, people: Sequence[str] = ()) -> Meeting:
        """A meeting of the sort that she has. Its title is its kind."""
        minutes = int(self.random.choice(CONTEXTS[1].values))
        return Meeting(minutes, KINDS[self.random.integers(len(KINDS))], tuple(people))

    def utilities(
        self, meeting: Meeting, slots: Sequence[Interval], busy: Sequence[Interval], now: datetime
    ) -> Floats:
        """The truth, for measuring: no noise, and no effect on her."""
        return self.habits.utilities(*self.see(meeting, slots, busy, now))

    def regret(
        self,
        meeting: Meeting,
        slots: Sequence[Interval],
        chosen: int,
        busy: Sequence[Interval],
        now: datetime,
    ) -> float:
        """0 if `chosen` is her best slot; 1 is the average for a slot taken at random."""
        return regret(self.utilities(meeting, slots, busy, now), chosen)

    def pick(
        self, meeting: Meeting, slots: Sequence[Interval], busy: Sequence[Interval], now: datetime
    ) -> int:
        """The slot that she books. This kind of meeting is then drawn back to that place."""
        return self.habits.pick(*self.see(meeting, slots, busy, now))

    def answer(
        self, meeting: Meeting, slots: Sequence[Interval], busy: Sequence[Interval], now: datetime
    ) -> int | Literal["don't care"] | None:
        """Her reply to "which would you prefer?", or None if she ignores it."""
        if self.random.random() < self.ignores:
            return None
        seen = self.see(meeting, slots, busy, now)
        if np.ptp(self.habits.utilities(*seen)) < _INDIFFERENCE:
            return "don't care"
        return self.habits.prefer(*seen)

    def see(
        self, meeting: Meeting, slots: Sequence[Interval], busy: Sequence[Interval], now: datetime
    ) -> tuple[Codes, Context]:
        """The slots as she thinks of them, which is not quite as the learner does."""
        while self._changes and self._changes[0] <= now:
            self._changes.pop(0)
            self.habits.change()
        edges = np.array([[edge.timestamp() for edge in span] for span in (*slots, *busy)]) / 60
        own, others = edges[: len(slots)], edges[len(slots) :]
        since, until = own[:, :1] - others[:, 1], others[:, 0] - own[:, 1:]
        after, before = (((gap >= 0) & (gap <= 5)).any(axis=1) for gap in (since, until))
        since, until = (
            np.where(g >= 0, g, np.inf).min(axis=1, initial=np.inf) for g in (since, until)
        )
        loads = Counter(span.start.astimezone(self.zone).date() for span in busy)
        starts = [slot.start.astimezone(self.zone) for slot in slots]
        columns: list[ArrayLike] = [
            [min(start.weekday(), 4) for start in starts],
            np.clip([(start.hour * 60 + start.minute - 540) // 90 for start in starts], 0, 5),
            np.where(after, 1, 2 * before),
            [min(loads[start.date()] // 2, 2) for start in starts],
            np.searchsorted(
                [2, 5],
                [(s.date() - now.astimezone(self.zone).date()).days for s in starts],
                "right",
            ),
            ((since > 5) & (since <= 30)) | ((until > 5) & (until <= 30)),
        ]
        return np.column_stack(columns).astype(int), _context(meeting)


def _context(meeting: Meeting) -> Context:
    """Any other title stands for one of her kinds, always the same one."""
    named = [index for index, kind in enumerate(KINDS) if kind.lower() in meeting.title.lower()]
    kind = named[0] if named else zlib.crc32(meeting.title.encode()) % len(KINDS)
    return {"kind": kind, "length": (meeting.minutes > 30) + (meeting.minutes > 60)}
