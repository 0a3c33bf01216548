"""The agenda's copy of every calendar, indexed by time."""

import json
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from ...config.calendars import OWN_CALENDARS
from ...config.settings import Settings
from ...daemon.connectors.calendars.model import (
    Occurrence,
    Pattern,
    Series,
    Time,
    Version,
    occurrence_at,
    to_seconds,
)
from ...daemon.connectors.calendars.series import overlaps, unlisted
from ...daemon.store import Store
from ...learners.scheduling.intervals import Interval
from .calendar_health import CalendarHealth
from .calendar_intake import CalendarIntake

_LONG = 2 * 86_400  # Shorter events are found by their start alone.

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS calendar_series (
    id INTEGER PRIMARY KEY, uid TEXT NOT NULL, calendar TEXT NOT NULL, document TEXT NOT NULL,
    damaged INTEGER NOT NULL, pattern TEXT, unlisted_before INTEGER, unlisted_after INTEGER);
CREATE INDEX IF NOT EXISTS calendar_series_by_uid ON calendar_series (uid);
CREATE INDEX IF NOT EXISTS calendar_series_before ON calendar_series (unlisted_before)
    WHERE unlisted_before IS NOT NULL;
CREATE INDEX IF NOT EXISTS calendar_series_after ON calendar_series (unlisted_after)
    WHERE unlisted_after IS NOT NULL;
CREATE TABLE IF NOT EXISTS calendar_versions (
    series INTEGER, number INTEGER, version TEXT NOT NULL, PRIMARY KEY (series, number))
    WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS calendar_times (
    series INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL,
    version INTEGER NOT NULL, planned INTEGER);
CREATE INDEX IF NOT EXISTS calendar_times_by_series ON calendar_times (series);
CREATE INDEX IF NOT EXISTS calendar_times_by_start ON calendar_times (start);
CREATE INDEX IF NOT EXISTS calendar_times_long ON calendar_times (stop) WHERE stop - start > {_LONG}
"""
_SHARED = "EXISTS (SELECT 1 FROM calendar_series o WHERE o.uid = s.uid AND o.id <> s.id)"
_LISTED = f"""
SELECT t.start, t.stop, t.version, t.planned, v.version, s.id, s.uid, s.calendar, {_SHARED}
FROM calendar_times t CROSS JOIN calendar_series s ON s.id = t.series
CROSS JOIN calendar_versions v ON v.series = t.series AND v.number = t.version
"""
_OVERLAPPING = f"""
{_LISTED} WHERE t.start >= :since - {_LONG} AND t.start < :until
    AND (t.stop > :since OR t.start >= :since)
UNION ALL {_LISTED} WHERE t.stop - t.start > {_LONG} AND t.stop > :since
    AND +t.start < :since - {_LONG}
"""
_PATTERNS = f"SELECT s.pattern, s.id, s.uid, s.calendar, {_SHARED} FROM calendar_series s"


class _Found(NamedTuple):
    time: Time
    version: Version
    series: int
    uid: str
    calendar: str
    shared: bool  # Another copy has the same UID.


class CalendarIndex:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._db = store.db
        for statement in _SCHEMA.split(";"):
            self._db.execute(statement)
        self.health = CalendarHealth(self._db, settings.calendars)
        self.intake = CalendarIntake(self._db)

    def between(self, span: Interval) -> list[Occurrence]:
        """What overlaps `span`, in order, each event once. Paribus's task blocks are left out."""
        window = {"since": to_seconds(span.start), "until": to_seconds(span.end)}
        found = _listed(self._db.execute(_OVERLAPPING, window))
        beyond = self._db.execute(
            f"{_PATTERNS} WHERE unlisted_before > :since "
            f"UNION {_PATTERNS} WHERE unlisted_after < :until",
            window,
        )
        for pattern, *copy in beyond.fetchall():
            if times := unlisted(Pattern(*json.loads(pattern)), **window):
                versions = self._versions(copy[0])
                found += (_Found(time, versions[time.version], *copy) for time in times)
        return self._in_force(f for f in found if overlaps(f.time, **window))

    def history(self, until: datetime, limit: int) -> list[Occurrence]:
        """The last `limit` occurrences that start before `until`, oldest first."""
        query = f"{_LISTED} WHERE t.start < ? ORDER BY t.start DESC, s.uid LIMIT ?"
        return self._in_force(_listed(self._db.execute(query, (to_seconds(until), limit))))

    def find(self, uid: str) -> list[Occurrence]:
        """The occurrences of `uid` that are in force; of an endless series, the listed years."""
        query = f"{_LISTED} WHERE t.series IN (SELECT id FROM calendar_series WHERE uid = ?)"
        return self._in_force(_listed(self._db.execute(query, (uid,))))

    def copies(self, uid: str) -> list[tuple[str, Series]]:
        """Each calendar that holds `uid`, with what it holds, even if that is cancelled."""
        query = "SELECT id, calendar, pattern, damaged FROM calendar_series WHERE uid = ?"
        copies = []
        for series, calendar, pattern, damaged in self._db.execute(query, (uid,)).fetchall():
            times = self._db.execute(
                "SELECT start, stop, version, planned FROM calendar_times WHERE series = ?",
                (series,),
            )
            stored = Series(
                uid,
                self._versions(series),
                tuple(Time(*time) for time in times),
                pattern and Pattern(*json.loads(pattern)),
                bool(damaged),
            )
            copies.append((calendar, stored))
        return copies

    def doubts(self, now: datetime) -> list[str]:
        """Why time that looks free may not be. While there are any, nothing is automatic."""
        return self.health.doubts(now)

    def put(self, calendar: str, series: Series, document: str = "") -> None:
        """Stores or replaces a series. A damaged one is kept beside the last good copy."""
        self._delete(
            "uid = ? AND calendar = ? AND document = ? AND damaged >= ?",
            (series.uid, calendar, document, series.damaged),
        )
        text = before = after = None
        if pattern := series.pattern:
            text = json.dumps(pattern)
            if pattern.earliest < pattern.listed_from:
                before = pattern.listed_from + pattern.longest
            if pattern.latest >= pattern.listed_until:
                after = pattern.listed_until
        row = self._db.execute(
            "INSERT INTO calendar_series VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (series.uid, calendar, document, series.damaged, text, before, after),
        ).lastrowid
        self._db.executemany(
            "INSERT INTO calendar_versions VALUES (?, ?, ?)",
            [(row, n, json.dumps(version)) for n, version in enumerate(series.versions)],
        )
        self._db.executemany(
            "INSERT INTO calendar_times VALUES (?, ?, ?, ?, ?)",
            [(row, *time) for time in series.times],
        )

    def remove(self, calendar: str, uid: str, document: str = "") -> None:
        self._delete("uid = ? AND calendar = ? AND document = ?", (uid, calendar, document))

    def clear(self, calendar: str, document: str | None = None) -> None:
        self._delete("calendar = ? AND document = coalesce(?, document)", (calendar, document))

    def _delete(self, condition: str, values: tuple[object, ...]) -> None:
        query = f"DELETE FROM calendar_series WHERE {condition} RETURNING id"
        if rows := self._db.execute(query, values).fetchall():
            self._db.executemany("DELETE FROM calendar_versions WHERE series = ?", rows)
            self._db.executemany("DELETE FROM calendar_times WHERE series = ?", rows)

    def _versions(self, series: int) -> tuple[Version, ...]:
        query = "SELECT version FROM calendar_versions WHERE series = ? ORDER BY number"
        return tuple(_version(text) for (text,) in self._db.execute(query, (series,)))

    def _in_force(self, found: Iterable[_Found]) -> list[Occurrence]:
        """Where copies disagree the newer one wins; where neither is newer, both block time."""
        ranks: dict[str, dict[int, _Ranks]] = {}
        chosen: dict[tuple[int, int, str], _Found] = {}
        for one in found:
            if one.version.origin == "task":
                continue
            if one.shared:
                if one.uid not in ranks:
                    ranks[one.uid] = self._ranks(one.uid)
                rivals = ranks[one.uid]
                if any(self._overrules(n, rivals, one) for n in rivals):
                    continue
                one = _with_own_details(one, rivals.values())
            key = (one.time.start, one.time.end, one.uid)
            if key not in chosen or _weight(one) > _weight(chosen[key]):
                chosen[key] = one
        return [
            occurrence_at(one.time, one.version, one.uid, one.calendar)
            for _, one in sorted(chosen.items())
        ]

    def _overrules(self, series: int, copies: dict[int, _Ranks], found: _Found) -> bool:
        rival, (start, end, _, planned) = copies[series], found.time
        theirs, own = rival.of(planned), copies[found.series].of(planned)
        if rival.damaged or theirs <= own:
            return False
        if theirs[:2] > own[:2]:
            return True
        # My answer holds for the time that I answered: not all programs raise SEQUENCE for a move.
        query = "SELECT start, stop FROM calendar_times WHERE series = ? AND planned IS ?"
        times = self._db.execute(query, (series, planned)).fetchall()
        return (start, end) in times if times else rival.calendar in OWN_CALENDARS

    def _ranks(self, uid: str) -> dict[int, _Ranks]:
        query = "SELECT id, calendar, damaged FROM calendar_series WHERE uid = ?"
        return {
            series: _Ranks(self._versions(series), calendar, damaged)
            for series, calendar, damaged in self._db.execute(query, (uid,)).fetchall()
        }


class _Ranks:
    """How recent one copy's word is on each occurrence."""

    def __init__(self, versions: tuple[Version, ...], calendar: str, damaged: bool) -> None:
        self.calendar = calendar
        self._versions = {version.replaces: version for version in versions}
        self._own = calendar in OWN_CALENDARS
        self.damaged = damaged

    def version(self, planned: int | None) -> Version | None:
        return self._versions.get(planned) or self._versions.get(None)

    def of(self, planned: int | None) -> tuple[int, bool, int]:
        """By SEQUENCE; then a changed occurrence over its pattern; then by who has answered."""
        pattern = self._versions.get(None)
        version = self.version(planned)
        if version is None:
            return -1, False, 0
        sequence = max(version.sequence, pattern.sequence if pattern else 0)
        if (self._own or version.origin) and not version.declined:
            answered = 2
        else:
            answered = self._own or version.accepted
        return sequence, version is not pattern, answered


def _with_own_details(found: _Found, rivals: Iterable[_Ranks]) -> _Found:
    """Paribus's copy on a server says only "Busy", though its time there may be the newer."""
    if found.version.origin and found.calendar not in OWN_CALENDARS:
        for rival in rivals:
            version = rival.version(found.time.planned)
            if rival.calendar in OWN_CALENDARS and version and version.busy:
                return found._replace(version=version, calendar=rival.calendar)
    return found


def _weight(found: _Found) -> tuple[bool, str]:
    return found.version.busy, found.calendar


@lru_cache(maxsize=512)  # one request reads the same few weeks several times
def _version(text: str) -> Version:
    return Version._make([tuple(f) if type(f) is list else f for f in json.loads(text)])


def _listed(rows: Iterable[Any]) -> list[_Found]:
    return [_Found(Time(*row[:4]), _version(row[4]), *row[5:]) for row in rows]
