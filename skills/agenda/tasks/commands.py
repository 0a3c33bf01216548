"""Adding, changing and closing tasks."""

from datetime import datetime

from ....config.refusal import Refusal
from ....daemon.messages.base import Message, Reply
from ....daemon.messages.tasks import (
    MAX_HOURS,
    AddTask,
    EditTask,
    FinishTask,
    MissBlock,
    RemoveTask,
    TaskFields,
    TaskReport,
    TaskWorked,
)
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....learners.scheduling.intervals import at_minute
from ....learners.scheduling.tasks.model import instant_of, interval_of, minute_before, without
from ..numbering import next_number
from ..reading import refusing_unreadable
from ..state import Agenda
from .listing import describe, state_of
from .planning import blocks_at, close, replan
from .prices import remember
from .reading import (
    read_due,
    read_earliest,
    read_minutes,
    read_since,
    refuse_todays_weekday,
    resized,
)
from .records import TaskRecord, minutes_in, this_minute
from .sentences import deadline, some_of
lazy from ....learners.scheduling.phrases import Ambiguous, read_task

MAX_TASKS = 2000


class RestoreTask(Message):
    key: str
    record: TaskRecord | None  # None if there was no such task


@handles
def add(agenda: Agenda, command: AddTask, now: datetime) -> Outputs:
    record = TaskRecord(title="")
    if command.text:
        try:
            with refusing_unreadable():
                title, minutes, due = read_task(
                    command.text, now, agenda.zone, agenda.settings.hours
                )
        except Refusal as refusal:
            if not (command.may_ask and isinstance(doubt := refusal.__cause__, Ambiguous)):
                raise
            yield TaskReport(text=doubt.question, readings=list(doubt.options))
            return
        record = TaskRecord(title=title or "", minutes=minutes or 0, due=due)
    record = _with_fields(agenda, record, command, now)
    if not record.title:
        raise Refusal("A task needs a title.")
    if not record.minutes:
        if not command.may_ask:
            raise Refusal(f'Say how many hours "{record.title}" takes.')
        yield TaskReport(text=f'How long will "{record.title}" take?')
        return
    if len(agenda.tasks.records) >= MAX_TASKS:
        raise Refusal(f"There are {MAX_TASKS:,} open tasks, which is the limit. Close some first.")
    _check(agenda, record, True, now)
    yield from _change(agenda, next_number(agenda.store, "task"), record, "Added", now)


@handles
def edit(agenda: Agenda, command: EditTask, now: datetime) -> Outputs:
    key, before = agenda.tasks.find(command.which)
    refuse_todays_weekday(agenda, command.due, now)
    record = _with_fields(agenda, before, command, now)
    if command.left:
        record = _reporting(record, 0, now)
        left = resized(record.left(this_minute(now)), command.left)
        record = record.changed(minutes=record.reported + left)
    _check(agenda, record, record.due != before.due, now)
    yield from _change(agenda, key, record, "Changed", now)


@handles
def finish(agenda: Agenda, command: FinishTask, now: datetime) -> Outputs:
    key, record = agenda.tasks.find(command.which)
    if not (command.hours or command.length):
        yield from _close(agenda, key, f'Done: "{record.title}".', True, now)
        return
    minute = this_minute(now)
    worked = minutes_in(command.hours) if command.hours else read_minutes(command.length)
    # The work reported takes the place of today's blocks so far; it is not added to them.
    midnight = minute_before(at_minute(now.astimezone(agenda.zone).date(), 0, agenda.zone))
    today = sum(max(0, end - max(start, midnight)) for start, end in record.assumed(minute))
    record = _reporting(record, worked - today, now)
    yield TaskWorked(start=instant_of(max(midnight, minute - worked)), end=instant_of(minute))
    yield from _change(agenda, key, record, f"Noted {agenda.words.length(worked)} of work on", now)


@handles
def miss(agenda: Agenda, command: MissBlock, now: datetime) -> Outputs:
    minute, board = this_minute(now), agenda.tasks
    items = [board.find(command.which)] if command.which else board.records.items()
    begun = [(spans[-1], key, record) for key, record in items if (spans := record.assumed(minute))]
    if not begun:
        raise Refusal("No block has begun that could have been missed.")
    if command.since and not command.which and len(begun) > 1:
        raise Refusal(f"Of which task: {some_of([record.title for *_, record in begun])}?")
    last, key, record = max(begun, key=lambda item: item[0])
    first = read_since(agenda, command.since, now) if command.since else last[0]
    missed = [(max(start, first), end) for start, end in record.assumed(minute) if end > first]
    if not missed:
        raise Refusal(f'"{record.title}" has had no block since then.')
    for span in missed:
        remember(agenda, "missed_blocks", interval_of(span))
    kept = without((block.span for block in record.blocks), missed)
    record = record.changed(blocks=blocks_at(agenda, record, kept))
    times = some_of([agenda.words.span(interval_of(span)) for span in missed])
    yield from _change(agenda, key, record, f"Missed {times} of", now)


@handles
def remove(agenda: Agenda, command: RemoveTask, now: datetime) -> Outputs:
    key, record = agenda.tasks.find(command.which)
    yield from _close(agenda, key, f'Removed "{record.title}".', False, now)


@handles
def restore(agenda: Agenda, message: RestoreTask, now: datetime) -> Outputs:
    key, record = message.key, message.record
    if record is None:
        text = "".join(f'Removed "{each.title}".' for each in agenda.tasks.some([key]))
        yield from close(agenda, key, now, keep_past=False)
    else:
        text = f'Restored "{record.title}".'
    warnings = yield from replan(agenda, {key: record} if record else {}, now)
    yield Reply(text="\n".join([text or "That task is already gone.", *warnings]))


def _change(agenda: Agenda, key: str, record: TaskRecord, verb: str, now: datetime) -> Outputs:
    _allow_undo(agenda, key, now)
    warnings = yield from replan(agenda, {key: record}, now)
    (record,) = agenda.tasks.some([key])
    heading, *details = describe(agenda, key, record, now, warned=bool(warnings))
    lines = [f"{verb} task {heading}", *details, *warnings, *agenda.calendar.doubts(now)]
    yield TaskReport(task=state_of(agenda, key, record, now), text="\n".join(lines))


def _close(agenda: Agenda, key: str, text: str, keep_past: bool, now: datetime) -> Outputs:
    _allow_undo(agenda, key, now)
    yield from close(agenda, key, now, keep_past)
    warnings = yield from replan(agenda, {}, now)
    yield TaskReport(text="\n".join([text, *warnings]))


def _allow_undo(agenda: Agenda, key: str, now: datetime) -> None:
    agenda.on_undo(agenda.new_id(), RestoreTask(key=key, record=agenda.tasks.records.get(key)), now)


def _reporting(record: TaskRecord, extra: int, now: datetime) -> TaskRecord:
    """The user has vouched for the blocks so far, give or take `extra` minutes."""
    minute = max(this_minute(now), record.reported_until)
    assumed = sum(end - start for start, end in record.assumed(minute))
    return record.changed(reported=record.reported + assumed + extra, reported_until=minute)


def _with_fields(
    agenda: Agenda, record: TaskRecord, given: TaskFields, now: datetime
) -> TaskRecord:
    return record.changed(
        title=given.title or record.title,
        minutes=minutes_in(given.hours) if given.hours else record.minutes,
        due=read_due(agenda, given.due, now) if given.due else record.due,
        earliest=read_earliest(agenda, given.earliest, now) if given.earliest else record.earliest,
        priority=given.priority or record.priority,
        shortest=given.shortest_minutes or record.shortest,
    )


def _check(agenda: Agenda, record: TaskRecord, new_deadline: bool, now: datetime) -> None:
    if record.minutes > 60 * MAX_HOURS:
        raise Refusal(f"A task takes at most {MAX_HOURS:,} hours.")
    if record.due and new_deadline and record.due <= now:
        raise Refusal(f"The deadline, {deadline(agenda, record.due, now)}, has passed.")
    if record.due and record.earliest and record.due <= record.earliest:
        raise Refusal("The earliest start must come before the deadline.")
