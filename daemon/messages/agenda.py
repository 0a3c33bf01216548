"""Finding times, booking them, and looking at the diary."""

from typing import Annotated, Literal

from pydantic import Field

from ...config.settings import Address
from .base import Command, Day, Event, Instant, Line, Query, Record, Reply

Minutes = Annotated[int, Field(ge=1, le=24 * 60)]
People = Annotated[tuple[Address, ...], Field(max_length=100)]
_DOUBTS = "Why time that looks free may not be, such as a calendar that could not be read."
_NEAR = "The `window` of earlier suggestions: bare weekdays and hours in `text` lie in it."


class Span(Record):
    start: Instant
    end: Instant


class Option(Span):
    why: str = Field(description="The reason that ranked it.")


class Suggestions(Reply):
    options: list[Option] = Field([], description="Best first.")
    minutes: int = 0
    title: str = ""
    people: list[str] = []
    other_zone: str | None = Field(None, description="The other side's zone, if it was named.")
    window: Span | None = Field(None, description="The period that was searched.")
    exact: bool = Field(False, description="The request named one time.")
    readings: list[str] = Field([], description="If `text` was ambiguous, what it could mean.")
    doubts: list[str] = Field([], description=_DOUBTS)


class Suggest(Query[Suggestions]):
    """Ask for good times. With no dates, it looks at today and the next seven days."""

    topic = "agenda/suggest"
    text: Line = Field("", description="Everyday words: `45 min next tuesday after 2`.")
    minutes: Minutes | None = None
    from_day: Day | None = Field(None, description="The first local date.")
    to_day: Day | None = Field(None, description="The local date after the last.")
    near: Span | None = Field(None, description=_NEAR)
    title: Line = ""
    people: People = Field((), description="Mail addresses.")
    count: int = Field(3, ge=1, le=20, description="How many different times to offer.")
    to_book: bool = Field(False, description="Take a range, `2-5pm`, as the meeting itself.")
    all: bool = Field(False, description="Rank every free start, by score alone.")


class Booking(Reply):
    uid: str
    start: Instant
    end: Instant
    doubts: list[str] = Field(description=_DOUBTS)


class Book(Command[Booking]):
    """Book a time in your own calendar, if it is still free. Nothing is sent to anyone."""

    topic = "agenda/book"
    start: Instant | None = None
    text: Line = Field("", description="In place of `start`: `tuesday at 3 for 45 min`.")
    near: Span | None = Field(None, description=_NEAR)
    minutes: Minutes | None = None
    title: Line = ""
    people: People = Field((), description="Mail addresses.")
    over: tuple[Instant, ...] = Field(
        (), max_length=500, description="The other starts that were offered, to learn from."
    )
    chosen: bool = Field(True, description="False if no person chose it: it is then no evidence.")
    force: bool = Field(False, description="Break a firm rule or a deadline. Never a meeting.")


class CancelBooking(Command[Reply]):
    """Remove a booking that Paribus made, and what it learned from it."""

    topic = "agenda/cancel"
    which: Line = Field(min_length=1, description="Its uid, its title, or its time in words.")


class Undo(Command[Reply]):
    """Take back the last thing that you did."""

    topic = "agenda/undo"


class Booked(Event):
    """A time was booked."""

    topic = "event/booked"
    uid: str
    start: Instant
    end: Instant
    title: str


class BookingCancelled(Event):
    """A booking was removed."""

    topic = "event/booking-cancelled"
    uid: str


class HoldsChanged(Event):
    """A time was held for a meeting under negotiation, or released."""


class MeetingApproached(Event):
    """A meeting is about to start."""

    topic = "event/meeting-soon"
    start: Instant
    end: Instant
    title: str
    location: str


class Briefed(Event):
    """The morning briefing was given."""

    topic = "event/briefing"
    text: str


class OutlookChanged(Event):
    """What a display needs has changed. Sent only while Home Assistant is set up."""

    busy: bool | None  # None while a calendar is in doubt
    next_start: Instant | None
    next_title: str
    invitations: int


class BusyTime(Reply):
    busy: list[Span] = Field(description="Merged, clipped and sorted.")
    doubts: list[str] = Field(description=_DOUBTS)


class GetBusy(Query[BusyTime]):
    """Ask when you are busy. Task blocks and held times can move, so they are left out."""

    topic = "agenda/busy"
    from_day: Day = Field(description="The first local date.")
    to_day: Day = Field(description="The local date after the last.")


class Entry(Span):
    kind: Literal["meeting", "booking", "free", "task", "hold"] = Field(
        description="`free` is an event that blocks no time."
    )
    title: str
    uid: str = ""
    line: str = Field(description="The entry in words.")


class DiaryDay(Record):
    day: Day
    heading: str
    entries: list[Entry]


class Diary(Reply):
    days: list[DiaryDay]
    timezone: str
    twelve_hour: bool
    doubts: list[str] = Field(description=_DOUBTS)


class GetDiary(Query[Diary]):
    """Ask what is on. With no dates, it shows today."""

    topic = "agenda/diary"
    text: Line = Field("", description="Everyday words: `next week`.")
    from_day: Day | None = Field(None, description="The first local date.")
    to_day: Day | None = Field(None, description="The local date after the last.")
    week: bool = Field(False, description="Show seven days.")
