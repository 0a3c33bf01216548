"""What has come from the calendar connector and has yet to be applied or announced."""

import sqlite3
from collections.abc import Iterator
from functools import cache

from pydantic import TypeAdapter

from ...daemon.connectors.calendars.model import Todo

_SCHEMA = """
CREATE TABLE IF NOT EXISTS calendar_pieces (
    calendar TEXT, number INTEGER, changes TEXT NOT NULL, PRIMARY KEY (calendar, number));
CREATE TABLE IF NOT EXISTS calendar_todos (
    calendar TEXT, uid TEXT, document TEXT, todo TEXT, announced INTEGER NOT NULL,
    PRIMARY KEY (calendar, uid, document));
CREATE TABLE IF NOT EXISTS calendar_learned (one INTEGER PRIMARY KEY, meetings INTEGER NOT NULL)
"""


@cache
def _todo_adapter() -> TypeAdapter[Todo]:
    return TypeAdapter(Todo)


class CalendarIntake:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        for statement in _SCHEMA.split(";"):
            db.execute(statement)

    @property
    def learned(self) -> int:
        return int(self._db.execute("SELECT total(meetings) FROM calendar_learned").fetchone()[0])

    @learned.setter
    def learned(self, meetings: int) -> None:
        self._db.execute("INSERT OR REPLACE INTO calendar_learned VALUES (1, ?)", (meetings,))

    def stage(self, calendar: str, number: int, changes: str) -> None:
        if number == 0:
            self.unstage(calendar)
        query = "INSERT OR REPLACE INTO calendar_pieces VALUES (?, ?, ?)"
        self._db.execute(query, (calendar, number, changes))

    def staged(self, calendar: str) -> int:
        query = "SELECT count(*) FROM calendar_pieces WHERE calendar = ?"
        return int(self._db.execute(query, (calendar,)).fetchone()[0])

    def pieces(self, calendar: str, count: int) -> Iterator[str]:
        query = "SELECT changes FROM calendar_pieces WHERE calendar = ? ORDER BY number LIMIT ?"
        return (changes for (changes,) in self._db.execute(query, (calendar, count)))

    def unstage(self, calendar: str) -> None:
        self._db.execute("DELETE FROM calendar_pieces WHERE calendar = ?", (calendar,))

    def has_todos(self, calendar: str) -> bool:
        query = "SELECT 1 FROM calendar_todos WHERE calendar = ? LIMIT 1"
        return self._db.execute(query, (calendar,)).fetchone() is not None

    def set_todo(self, calendar: str, document: str, uid: str, todo: Todo | None) -> None:
        if todo:
            self._db.execute(
                "INSERT INTO calendar_todos VALUES (?, ?, ?, ?, 0) "
                "ON CONFLICT DO UPDATE SET todo = excluded.todo, announced = 0",
                (calendar, uid, document, _todo_adapter().dump_json(todo).decode()),
            )
        else:
            self._db.execute(
                "UPDATE calendar_todos SET todo = NULL, announced = 0 "
                "WHERE calendar = ? AND uid = ? AND document = ?",
                (calendar, uid, document),
            )

    def drop_todos(self, calendar: str) -> None:
        query = "UPDATE calendar_todos SET todo = NULL, announced = 0 WHERE calendar = ?"
        self._db.execute(query, (calendar,))

    def take_todos(self, calendar: str) -> tuple[tuple[Todo, ...], tuple[str, ...]]:
        """The to-dos that have changed since the last call, and the UIDs of those that are gone."""
        rows = self._db.execute(
            "SELECT uid, max(todo) FROM calendar_todos WHERE calendar = ? "
            "GROUP BY uid HAVING NOT min(announced)",
            (calendar,),
        ).fetchall()
        for statement in (
            "DELETE FROM calendar_todos WHERE calendar = ? AND todo IS NULL",
            "UPDATE calendar_todos SET announced = 1 WHERE calendar = ? AND NOT announced",
        ):
            self._db.execute(statement, (calendar,))
        changed = tuple(_todo_adapter().validate_json(todo) for _, todo in rows if todo)
        return changed, tuple(uid for uid, todo in rows if not todo)
