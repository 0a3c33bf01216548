"""The people of the office: their habits, their days, and the calendars that they really have."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

from ...config.hours import read_hours
from ...learners.cpnet.utility.tables import Floats
from ...learners.scheduling.attributes import Meeting
from ...learners.scheduling.intervals import Interval, at_minute, lasting, weekly_spans
from ...learners.scheduling.slots import free_slots
from ..routines import Routine
from ..users.person import Person

START = datetime(2027, 3, 1, tzinfo=UTC)  # a Monday
DOMAIN = "example.org"
WEEK, HALF_HOUR = timedelta(weeks=1), timedelta(minutes=30)
HOURS = read_hours("mon-fri 09:00-18:00")

_ZONES = {"Europe/Paris": 10, "Europe/London": 4, "Europe/Helsinki": 3, "America/Sao_Paulo": 3}
_COMMITMENTS = 4  # weekly ones, at times that she did not choose
_STRAYS = 0.08  # how often a half-hour goes against her routine


class Colleague:
    """Of every four, one has only mail, and one or two have granted agreeing."""

    def __init__(self, number: int, seed: int) -> None:
        self.number, self.address = number, f"person{number + 1}@{DOMAIN}"
        self._seed = f"{seed} {number}"
        random = Random(self._seed)
        self.zone = ZoneInfo(random.choices(list(_ZONES), list(_ZONES.values()))[0])
        self.person = Person([seed, number], self.zone)
        self.has_paribus, self.grants = number % 4 != 3, random.random() < 0.5
        self._routine = Routine(random)
        # With Paribus: the chance that she answers a question that finds her at her desk, and
        # that she opens the chat unprompted in any half-hour there.
        self.attentive, self.chats = random.uniform(0.5, 0.95), random.uniform(0.02, 0.12)
        # By mail: the chance that she overlooks a message, and her usual half-hours to answer.
        self.overlooks, self.slowness = random.uniform(0, 0.6), 2 ** random.uniform(0, 4)
        self._commitments = [
            (day, random.randrange(18, 32) * 30, random.choice((60, 90, 120)))
            for day in random.sample(range(5), _COMMITMENTS)
        ]
        self.calendar: dict[str, Interval] = {}
        self.double_bookings = 0

    def dice(self, *purpose: object) -> Random:
        """The same throws for the same purpose, whatever else a run does."""
        return Random(f"{self._seed} {purpose}")

    def commitments(self, monday: date) -> Iterator[tuple[str, Interval]]:
        for index, (day, minute, minutes) in enumerate(self._commitments):
            start = at_minute(monday + timedelta(days=day), minute, self.zone)
            yield f"Standing duty {'ABCDEFG'[index]}", lasting(start, minutes)

    def write(self, uid: str, slot: Interval | None) -> None:
        self.calendar.pop(uid, None)
        if slot:
            self.double_bookings += any(map(slot.overlaps, self.calendar.values()))
            self.calendar[uid] = slot

    def busy(self, window: Interval, ignoring: str = "") -> list[Interval]:
        around = window.widened(24 * 60)
        return [s for uid, s in self.calendar.items() if s.overlaps(around) and uid != ignoring]

    def free(self, minutes: float, window: Interval, ignoring: str = "") -> list[Interval]:
        hours = weekly_spans(HOURS, window, self.zone)
        return free_slots(hours, self.busy(window, ignoring), minutes, self.zone, window.start)

    def utilities(self, meeting: Meeting, slots: Sequence[Interval], now: datetime) -> Floats:
        window = Interval(min(slots).start, max(slots).end)
        return self.person.utilities(meeting, slots, self.busy(window), now)

    def choose(self, meeting: Meeting, slots: Sequence[Interval], now: datetime) -> Interval:
        window = Interval(min(slots).start, max(slots).end)
        return slots[self.person.pick(meeting, slots, self.busy(window), now)]

    def is_there(self, moment: datetime) -> bool:
        """At her desk: by her routine, which no calendar shows, and never in a meeting."""
        local = moment.astimezone(self.zone)
        half = local.hour * 2 + local.minute // 30
        if local.weekday() > 4 or not 18 <= half < 36:
            return False
        usual = (local.weekday(), half) not in self._routine.away
        strays = self.dice("strays", local.date(), half).random() < _STRAYS
        return usual != strays and not any(s <= moment < e for s, e in self.calendar.values())

    def when_there(self, moment: datetime, half_hours: int = 0) -> datetime:
        """Her next moment at the desk, after that many half-hours there."""
        while (half_hours := half_hours - self.is_there(moment)) >= 0:
            moment += HALF_HOUR
        return moment

    def working_moment(self, monday: date, random: Random) -> datetime:
        day = monday + timedelta(days=random.randrange(5))
        return at_minute(day, random.randrange(9 * 60, 18 * 60), self.zone)
