"""Showing tasks."""

from datetime import datetime

from ....daemon.messages.agenda import Span
from ....daemon.messages.tasks import ListTasks, TaskList, TaskState
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....learners.scheduling.tasks.model import instant_of
from ..state import Agenda
from .records import TaskRecord, this_minute
from .sentences import deadline

_BLOCKS_SHOWN = 8


@handles
def list_tasks(agenda: Agenda, query: ListTasks, now: datetime) -> Outputs:
    items = sorted(agenda.tasks.records.items(), key=lambda t: (not t[1].due, t[1].due or now))
    lines = [line for key, record in items for line in describe(agenda, key, record, now)]
    doubts = agenda.calendar.doubts(now) if items else []
    yield TaskList(
        tasks=[state_of(agenda, key, record, now) for key, record in items],
        doubts=doubts,
        text="\n".join(lines + doubts) or "No tasks.",
    )


def state_of(agenda: Agenda, key: str, record: TaskRecord, now: datetime) -> TaskState:
    minute = this_minute(now)
    blocks = [Span(start=block.start, end=block.end) for block in record.blocks]
    return TaskState(
        number=int(key),
        title=record.title,
        hours=record.minutes / 60 or None,
        hours_left=record.left(minute) / 60,
        hours_unplaced=record.unplaced(minute) / 60,
        due=record.due,
        earliest=record.earliest,
        priority=record.priority,
        shortest_minutes=record.shortest or agenda.settings.tasks.shortest_block_minutes,
        blocks=[block for block in blocks if block.end > instant_of(minute)],
        past_blocks=[block for block in blocks if block.end <= instant_of(minute)],
    )


def describe(
    agenda: Agenda, key: str, record: TaskRecord, now: datetime, warned: bool = False
) -> list[str]:
    words, minute = agenda.words, this_minute(now)
    left, overdue = record.left(minute), record.due and record.due <= now
    facts = [words.length(left) + " left" * (left < record.minutes)] if left else []
    facts += [] if record.minutes else ["no estimate"]
    if record.due:
        facts.append(f"{'was due' if overdue else 'due'} {deadline(agenda, record.due, now)}")
    facts += [f"{record.priority} priority"] if record.priority != "normal" else []

    details = [words.span(block.interval) for block in record.blocks if block.span[1] > minute]
    if len(details) > _BLOCKS_SHOWN + 1:
        details[_BLOCKS_SHOWN:] = [f"and {len(details) - _BLOCKS_SHOWN} more blocks"]
    if assumed := sum(end - start for start, end in record.assumed(minute)):
        ask = "" if left else " Is it done, or was a block missed?"
        details.append(f"Counted as done: {words.length(assumed)} of past blocks.{ask}")
    if left and overdue:
        details.append("It gets blocks once it has a new deadline.")
    elif (missing := record.unplaced(minute)) and not (warned and record.due):
        details.append(
            f"{'At risk: no' if record.due else 'No'} place for {words.length(missing)}."
        )
    heading = f"{key}. {record.title}" + (f": {', '.join(facts)}" if facts else "")
    return [heading, *(f"   {line}" for line in details)]
