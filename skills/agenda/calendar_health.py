"""How far each calendar can be trusted."""

import json
import sqlite3
from collections.abc import Iterable
from datetime import datetime

from ...daemon.connectors.calendars.model import Health, to_seconds
from ...learners.scheduling.wording import counted


class CalendarHealth:
    def __init__(self, db: sqlite3.Connection, names: Iterable[str]) -> None:
        self._db, self._names = db, tuple(names)
        db.execute(
            "CREATE TABLE IF NOT EXISTS calendar_health "
            "(calendar TEXT PRIMARY KEY, revision INTEGER NOT NULL, health TEXT NOT NULL)"
        )

    def all(self) -> dict[str, Health]:
        known = dict.fromkeys(self._names, Health())
        for calendar, text in self._db.execute("SELECT calendar, health FROM calendar_health"):
            known[calendar] = Health.from_json(json.loads(text))
        return known

    def revision(self, calendar: str) -> int:
        """Which of the connector's reads the index holds."""
        query = "SELECT revision FROM calendar_health WHERE calendar = ?"
        row = self._db.execute(query, (calendar,)).fetchone()
        return int(row[0]) if row else 0

    def note(self, calendar: str, revision: int, health: Health) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO calendar_health VALUES (?, ?, ?)",
            (calendar, revision, json.dumps(health)),
        )

    def forget(self, calendar: str) -> None:
        self._db.execute("DELETE FROM calendar_health WHERE calendar = ?", (calendar,))

    def doubts(self, now: datetime) -> list[str]:
        found = (doubt(name, health, now) for name, health in sorted(self.all().items()))
        return [text for text in found if text]


def doubt(name: str, health: Health, now: datetime) -> str | None:
    """One sentence on why the calendar may hide busy time, if it may."""
    seconds = to_seconds(now)
    if health.read_at is None:
        cause = f": {health.error}" if health.error else " yet"
        return f'Calendar "{name}" has not been read{cause}.'
    age = _age(seconds - health.read_at)
    if health.error:
        return f'Calendar "{name}" is as it was {age}: {health.error}.'
    if seconds - health.read_at > health.fresh_for:
        return f'Calendar "{name}" was last read {age}; run: paribus sync'
    current = [p for p in health.problems if p.matters_at(seconds)]
    if current:
        more = f", and {len(current) - 1} more" if len(current) > 1 else ""
        return f'Calendar "{name}" is partly unreadable ({current[0]}{more}).'
    return None


def _age(seconds: int) -> str:
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return f"{counted(seconds // length, unit)} ago"
    return "a moment ago"
