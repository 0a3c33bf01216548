"""The user's taste, kept in the agenda's store.

The learner is imported lazily: every command loads this module, and most need no numpy.
"""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property

from ....config.refusal import Refusal
from ....config.settings import Settings
from ....daemon.messages.calendars import Occurrence
from ....daemon.store import Store
from ....learners.cpnet.utility.claims import Correction
from ....learners.scheduling.intervals import Interval, weekly_spans
from ....learners.scheduling.slots import free_slots
from ..calendar_index import CalendarIndex
lazy from ....learners.scheduling.attributes import Meeting
lazy from ....learners.scheduling.taste.evidence import Evidence, Source
lazy from ....learners.scheduling.taste.history import Diary, lessons
lazy from ....learners.scheduling.taste.model import MAX_MEETINGS, Taste
lazy from ....learners.scheduling.taste.ranking import Ranking

MAX_CORRECTIONS = 200
_DAY, _WEEK = timedelta(days=1), timedelta(weeks=1)
_MAX_RIVALS = 60


class Preferences:
    def __init__(self, store: Store, settings: Settings, calendar: CalendarIndex) -> None:
        self._db, self._settings, self._calendar = store.db, settings, calendar
        self._said = store.table("preference_evidence", Evidence)
        self._read = store.table("preference_history", Evidence)
        self._corrections = store.table("preference_corrections", Correction)
        # Not one of the store's tables, because it can be rebuilt from those.
        self._db.execute("CREATE TABLE IF NOT EXISTS preference_fit (setting TEXT, fit TEXT)")
        self._setting = f"{settings.timezone} {settings.working_hours}"

    @cached_property
    def taste(self) -> Taste:
        """The last full fit, and a quick step for each piece of evidence since."""
        taste = Taste(self._settings.zone, self._settings.hours, self._corrections.values())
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

    def _around(self, slots: Sequence[Interval]) -> list[Occurrence]:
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
        rivals = rivals or self._free_near(chosen, now)
        if rivals:
            slots = [chosen, *rivals[:: 1 + (len(rivals) - 1) // _MAX_RIVALS]]
            self.note(key, source, meeting, slots, 0, now)
            self.settle()

    def note_refusal(self, key: str, meeting: Meeting, slot: Interval, now: datetime) -> None:
        """She turned `slot` down, which counts against it among the free times of its week."""
        self.note_pick(key, meeting, slot, (), now, "refusal")

    def _free_near(self, slot: Interval, now: datetime) -> list[Interval]:
        first = slot.start - _WEEK / 2
        first = max(first, now) if slot.start >= now else first
        week = Interval(first, first + _WEEK)
        busy = [Interval(e.start, e.end) for e in self._calendar.between(week) if e.busy]
        free = free_slots(self.working([week]), busy, slot.minutes, self._settings.zone, first)
        return [other for other in free if other.start != slot.start]

    def working(self, spans: Sequence[Interval]) -> list[Interval]:
        hours, zone = self._settings.hours, self._settings.zone
        return [part for span in spans for part in weekly_spans(hours, span, zone)]

    def note(
        self,
        key: str,
        source: Source,
        meeting: Meeting,
        slots: Sequence[Interval],
        chosen: int | None,
        now: datetime,
        offered: datetime | None = None,
    ) -> None:
        """Keep a piece of evidence in place of any with the same key. Follow it with `settle`."""
        self.withdraw(key)
        # The meeting may be in the calendar by now, but it is not its own neighbour.
        around = [event for event in self._around(slots) if (event.start, event.end) != slots[0]]
        options = self.taste.describe(meeting, slots, around, offered or now)
        at = self.next_moment(now)
        self._said.put(key, self.taste.observe(key, source, at, meeting, options, chosen))

    def next_moment(self, now: datetime) -> float:
        """The clock may stand still or step back, but the order of what she says matters."""
        latest = [evidence.at for evidence in self._said.values()[-1:]]
        latest += [correction.at for correction in self._corrections.values()]
        return max([now.timestamp(), *(at + 1e-3 for at in latest)])

    def correct(self, corrections: Sequence[Correction]) -> None:
        """Replace all her corrections."""
        if len(corrections) > MAX_CORRECTIONS:
            raise Refusal(
                f"There are {MAX_CORRECTIONS} corrections, the limit. Restore some first."
            )
        for key, _ in self._corrections.items():
            self._corrections.delete(key)
        for number, correction in enumerate(corrections):
            self._corrections.put(str(number), correction)
        self.taste.corrections = tuple(corrections)

    def settle(self) -> None:
        """Do a full fit if one is due."""
        if self.taste.due:
            self.taste.refit()
            self._save(self.taste)

    def withdraw(self, key: str) -> bool:
        if key not in self._said:
            return False
        taste = self.taste
        self._said.delete(key)
        if key in list(taste.evidence)[len(taste.evidence) - taste.learner.unfitted :]:
            del self.taste  # the saved fit never saw it
        else:
            taste.evidence.pop(key, None)
            taste.refit()
            self._save(taste)
        return True

    def learn_history(self, now: datetime) -> int:
        """Bring the evidence into line with the calendar's past. Returns the meetings in it."""
        zone, hours = self._settings.zone, self._settings.hours
        for limit in (3 * MAX_MEETINGS // 2, 6 * MAX_MEETINGS):  # further back if most are repeats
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
