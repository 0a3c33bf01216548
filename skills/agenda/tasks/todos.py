"""Tasks that come from a calendar's VTODOs. Paribus never edits those."""

from datetime import datetime

from ....daemon.messages.base import FIRST_YEAR, LAST_YEAR, Record, one_line
from ....daemon.messages.calendars import Todo, TodosChanged
from ....daemon.messages.notices import Noticed
from ....daemon.messages.tasks import MAX_HOURS
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....learners.scheduling.wording import counted
from ..numbering import next_number
from ..state import Agenda
from .commands import MAX_TASKS
from .planning import close, replan
from .records import TaskRecord, minutes_in, this_minute


class TodoLink(Record):
    """It outlives a task that the user closed here, so that the next read does not reopen it."""

    key: str
    todo: Todo
    calendars: tuple[str, ...]


@handles
def follow_todos(agenda: Agenda, event: TodosChanged, now: datetime) -> Outputs:
    links, records = agenda.store.table("todos", TodoLink), agenda.tasks.records
    changes: dict[str, TaskRecord] = {}
    finished = {todo.uid for todo in event.changed if todo.done}
    for uid in (*event.removed, *finished):
        if link := links.get(uid):
            others = tuple(name for name in link.calendars if name != event.calendar)
            if others and uid not in finished:
                links.put(uid, link.model_copy(update={"calendars": others}))
            else:
                links.delete(uid)
                yield from close(agenda, link.key, now, keep_past=True)

    room, refused = MAX_TASKS - len(records), 0
    for todo in (todo for todo in event.changed if not todo.done):
        fields = _fields(todo)
        if link := links.get(todo.uid):
            # Only what changed there, so that an estimate given here survives.
            key, before = link.key, _fields(link.todo)
            fields = {name: value for name, value in fields.items() if value != before[name]}
            if todo != link.todo and (record := records.get(key)):
                changes[key] = record.changed(**fields)
        elif room > 0:
            key, room = next_number(agenda.store, "task"), room - 1
            changes[key] = TaskRecord(title="").changed(**fields)
        else:
            refused += 1
            continue
        if key in changes and todo.percent_done != (link.todo.percent_done if link else 0):
            changes[key] = _progressed(changes[key], todo, now)
        calendars = tuple(dict.fromkeys((*(link.calendars if link else ()), event.calendar)))
        links.put(todo.uid, TodoLink(key=key, todo=todo, calendars=calendars))

    warnings = yield from replan(agenda, changes, now)
    if refused:
        warnings.append(
            f"{counted(refused, 'to-do')} of {event.calendar} left out:"
            f" the limit is {MAX_TASKS:,} open tasks."
        )
    yield from (Noticed(text=warning) for warning in warnings)


def _fields(todo: Todo) -> dict[str, object]:
    def plausible(instant: datetime | None) -> datetime | None:
        return instant if instant and FIRST_YEAR < instant.year < LAST_YEAR else None

    due, start = plausible(todo.due), plausible(todo.start)
    return {
        "title": one_line(todo.title)[:200] or "untitled",
        "minutes": minutes_in(min(todo.hours, MAX_HOURS)) if todo.hours and todo.hours > 0 else 0,
        "due": due,
        # Many apps set both to the same moment, which says nothing of when work may start.
        "earliest": None if start and due and start >= due else start,
        # RFC 5545, section 3.8.1.9.
        "priority": "high" if 1 <= todo.priority <= 4 else "low" if todo.priority > 5 else "normal",
    }


def _progressed(record: TaskRecord, todo: Todo, now: datetime) -> TaskRecord:
    done = record.minutes * min(max(todo.percent_done, 0), 100) // 100
    return record.changed(reported=done, reported_until=this_minute(now))
