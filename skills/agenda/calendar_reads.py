"""Takes in what the calendar connector has read, and says how each calendar stands."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain

from ...daemon.connectors.calendars.model import Health, to_instant
from ...daemon.connectors.calendars.reading import change_adapter
from ...daemon.messages.calendars import (
    ApplyRead,
    CalendarChanged,
    CalendarReport,
    CalendarState,
    FollowRead,
    ForgetCalendar,
    ListCalendars,
    ReadAfresh,
    StageRead,
    TodosChanged,
)
from ...daemon.messages.notices import Noticed
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from ...learners.scheduling.wording import counted
from .calendar_health import doubt
from .state import Agenda

_PROBLEMS_SHOWN = 5
_TODOS_IN_A_MESSAGE = 100


@handles
def stage(agenda: Agenda, piece: StageRead, now: datetime) -> None:
    agenda.calendar.intake.stage(piece.calendar, piece.number, piece.changes)


@handles
def apply(agenda: Agenda, read: ApplyRead, now: datetime) -> Outputs:
    """One transaction, so that no answer ever rests on half of a read."""
    index, name = agenda.calendar, read.calendar
    before, held = index.health.all().get(name, Health()), index.health.revision(name)
    replaces = read.after == 0 and read.revision > 0
    if index.intake.staged(name) < read.staged or not (replaces or read.after in (0, held)):
        index.intake.unstage(name)
        index.health.note(name, -1, before._replace(error="a read was lost; it is being repeated"))
        yield ReadAfresh(calendar=name)
        return
    if replaces:
        index.clear(name)
        index.intake.drop_todos(name)
    has_todos = index.intake.has_todos(name)
    for line in _lines(chain(index.intake.pieces(name, read.staged), [read.changes])):
        document, uid, series, todo = change_adapter().validate_json(line)
        if series:
            index.put(name, series, document)
        else:
            index.remove(name, uid, document)
        if todo or has_todos:
            index.intake.set_todo(name, document, uid, todo)
    index.intake.unstage(name)
    health = read.health
    if health.read_at is None:  # The connector starts afresh, and the old copy is still here.
        health = before._replace(error=health.error)
    index.health.note(name, read.revision, health)
    if read.unasked and before.read_at and not doubt(name, before._replace(fresh_for=2**40), now):
        yield from (Noticed(text=text) for text in [doubt(name, health, now)] if text)


@handles
def follow(agenda: Agenda, command: FollowRead, now: datetime) -> Outputs:
    """Apart from `apply`, so that nothing that fails here can undo the read."""
    intake, name = agenda.calendar.intake, command.calendar
    intake.learned = agenda.preferences.learn_history(now)
    changed, removed = intake.take_todos(name)
    for start in range(0, max(len(changed), len(removed)), _TODOS_IN_A_MESSAGE):
        part = slice(start, start + _TODOS_IN_A_MESSAGE)
        yield TodosChanged(calendar=name, changed=changed[part], removed=removed[part])
    yield CalendarChanged(calendar=name)


@handles
def forget(agenda: Agenda, command: ForgetCalendar, now: datetime) -> None:
    index, name = agenda.calendar, command.calendar
    index.clear(name)
    index.health.forget(name)
    index.intake.unstage(name)
    index.intake.drop_todos(name)


@handles
def list_calendars(agenda: Agenda, query: ListCalendars, now: datetime) -> Outputs:
    known = agenda.calendar.health.all()
    chosen = {n: h for n, h in sorted(known.items()) if query.names is None or n in query.names}
    learned = agenda.calendar.intake.learned
    lines = [line for name, health in chosen.items() for line in _describe(name, health, now)]
    if lines and learned:
        lines.append(f"Learned from {counted(learned, 'meeting')}.")
    yield CalendarReport(
        text="\n".join(lines) if known else "No calendars yet. Run: paribus calendar add",
        calendars=[
            CalendarState(
                name=name,
                events=health.events,
                read_at=None if health.read_at is None else to_instant(health.read_at),
                error=health.error,
                problems=[str(problem) for problem in health.problems],
            )
            for name, health in chosen.items()
        ],
        doubts=agenda.calendar.doubts(now),
        learned=learned,
    )


def _describe(name: str, health: Health, now: datetime) -> Iterator[str]:
    yield doubt(name, health._replace(problems=()), now) or (
        f'Read {counted(health.events, "event")} from "{name}".'
    )
    if health.unwritten:
        yield f"  Some of my events are not copied there yet: {health.unwritten}."
    yield from (f"  Not fully read: {problem}" for problem in health.problems[:_PROBLEMS_SHOWN])
    if len(health.problems) > _PROBLEMS_SHOWN:
        yield "  For the others, run: paribus calendar list --json"


def _lines(pieces: Iterable[str]) -> Iterator[str]:
    rest = ""
    for piece in pieces:
        *whole, rest = (rest + piece).split("\n")
        yield from whole
