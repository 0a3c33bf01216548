"""The user's taste, kept in the agenda's store."""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property

from ....config.settings import Settings
from ....daemon.store import Store
from ....learners.cpnet.utility.tables import Codes
from ....learners.scheduling.attributes import Meeting
from ....learners.scheduling.intervals import Interval, lasting, weekly_spans
from ....learners.scheduling.taste.evidence import Evidence, Source
from ....learners.scheduling.taste.history import Diary, Event, lessons
from ....learners.scheduling.taste.model import MAX_MEETINGS, Taste
from ....learners.scheduling.taste.ranking import Ranking
from ....learners.scheduling.taste.traits import traits_of
from ..calendar_index import CalendarIndex

_DAY, _WEEK = timedelta(days=1), timedelta(weeks=1)
_MAX_RIVALS = 60


class Preferences:
    def __init__(self, store: Store, settings: Settings, calendar: CalendarIndex) -> None:
        self._db, self._settings, self._calendar = store.db, settings, calendar
        self._said = store.table("preference_evidence", Evidence)
        self._read = store.table("preference_history", Evidence)
        # Not one of the store's tables, because it can be rebuilt from those.
        self._db.execute("CREATE TABLE IF NOT EXISTS preference_fit (setting TEXT, fit TEXT)")
        self._setting = f"{settings.timezone} {settings.working_hours}"

    @cached_property
    def taste(self) -> Taste:
        """The last full fit, and a quick step for each piece of evidence since."""
        taste = Taste(self._settings.zone, self._settings.hours)
        query = "SELECT fit FROM preference_fit WHERE setting = ?"
        row = self._db.execute(query, (self._setting,)).fetchone()
        evidence = dict(self._read.items() + self._said.items())
        if taste.restore(row and json.loads(row[0]), evidence):
            self._save(taste)
        return taste

    def _save(self, taste: Taste) -> None:
        self._db.execute("DELETE FROM preference_fit")
        row = (self._setting, json.dumps(taste.to_json()))
        self._db.execute("INSERT INTO preference_fit VALUES (?, ?)", row)
        for key, _ in self._said.items():
            if key not in taste.evidence:
                self._said.delete(key)

    def rank(self, meeting: Meeting, slots: Sequence[Interval], now: datetime) -> Ranking:
        return self.taste.rank(meeting, slots, self._around(slots), now)

    def _around(self, slots: Sequence[Interval]) -> list[Event]:
        """The events of the slots' days, without reading the months that may lie between."""
        runs: list[Interval] = []
        for start, end in sorted(slots):
            if runs and start < runs[-1].end + 4 * _DAY:
                runs[-1] = Interval(runs[-1].start, max(runs[-1].end, end))
            else:
                runs.append(Interval(start, end))
        return [event for run in runs for event in self._calendar.between(run.widened(24 * 60))]

    def note_pick(
        self,
        key: str,
        meeting: Meeting,
        chosen: Interval,
        over: Sequence[Interval],
        now: datetime,
        source: Source = "pick",
    ) -> None:
        """She took `chosen`. Without `over`, its rivals are the free times of its week."""
        rivals = [slot for slot in dict.fromkeys(over) if slot.start != chosen.start]
        self._note(key, source, meeting, chosen, rivals or self._free_near(chosen, now), now)

    def note_refusal(self, key: str, meeting: Meeting, slot: Interval, now: datetime) -> None:
        """She turned `slot` down, which counts against it among the free times of its week."""
        self._note(key, "refusal", meeting, slot, self._free_near(slot, now), now)

    def _free_near(self, slot: Interval, now: datetime) -> list[Interval]:
        first = slot.start - _WEEK / 2
        first = max(first, now) if slot.start >= now else first
        week = Interval(first.replace(minute=0, second=0, microsecond=0), first + _WEEK)
        free = self.free_slots(slot.minutes, week)
        return [other for other in free if other.start != slot.start]

    def free_slots(self, minutes: float, within: Interval) -> list[Interval]:
        """The working half-hours at which the calendar has room."""
        busy = [Interval(e.start, e.end) for e in self._calendar.between(within) if e.busy]
        slots = (
            lasting(span.start + timedelta(minutes=step), minutes)
            for span in weekly_spans(self._settings.hours, within, self._settings.zone)
            for step in range(0, int(span.minutes - minutes) + 1, 30)
        )
        return [slot for slot in slots if not any(map(slot.overlaps, busy))]

    def _note(
        self,
        key: str,
        source: Source,
        meeting: Meeting,
        slot: Interval,
        rivals: Sequence[Interval],
        now: datetime,
    ) -> None:
        if rivals:
            slots = [slot, *rivals[:: 1 + (len(rivals) - 1) // _MAX_RIVALS]]
            # It may be in the calendar by now, but it is not its own neighbour.
            around = [e for e in self._around(slots) if (e.start, e.end) != slot]
            self.note(
                key, source, meeting, self.taste.describe(meeting, slots, around, now), 0, now
            )
            self.settle()

    def note(
        self,
        key: str,
        source: Source,
        meeting: Meeting,
        options: Codes,
        chosen: int | None,
        now: datetime,
    ) -> None:
        """Keep a piece of evidence in place of any with the same key. Follow it with `settle`."""
        self.withdraw(key)
        # The clock may stand still or step back, but the order matters.
        at = max([now.timestamp(), *(last.at + 1e-3 for last in self._said.values()[-1:])])
        evidence = Evidence.of(source, at, traits_of(meeting), options, chosen)
        self.taste.add(key, evidence)
        self._said.put(key, evidence)

    def settle(self) -> None:
        """Do a full fit if one is due."""
        if self.taste.due:
            self.taste.refit()
            self._save(self.taste)

    def withdraw(self, key: str) -> bool:
        if key not in self._said:
            return False
        self.taste.evidence.pop(key, None)
        self._said.delete(key)
        self.taste.refit()
        self._save(self.taste)
        return True

    def learn_history(self, now: datetime) -> int:
        """Bring the evidence into line with the calendar's past. Returns the meetings in it."""
        zone, hours = self._settings.zone, self._settings.hours
        for limit in (2 * MAX_MEETINGS, 8 * MAX_MEETINGS):  # further back if most are repeats
            events = self._calendar.history(now, limit)
            found = lessons(events, zone, hours, MAX_MEETINGS)
            if len(events) < limit / 2 or len(found) > MAX_MEETINGS / 3:
                break
        known = {key for key, _ in self._read.items()}
        if known == found.keys():
            return len(found)
        taste = self.taste
        starts = [lesson.event.start for key, lesson in found.items() if key not in known] or [now]
        weeks = Interval(min(starts) - _WEEK, max(starts) + _WEEK)
        around = [event for event in events if weeks.start <= event.start < weeks.end]
        around += [e for e in self._calendar.between(Interval(now, now + _WEEK)) if e.start >= now]
        fitted = taste.read_history(found, Diary(around, zone, hours))
        for key in known - found.keys():
            self._read.delete(key)
        for key in found:
            if key not in known:
                self._read.put(key, taste.evidence[key])
        if fitted:
            self._save(taste)
        return len(found)
