"""The tasks, as the rest of the agenda sees them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from ....config.refusal import Refusal
from ....daemon.messages.calendars import Occurrence
from ....daemon.messages.tasks import Journey
from ....learners.scheduling.intervals import Interval, merge
from ....learners.scheduling.naming import named_by
from ....learners.scheduling.obligations import Appointment, Obligation, Setting
from ....learners.scheduling.tasks.model import (
    DAY,
    Block,
    Budget,
    Span,
    Task,
    covering,
    interval_of,
    lies_in,
    minute_after,
    minute_before,
    without,
)
from ....learners.scheduling.tasks.room import Room
from ....learners.scheduling.travel import Travel
from ....learners.scheduling.wording import listed
from ..availability import busy_events, live_holds
from ..state import Agenda
from .records import TaskRecord, this_minute
from .sentences import squeeze_sentence

UNDATED_WEIGHT = 1
_WEIGHTS = {"low": 4, "normal": 16, "high": 64}
_UNDATED_DAYS, _HORIZON_DAYS = 28, 730
_MARGIN_MINUTES = 25 * 60  # for journeys, buffers and daily caps
_SCREENING_SECONDS = 0.2  # for many slots together; a single one gets the solver's full time


@dataclass(frozen=True)
class Scene:
    """Everything that bears on tasks from this minute on, in the library's terms."""

    setting: Setting
    fixed: list[Obligation]  # events, holds and firm rules
    tasks: list[Task]
    blocks: list[Block]

    @cached_property
    def free(self) -> list[Span]:
        return self.setting.free_time(self.fixed)

    @property
    def dated(self) -> list[Task]:
        return [task for task in self.tasks if task.weight > UNDATED_WEIGHT]

    @property
    def dated_blocks(self) -> list[Block]:
        keys = {task.key for task in self.dated}
        return [block for block in self.blocks if block.task in keys]


class TaskBoard:
    def __init__(self, agenda: Agenda) -> None:
        self._agenda = agenda
        self.records = agenda.store.table("tasks", TaskRecord)
        self.journeys = agenda.store.table("journeys", Journey)
        # The free time at the last search: with no more than that, another would gain nothing.
        self.searched_in: list[Span] = []

    def blocks(self, span: Interval) -> list[tuple[str, Interval]]:
        """The title and time of each block that overlaps `span`, in order."""
        found = [
            (record.title, block.interval)
            for record in self.records.values()
            for block in record.blocks
            if block.start < span.end and span.start < block.end
        ]
        return sorted(found, key=lambda item: item[1])

    def endangered(
        self, slots: Sequence[Interval], now: datetime, ignoring: Collection[str] = ()
    ) -> list[str | None]:
        """For each slot, the deadline that a meeting then would make impossible, in words.

        None unless that is proved. `ignoring` names, by UID, meetings that would make way.
        """
        verdicts: list[str | None] = [None] * len(slots)
        if not (slots and len(self.records)):
            return verdicts
        minute, spans = this_minute(now), [covering(slot) for slot in slots]
        whole = min(start for start, _ in spans), max(end for _, end in spans)
        clear = without(
            [whole], (s for r in self.records.values() if r.due for s in r.coming(minute))
        )
        hitting = [index for index, span in enumerate(spans) if not lies_in(span, clear)]
        if not hitting:
            return verdicts
        scene, budget = self.scene(now, ignoring=ignoring), self.budget()
        if len(slots) > 1:
            budget = budget.at_most(_SCREENING_SECONDS)
        room = Room(scene.dated, scene.free, scene.dated_blocks)
        squeezes = room.squeezes([spans[index] for index in hitting], budget)
        said = {
            squeeze: squeeze_sentence(self._agenda, self.some(squeeze.tasks), squeeze.missing, now)
            for squeeze in set(squeezes)
            if squeeze
        }
        for index, squeeze in zip(hitting, squeezes, strict=True):
            if squeeze:
                verdicts[index] = f"{self._agenda.words.moment(slots[index].start)} {said[squeeze]}"
        return verdicts

    def scene(
        self,
        now: datetime,
        *,
        records: Mapping[str, TaskRecord] | None = None,
        also: Sequence[Interval] = (),
        ignoring: Collection[str] = (),
    ) -> Scene:
        """With the events up to the last deadline, and those around the spans in `also`."""
        agenda, minute = self._agenda, this_minute(now)
        items = self.records.items() if records is None else list(records.items())
        tasks = [task for key, record in items if (task := self._task(key, record, minute))]
        blocks = [Block(*span, key) for key, record in items for span in record.coming(minute)]
        horizon = interval_of((minute, max((task.due for task in tasks), default=minute)))
        travel = self.travel
        fixed: list[Obligation] = list(agenda.rules.values())
        for span in merge(span.widened(_MARGIN_MINUTES) for span in (horizon, *also)):
            fixed += [appointment(event, travel) for event in busy_events(agenda, span, ignoring)]
            fixed += [
                Appointment(f"held for {hold.title or 'a meeting'}", hold.span, key=hold.meeting)
                for hold in live_holds(agenda, span, now, ignoring)
            ]
        return Scene(
            Setting(agenda.zone, agenda.settings.hours, horizon, travel), fixed, tasks, blocks
        )

    def _task(self, key: str, record: TaskRecord, minute: int) -> Task | None:
        earliest = max(minute, minute_after(record.earliest)) if record.earliest else minute
        due = minute_before(record.due) if record.due else earliest + _UNDATED_DAYS * DAY
        due = min(due, minute + _HORIZON_DAYS * DAY)
        if due <= earliest or not (left := record.left(minute)):
            return None
        shortest = record.shortest or self._agenda.settings.tasks.shortest_block_minutes
        # Among equals, a task that fits is not made late for one that is new or late anyway.
        fits = not record.unplaced(minute)
        weight = _WEIGHTS[record.priority] + fits if record.due else UNDATED_WEIGHT
        return Task(key, left, earliest, due, min(shortest, left), weight)

    @property
    def travel(self) -> Travel:
        return Travel((each.place, each.origin, each.minutes) for each in self.journeys.values())

    def budget(self) -> Budget:
        return Budget(self._agenda.settings.tasks.solver_seconds)

    def some(self, keys: Collection[str]) -> list[TaskRecord]:
        return [record for key in keys if (record := self.records.get(key))]

    def matching(self, which: str) -> list[tuple[str, TaskRecord]]:
        records = dict(self.records.items())
        keys = named_by(which, {key: record.title for key, record in records.items()})
        return [(key, records[key]) for key in keys]

    def find(self, which: str) -> tuple[str, TaskRecord]:
        found = self.matching(which)
        if not found:
            raise Refusal(f'No open task matches "{which}".')
        if len(found) > 1:
            options = listed((f'{key} ("{record.title}")' for key, record in found[:5]), "or")
            raise Refusal(f"Which task: {options}? Give its number.")
        return found[0]


def appointment(event: Occurrence, travel: Travel) -> Appointment:
    span, place = Interval(event.start, event.end), travel.place_of(event.location)
    return Appointment(event.title or "untitled", span, place, not event.all_day, event.uid)
