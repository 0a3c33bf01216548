"""How good an agreed time is, by the preferences that only the simulator knows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from statistics import fmean

import numpy as np

from ...learners.cpnet.utility.tables import Floats
from ...learners.scheduling.attributes import Meeting
from ...learners.scheduling.intervals import Interval
from .staff import Colleague

WORST = 1.0


@dataclass
class Request:
    """A meeting that someone asked for, with how everyone saw the common free times just then."""

    meeting: Meeting
    people: Sequence[Colleague]  # the organiser first
    window: Interval
    asked: datetime
    uid: str = ""
    ended: datetime | None = None
    rounds: int = 0
    reminders: int = 0
    questions: int = 0
    common: list[Interval] = field(init=False)
    _views: list[tuple[dict[Interval, float], float]] = field(init=False)

    def __post_init__(self) -> None:
        free = [person.free(self.meeting.minutes, self.window) for person in self.people]
        self.common = sorted(set(free[0]).intersection(*free))
        self._views = []
        for person, slots in zip(self.people, free, strict=True) if self.common else ():
            utilities = person.utilities(self.meeting, slots, self.asked)
            spread = float(utilities.std()) or 1
            self._views.append((dict(zip(slots, utilities, strict=True)), spread))

    @property
    def booked(self) -> Interval | None:
        """Its time, if it is in everyone's calendar at the same one, within the dates."""
        slot, *others = (person.calendar.get(self.uid) for person in self.people)
        return (
            slot
            if slot and self.window.contains(slot) and others.count(slot) == len(others)
            else None
        )

    def regrets(self) -> tuple[float, list[float]]:
        """The group's and each person's: 0 for the best common time, 1 for the worst or none.

        The group's utility is the sum of its people's, each scaled to her own spread.
        """
        slot = self.booked
        if slot is None or slot not in self.common:
            # A time that came free only later is no better than none by this measure.
            return WORST, [WORST] * len(self.people)
        own = np.array([[view[s] / spread for s in self.common] for view, spread in self._views])
        chosen = self.common.index(slot)
        return _shortfall(own.sum(axis=0), chosen), [_shortfall(row, chosen) for row in own]


def _shortfall(utilities: Floats, chosen: int) -> float:
    reach = float(np.ptp(utilities))
    return float(utilities.max() - utilities[chosen]) / reach if reach > 1e-9 else 0.0


@dataclass(frozen=True)
class Regrets:
    mean: float
    by_week: list[float]
    by_person: dict[str, float]

    @property
    def worst_off(self) -> float:
        return max(self.by_person.values(), default=0)

    @classmethod
    def of(cls, requests: Sequence[Request]) -> Regrets:
        weeks: dict[Interval, list[float]] = {}
        people: dict[str, list[float]] = {}
        for request in requests:
            shared, own = request.regrets()
            weeks.setdefault(request.window, []).append(shared)
            for person, regret in zip(request.people, own, strict=True):
                people.setdefault(person.address, []).append(regret)
        return cls(
            fmean([regret for week in weeks.values() for regret in week] or [0]),
            [fmean(weeks[window]) for window in sorted(weeks)],
            {address: fmean(regrets) for address, regrets in people.items()},
        )
