"""What goes on in the office, whoever does the scheduling; and the baseline scheduler."""

import heapq
import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from random import Random

from ...learners.scheduling.attributes import Meeting
from ...learners.scheduling.intervals import Interval
from ..users.person import KINDS
from .measures import Request
from .staff import START, WEEK, Colleague

_TEAM, _WITHIN_TEAM = 12, 0.9
_OWN_MEETINGS, _REQUESTS = 4, 2  # a person, a week
_GUESTS = {1: 0.45, 2: 0.35, 3: 0.2}
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Setup:
    seed: int = 0
    people: int = 12
    weeks: int = 13
    # Of meetings that each person chose herself, in the calendar that she starts with.
    history_weeks: int = 26
    faults: float = 0.0
    without: tuple[str, ...] = ()


class Office:
    """As it stands, the baseline: one who sees every calendar books the earliest common time."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.now = setup, START
        self.staff = [Colleague(number, setup.seed) for number in range(setup.people)]
        self.requests: list[Request] = []
        self.past: dict[str, list[tuple[str, str]]] = {}  # by address: each event's uid and title
        self._agenda: list[tuple[datetime, int, Callable[[], None]]] = []
        self._numbers = itertools.count()
        for person in self.staff:
            self._fill_calendar(person)
            for week in range(setup.weeks):
                self._plan_week(person, START + week * WEEK)

    def at(self, moment: datetime, action: Callable[[], None]) -> None:
        heapq.heappush(self._agenda, (moment, next(self._numbers), action))

    def run(self, each_week: Callable[[int], None] = lambda week: None) -> None:
        """One more week passes at the end, in which the last meetings take place."""
        for week in range(1, self.setup.weeks + 2):
            end = START + week * WEEK
            while self.pass_time(min(self._agenda[0][0], end) if self._agenda else end) < end:
                if self._agenda and self._agenda[0][0] <= self.now:
                    heapq.heappop(self._agenda)[2]()
            each_week(week)

    def pass_time(self, until: datetime) -> datetime:
        """Returns the time reached, which may be earlier."""
        self.now = max(self.now, until)
        return self.now

    def _fill_calendar(self, person: Colleague) -> None:
        titles = self.past[person.address] = []

        def put(title: str, slot: Interval) -> None:
            titles.append((f"{person.number}-{len(titles)}", title))
            person.calendar[titles[-1][0]] = slot

        for week in range(-self.setup.history_weeks, self.setup.weeks + 2):
            for title, slot in person.commitments((START + week * WEEK).date()):
                put(title, slot)
        for week in range(-self.setup.history_weeks, 0) if person.has_paribus else ():
            monday, random = START + week * WEEK, person.dice("history", week)
            for _ in range(_OWN_MEETINGS):
                meeting, asked = _meeting(random), monday - random.randint(0, 4) * _DAY
                slots = person.free(meeting.minutes, Interval(monday, monday + WEEK))
                put(meeting.title, person.choose(meeting, slots, asked))

    def _plan_week(self, person: Colleague, monday: datetime) -> None:
        random = person.dice("week", monday)
        for _ in range(_OWN_MEETINGS):
            moment = person.working_moment(monday.date(), random)
            self.at(moment, partial(self._book_own, person, _meeting(random)))
        for _ in range(_REQUESTS if person.has_paribus else 0):
            moment, guests = (
                person.working_moment(monday.date(), random),
                self._guests(person, random),
            )
            window = Interval(monday + WEEK, monday + 2 * WEEK)
            self.at(moment, partial(self._request, _meeting(random), [person, *guests], window))

    def _guests(self, person: Colleague, random: Random) -> list[Colleague]:
        """Mostly from her team, and there most often those who sit nearest."""
        first = person.number - person.number % _TEAM
        team = [other for other in self.staff[first : first + _TEAM] if other is not person]
        nearness = [1 / min(d := abs(o.number - person.number), _TEAM - d) for o in team]
        (count,) = random.choices(list(_GUESTS), list(_GUESTS.values()))
        guests: list[Colleague] = []
        while len(guests) < min(count, len(self.staff) - 1):
            if team and random.random() < _WITHIN_TEAM:
                (guest,) = random.choices(team, nearness)
            else:
                guest = random.choice(self.staff)
            if guest is not person and guest not in guests:
                guests.append(guest)
        return guests

    def _book_own(self, person: Colleague, meeting: Meeting) -> None:
        tomorrow = self.now.replace(hour=0, minute=0) + _DAY
        if slots := person.free(meeting.minutes, Interval(tomorrow, tomorrow + WEEK)):
            self.book_own(person, meeting, slots)

    def book_own(self, person: Colleague, meeting: Meeting, slots: list[Interval]) -> None:
        person.write(f"own-{next(self._numbers)}", person.choose(meeting, slots, self.now))

    def _request(self, meeting: Meeting, people: list[Colleague], window: Interval) -> None:
        meeting = replace(meeting, people=tuple(guest.address for guest in people[1:]))
        self.requests.append(Request(meeting, people, window, self.now))
        self.arrange(self.requests[-1])

    def arrange(self, request: Request) -> None:
        request.uid = f"shared-{next(self._numbers)}"
        for person in request.people if request.common else ():
            person.write(request.uid, request.common[0])


def _meeting(random: Random) -> Meeting:
    return Meeting(random.choice((30, 60, 60, 90)), random.choice(KINDS))
