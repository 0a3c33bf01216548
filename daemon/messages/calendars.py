"""Reading and writing calendars."""

from typing import Annotated

from pydantic import Field

from ..connectors.calendars.model import Health, Occurrence, Origin, Series, Todo
from .base import Command, Event, Instant, Line, Query, Record, Reply

__all__ = [
    "ApplyRead",
    "CalendarChanged",
    "CalendarReport",
    "CalendarState",
    "EraseEvent",
    "FollowRead",
    "ForgetCalendar",
    "ListCalendars",
    "Occurrence",
    "Origin",
    "PurgeCalendar",
    "Purged",
    "ReadAfresh",
    "ReadBack",
    "Series",
    "StageRead",
    "Sync",
    "Todo",
    "TodosChanged",
    "WriteEvent",
]

Name = Annotated[str, Field(max_length=60, description="A calendar's name in the settings.")]
Uid = Annotated[str, Field(min_length=1, max_length=1000)]


class CalendarState(Record):
    name: str
    events: int
    read_at: Instant | None = Field(description="When it was last read, to a quarter of an hour.")
    error: str | None = Field(description="Why the last attempt failed.")
    problems: list[str] = Field(description="What could not be read, each with its place.")


class CalendarReport(Reply):
    calendars: list[CalendarState]
    doubts: list[str] = Field(description="Why time that looks free may not be.")
    learned: int = Field(description="How many meetings the preferences rest on.")


class Sync(Command[CalendarReport]):
    """Read what has changed. Answered once the agenda holds it, or an attempt has failed."""

    topic = "calendars/sync"
    name: Name | None = Field(None, description="One calendar; by default, all.")
    local_only: bool = Field(False, description="Only files and folders, which is quick.")
    accept_empty: bool = Field(False, description="Believe a calendar that is suddenly empty.")


class ListCalendars(Query[CalendarReport]):
    """How each calendar was last read."""

    topic = "agenda/calendars"
    names: tuple[Name, ...] | None = Field(None, description="By default, all.")


class WriteEvent(Command[Reply]):
    """Create or replace an event in Paribus's own calendar, and in the CalDAV one, if named."""

    topic = "calendars/write"
    internal = True
    uid: Uid
    start: Instant
    end: Instant
    title: Line
    origin: Origin
    attendees: tuple[Line, ...] = Field((), description="Noted in the description; not invited.")
    location: Line = ""
    sequence: int = Field(0, ge=0, lt=2**31)
    ical: str | None = Field(None, description="For a series: iCalendar text to take times from.")
    in_folder: bool = Field(False, description="Its file says so already, and is left as it is.")


class EraseEvent(Command[Reply]):
    """Remove an event that Paribus wrote."""

    topic = "calendars/erase"
    internal = True
    uid: Uid


class Purged(Reply):
    removed: int
    left: int = Field(description="Copies that had been changed elsewhere.")


class PurgeCalendar(Command[Purged]):
    """Remove all that Paribus wrote to a CalDAV calendar, and nothing else."""

    topic = "calendars/purge"
    name: Name
    edited: bool = Field(False, description="Also the copies that were changed elsewhere.")


class CalendarChanged(Event):
    """Events were added, changed or removed. It says nothing of what they are."""

    topic = "event/calendar-changed"
    calendar: str


class TodosChanged(Event):
    calendar: str
    changed: tuple[Todo, ...]
    removed: tuple[str, ...] = Field(description="Their UIDs.")


class StageRead(Command[Reply]):
    """From the connector: a piece of a read, which takes effect with `ApplyRead`."""

    topic = "agenda/calendar/stage"
    internal = True
    calendar: Name
    number: int
    changes: str = Field(description="JSON lines, cut anywhere.")


class ApplyRead(Command[Reply]):
    """From the connector: apply all the pieces of a read at once."""

    topic = "agenda/calendar/apply"
    internal = True
    calendar: Name
    after: int = Field(description="The revision that it builds on. 0: it replaces everything.")
    revision: int
    staged: int = Field(0, description="How many pieces came before.")
    changes: str = Field("", description="The last piece.")
    health: Health
    unasked: bool = Field(False, description="Nobody waits for it, so trouble merits a notice.")


class FollowRead(Command[Reply]):
    """From the connector: learn from a read that changed something, and announce it."""

    topic = "agenda/calendar/follow"
    internal = True
    calendar: Name


class ForgetCalendar(Command[Reply]):
    """From the connector: this calendar is no longer in the settings."""

    topic = "agenda/calendar/forget"
    internal = True
    calendar: Name


class ReadBack(Command[Reply]):
    """From the connector: what another program has left in a file of Paribus's own calendar."""

    topic = "agenda/calendar/read-back"
    internal = True
    file: str
    ical: str | None = Field(description="None if the file, or the edit, has gone.")
    uid: str | None = Field(None, description="The event that Paribus wrote there, if any.")


class ReadAfresh(Command[Reply]):
    """From the agenda: it has missed a read, and needs the whole calendar again."""

    topic = "calendars/afresh"
    internal = True
    calendar: Name
