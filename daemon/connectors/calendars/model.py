"""What a calendar holds once it has been read. Stored instants are seconds since 1970."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

Origin = Literal["booking", "task", "invitation"]

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_seconds(instant: datetime) -> int:
    return (instant - EPOCH) // timedelta(seconds=1)


def to_instant(seconds: int) -> datetime:
    return EPOCH + timedelta(0, seconds)


def iana_zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except LookupError, ValueError, OSError:
        return None


def trusted_zone(name: str) -> ZoneInfo | None:
    """The IANA zone, unless a file may well define that name as one with summer time."""
    return None if name.upper() in ("EST", "MST", "GMT") else iana_zone(name)


class Occurrence(NamedTuple):
    """One event on one date."""

    uid: str
    calendar: str
    start: datetime
    end: datetime
    title: str = ""
    location: str = ""
    all_day: bool = False
    busy: bool = True  # False if it is transparent or I declined it.
    declined: bool = False
    organizer: str | None = None
    attendees: tuple[str, ...] = ()  # Lower-case addresses, without mine or rooms.
    organised_by_me: bool = True  # Also when it names no organiser.
    recurring: bool = False
    moved_from: datetime | None = None
    created: datetime | None = None
    origin: Origin | None = None  # What Paribus wrote it as.
    accepted: bool = False  # The calendar holds my yes or maybe.


class Version(NamedTuple):
    """One VEVENT: a single event, the pattern of a series, or one changed occurrence."""

    title: str = ""
    location: str = ""
    all_day: bool = False
    busy: bool = True
    declined: bool = False
    organizer: str | None = None
    attendees: tuple[str, ...] = ()
    organised_by_me: bool = True
    created: int | None = None
    origin: Origin | None = None
    sequence: int = 0
    replaces: int | None = None  # Its RECURRENCE-ID.
    accepted: bool = False


class Time(NamedTuple):
    start: int
    end: int
    version: int = 0  # Its place in `Series.versions`.
    planned: int | None = None  # In a series, where the pattern put it.


class Pattern(NamedTuple):
    """How to find the times of a series that goes on outside the years that are listed."""

    ical: str
    zone: str
    listed_from: int
    listed_until: int
    longest: int  # No occurrence lasts longer.
    earliest: int  # No occurrence starts before this,
    latest: int  # and none ends after this.


class Series(NamedTuple):
    """All that one document says about one UID, ready to store."""

    uid: str
    versions: tuple[Version, ...]
    times: tuple[Time, ...]  # Cancelled occurrences are left out.
    pattern: Pattern | None = None
    damaged: bool = False  # Part of it could not be read.

    @property
    def sequence(self) -> int:
        return max((version.sequence for version in self.versions), default=0)


class Todo(NamedTuple):
    """A VTODO."""

    uid: str
    title: str
    due: datetime | None = None  # For a date, the end of that day.
    start: datetime | None = None
    hours: float | None = None  # From ESTIMATED-DURATION.
    priority: int = 0  # 1 is the highest, 9 the lowest, 0 none.
    percent_done: int = 0
    done: bool = False  # Completed or cancelled.


class Change(NamedTuple):
    """What a UID now is in a document. With neither a series nor a to-do, it has gone."""

    document: str
    uid: str
    series: Series | None = None
    todo: Todo | None = None


class Problem(NamedTuple):
    """Something that could not be read."""

    place: str
    reason: str
    over_by: int | None = None  # If known, when the time that it might block has passed.

    def matters_at(self, seconds: int) -> bool:
        return self.over_by is None or self.over_by > seconds

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}" if self.place else self.reason


class Unreadable(ValueError):
    """A whole source or document cannot be read. The message holds no URL or password."""


def occurrence_at(time: Time, version: Version, uid: str, calendar: str) -> Occurrence:
    planned, created = time.planned, version.created
    return Occurrence(
        uid,
        calendar,
        to_instant(time.start),
        to_instant(time.end),
        version.title,
        version.location,
        version.all_day,
        version.busy,
        version.declined,
        version.organizer,
        tuple(version.attendees),
        version.organised_by_me,
        planned is not None,
        None if planned is None or planned == time.start else to_instant(planned),
        None if created is None else to_instant(created),
        version.origin,
        version.accepted,
    )


class Health(NamedTuple):
    """How the last attempt to read a calendar went."""

    read_at: int | None = None  # When it was last read successfully.
    fresh_for: int = 0  # After this long, what was read is stale.
    error: str | None = None  # Why the last good copy is still in use.
    problems: tuple[Problem, ...] = ()
    events: int = 0
    unwritten: str | None = None  # Why the server lacks some of Paribus's own events.

    @classmethod
    def from_json(cls, fields: Sequence[Any]) -> Health:
        health = cls(*fields)
        return health._replace(problems=tuple(Problem(*problem) for problem in health.problems))
