"""Turns the components of one UID into a series or a to-do."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple, cast, get_args
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from .document import Component, Document, Scope
from .limits import MAX_ATTENDEES, YEARS_LISTED_AHEAD, YEARS_LISTED_BACK
from .model import Origin, Pattern, Problem, Series, Time, Todo, Version, to_seconds
from .properties import Line, Properties, printable, quoted, read_duration
from .timing import FIRST, LAST, Schedule, Timing
from .zones import Zones

_YEAR = re.compile(r"(?:19|20)\d\d")


class Entry(NamedTuple):
    series: Series | None
    todo: Todo | None
    problems: list[Problem]


class Reader:
    """Reads the groups of one document. Series are listed for the years around `year`."""

    def __init__(self, document: Document, zone: tzinfo, mine: Iterable[str], year: int) -> None:
        self._document = document
        self._home = zone
        self._zones: dict[Scope, Zones] = {}
        self._mine = {address.lower() for address in mine}
        self._listed = (
            _new_year(year - YEARS_LISTED_BACK),
            _new_year(year + YEARS_LISTED_AHEAD),
        )

    def read(self, uid: str, group: list[Component]) -> Entry:
        parsed = [self._properties(component) for component in group]
        timings, series, todo = [], None, None
        for component, properties in zip(group, parsed, strict=True):
            if not properties.closed:
                properties.faults.append(f"it has no END:V{component.kind.decode()}")
            try:
                if component.kind == b"TODO":
                    if todo is None or "RECURRENCE-ID" not in properties.lines:
                        todo = _todo(uid, properties)
                elif component.kind == b"EVENT" or "FREEBUSY" in properties.lines:
                    timings.append(Timing(properties))
            except Exception as error:  # Whatever a library makes of it, the others are read.
                properties.faults.append(printable(str(error)))
        if timings:
            try:
                series = self._series(uid, Schedule(timings), group[0])
            except Exception as error:
                parsed[0].faults.append(printable(f"its dates cannot be worked out ({error})"))
        problems = [self._problem(c, p) for c, p in zip(group, parsed, strict=True) if p.faults]
        return Entry(
            series._replace(damaged=True) if series and problems else series, todo, problems
        )

    def least_repeats(self, group: list[Component]) -> int:
        """How often the plainest rules alone repeat in the listed years, without listing them."""
        counts = [0]
        for component in group:
            if b"RRULE" in component.body and component.kind == b"EVENT":
                with suppress(Exception):  # `read` reports it.
                    counts.append(Timing(self._properties(component)).least_repeats(*self._listed))
        return max(counts)

    def _properties(self, component: Component) -> Properties:
        scope = self._document.scope_of(component.number)
        if scope not in self._zones:
            self._zones[scope] = Zones(dict(scope.zones), scope.default_zone, self._home)
        return Properties(component.body, self._zones[scope])

    def _series(self, uid: str, schedule: Schedule, first: Component) -> Series:
        versions = tuple(map(self._version, schedule.timings, schedule.replaced(), strict=True))
        since, until = self._listed
        reach = schedule.reach()
        if reach is None or (since <= reach.earliest and reach.latest < until):
            return Series(uid, versions, tuple(schedule.times()))
        text = self._timing_text(schedule, self._document.scope_of(first.number))
        pattern = Pattern(text, getattr(self._home, "key", "UTC"), since, until, *reach)
        return Series(uid, versions, tuple(schedule.times(since, until)), pattern)

    def _timing_text(self, schedule: Schedule, scope: Scope) -> str:
        """The least iCalendar text from which `times_of` gets the same schedule."""
        text = ""
        for timing in schedule.timings:
            kept = "".join(f"{line}\n" for line in timing.properties.timing_lines())
            text += f"BEGIN:VEVENT\nUID:series\n{kept}END:VEVENT\n"
        default = scope.default_zone.decode(errors="replace")
        for name, body in scope.zones:
            if self._zones[scope].is_defined(name):
                text = f"BEGIN:VTIMEZONE{body.decode(errors='replace')}\n{text}"
        return f"BEGIN:VCALENDAR\nX-WR-TIMEZONE:{default}\n{text}END:VCALENDAR\n"

    def _version(self, timing: Timing, replaces: int | None) -> Version:
        properties = timing.properties
        others, answers = [], set()
        for line in properties.lines.get("ATTENDEE", ()):
            address = address_of(line)
            if address in self._mine:
                answers.add(line.parameter("PARTSTAT").upper())
            elif "@" in address and line.parameter("CUTYPE").upper() not in ("ROOM", "RESOURCE"):
                others.append(address)
        # Invited under two addresses, I may have declined one and accepted the other.
        accepted = bool(answers & {"ACCEPTED", "TENTATIVE"})
        declined = "DECLINED" in answers and not accepted
        organizer = address_of(named) if (named := properties.first("ORGANIZER")) else None
        return Version(
            title=properties.text("SUMMARY"),
            location=properties.text("LOCATION"),
            all_day=timing.start.is_date,
            busy=not declined and properties.word("TRANSP") != "TRANSPARENT",
            declined=declined,
            organizer=organizer,
            attendees=tuple(dict.fromkeys(others))[:MAX_ATTENDEES],
            organised_by_me=organizer is None or organizer in self._mine,
            created=_created(timing),
            origin=self._origin(properties.first("X-PARIBUS-ORIGIN")),
            sequence=timing.sequence,
            replaces=replaces,
            accepted=accepted,
        )

    def _origin(self, line: Line | None) -> Origin | None:
        """A shared calendar may also hold what a colleague's Paribus wrote."""
        if line is None or line.parameter("X-OWNER").lower() not in self._mine:
            return None
        return cast(Origin, line.value) if line.value in get_args(Origin) else None

    def _problem(self, component: Component, properties: Properties) -> Problem:
        place = f"line {self._document.line_of(component.number)}"
        if title := properties.text("SUMMARY"):
            place += f", {quoted(title)}"
        return Problem(
            place, "; ".join(dict.fromkeys(properties.faults[:3])), _over_by(component, properties)
        )


def times_of(pattern: Pattern, since: int, until: int) -> list[Time]:
    """The occurrences that start in a stretch of time that was not listed."""
    document = Document(pattern.ical.encode())
    zones = Zones(document.zones, document.default_zone, ZoneInfo(pattern.zone))
    timings = [Timing(Properties(component.body, zones)) for component in document.groups["series"]]
    return Schedule(timings).times(max(since, FIRST), min(until, LAST))


def _new_year(year: int) -> int:
    return to_seconds(datetime(min(max(year, 2), 9999), 1, 1, tzinfo=UTC))


def address_of(line: Line) -> str:
    """iCloud names people by a path, and gives their address as a parameter."""
    address = line.value.lower().removeprefix("mailto:")
    if "@" not in address:
        address = unquote(line.parameter("EMAIL").lower() or address)
    return printable(address).strip("<>")


def _created(timing: Timing) -> int | None:
    try:
        created = timing.properties.moment("CREATED")
        # Google writes the year 0, 1900 or 1970 when it does not know.
        return timing.seconds(created) if created and 1980 < created.wall.year < 9000 else None
    except ValueError:
        return None


def _over_by(component: Component, properties: Properties) -> int | None:
    """What could never block time, or only in a past year, casts no doubt on free time."""
    if component.kind == b"TODO" or properties.word("TRANSP") == "TRANSPARENT":
        return FIRST
    lines = properties.lines
    if lines.keys() & {"RRULE", "RDATE"}:
        return None
    dates = (line.value for name in ("DTSTART", "DTEND") for line in lines.get(name, ()))
    years = [int(year[0]) for date in dates if (year := _YEAR.match(date))]
    return _new_year(max(years) + 1) if years else None


def _todo(uid: str, properties: Properties) -> Todo:
    def instant(name: str, days: int) -> datetime | None:
        moment = properties.moment(name)
        if moment is None:
            return None
        if moment.is_date:
            local = (moment.wall + timedelta(days)).replace(tzinfo=properties.zones.home)
        else:
            local = moment.wall.replace(tzinfo=moment.zone or properties.zones.floating)
        return local.astimezone(UTC)

    def length(name: str) -> timedelta | None:
        line = properties.first(name)
        return sum(read_duration(name, line.value), timedelta()) if line else None

    start, due = instant("DTSTART", 0), instant("DUE", 1)
    allowed, estimate = length("DURATION"), length("ESTIMATED-DURATION")
    percent = min(properties.number("PERCENT-COMPLETE"), 100)
    closed = properties.word("STATUS") in ("COMPLETED", "CANCELLED")
    return Todo(
        uid=uid,
        title=properties.text("SUMMARY"),
        due=due or (start + allowed if start and allowed else None),
        start=start,
        hours=estimate / timedelta(hours=1) if estimate and estimate > timedelta() else None,
        priority=min(properties.number("PRIORITY"), 9),
        percent_done=percent,
        done=closed or percent == 100 or "COMPLETED" in properties.lines,
    )
