"""Tasks, their blocks, and travel time."""

from typing import Annotated, Literal

from pydantic import Field

from .agenda import Span
from .base import Command, Event, Instant, Line, Query, Record, Reply

MAX_HOURS = 2000
Hours = Annotated[float, Field(gt=0, le=MAX_HOURS)]
Priority = Literal["low", "normal", "high"]
Which = Annotated[Line, Field(min_length=1, description="Its number, or part of its title.")]


class TaskState(Record):
    number: int
    title: str
    hours: float | None = Field(description="In all. Null if a VTODO gave no estimate.")
    hours_left: float = Field(description="Less the work reported and the blocks gone by.")
    hours_unplaced: float = Field(description="Of those left, the hours that have no block.")
    due: Instant | None
    earliest: Instant | None
    priority: Priority
    shortest_minutes: int
    blocks: list[Span] = Field(description="Those that have not ended, in order.")
    past_blocks: list[Span] = Field(description="They count as done unless you say otherwise.")


class TaskList(Reply):
    tasks: list[TaskState] = Field(description="By deadline.")
    doubts: list[str] = Field(description="Why time that looks free may not be.")


class ListTasks(Query[TaskList]):
    """Ask for the open tasks and their blocks."""

    topic = "agenda/tasks"


class TaskReport(Reply):
    task: TaskState | None = Field(None, description="Null if it is closed, or `text` asks back.")
    readings: list[str] = Field([], description="If the words were ambiguous, what they may mean.")


class TaskFields(Command[TaskReport]):
    title: Line = ""
    hours: Hours | None = Field(None, description="The work in all. Rounded up to a minute.")
    due: Line = Field("", description="A local date (its end), an instant, or words: `friday`.")
    earliest: Line = Field("", description="A local date (its start), an instant, or words.")
    priority: Priority | None = Field(None, description="What gives way if not everything fits.")
    shortest_minutes: int | None = Field(None, ge=1, le=24 * 60, description="The shortest block.")


class AddTask(TaskFields):
    """Add a task. Its blocks are placed before the reply."""

    topic = "agenda/task/add"
    text: Line = Field("", description="In everyday words: `grant report, 10 hours, by Friday`.")
    may_ask: bool = Field(False, description="Ask for the length or a reading, and do not fail.")


class EditTask(TaskFields):
    """Change what is given. `none` clears `due` or `earliest`."""

    topic = "agenda/task/edit"
    which: Which
    left: Line = Field("", description="In place of `hours`, the work left: `90 min`.")


class FinishTask(Command[TaskReport]):
    """Close a task or, with an amount, report work done today."""

    topic = "agenda/task/done"
    which: Which
    hours: Hours | None = None
    length: Line = Field("", description="In place of `hours`: `90 min`.")


class MissBlock(Command[TaskReport]):
    """Say that the last block that began was not worked, so that it is placed again."""

    topic = "agenda/task/missed"
    which: Line = Field("", description="A task's number or title. By default, any task.")
    since: Line = Field("", description="Every block from this day on: `monday`, `2027-03-01`.")


class RemoveTask(Command[TaskReport]):
    """Remove a task and all its blocks."""

    topic = "agenda/task/remove"
    which: Which


class DeadlineEndangered(Event):
    """A task has more work left than there is time for, and more so than before."""

    topic = "event/deadline-at-risk"
    number: int
    title: str
    due: Instant
    hours_unplaced: float


class TaskWorked(Event):
    """The user reported work on a task, which is taken to have just ended."""

    start: Instant
    end: Instant


class Journey(Record):
    place: str
    origin: str = Field(description="Empty for your usual place.")
    minutes: int


class Journeys(Reply):
    journeys: list[Journey]


class ListJourneys(Query[Journeys]):
    """Ask for the travel times."""

    topic = "agenda/journeys"


class SetJourney(Command[Reply]):
    """Set the travel time between two places, both ways."""

    topic = "agenda/journey/set"
    place: Line = Field(min_length=1, description="Words that occur in events' locations.")
    origin: Line = Field("", description="By default, your usual place.")
    minutes: int | None = Field(None, ge=0, le=720, description="If null, it is forgotten.")
