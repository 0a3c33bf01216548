"""What the connector remembers: each document as last read, and what it has written where."""

import json
import sqlite3
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from ....config.calendars import CalendarSource
from ...messages.calendars import WriteEvent
from .event_text import event_text, file_name
from .jobs import Write, Written, identity
from .model import Health, Problem
from .reading import Known, Reading, problems_in

_SCHEMA = """
CREATE TABLE IF NOT EXISTS calendars (name TEXT PRIMARY KEY, standing TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS documents (
    calendar TEXT, name TEXT, stamp TEXT NOT NULL, events INTEGER NOT NULL,
    problems TEXT NOT NULL, digests TEXT NOT NULL, PRIMARY KEY (calendar, name));
CREATE INDEX IF NOT EXISTS troubled ON documents (calendar) WHERE problems <> '[]';
CREATE TABLE IF NOT EXISTS own_events (name TEXT PRIMARY KEY, event TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS copies (
    server TEXT, name TEXT, digest TEXT NOT NULL, etag TEXT, PRIMARY KEY (server, name));
CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value TEXT NOT NULL)
"""


class Standing(NamedTuple):
    revision: int = 0
    fingerprint: str = ""
    viewpoint: str = ""
    health: Health = Health()  # As the agenda was last told.
    refused: str = ""  # The fingerprint of files that could not be read.


class Ledger:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        for statement in _SCHEMA.split(";"):
            db.execute(statement)

    def names(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT name FROM calendars")]

    def standing(self, calendar: str) -> Standing:
        query = "SELECT standing FROM calendars WHERE name = ?"
        row = self._db.execute(query, (calendar,)).fetchone()
        if row is None:
            return Standing()
        standing = Standing(*json.loads(row[0]))
        return standing._replace(health=Health.from_json(standing.health))

    def set_standing(self, calendar: str, standing: Standing) -> None:
        query = "INSERT OR REPLACE INTO calendars VALUES (?, ?)"
        self._db.execute(query, (calendar, json.dumps(standing)))

    def forget(self, calendar: str) -> None:
        self._db.execute("DELETE FROM calendars WHERE name = ?", (calendar,))
        self._db.execute("DELETE FROM documents WHERE calendar = ?", (calendar,))
        self.note_tried(calendar, None)

    def tried_at(self, calendar: str) -> int:
        """When its server was last asked, or 0."""
        row = self._db.execute("SELECT value FROM notes WHERE key = ?", (f"tried/{calendar}",))
        return next((int(value) for (value,) in row), 0)

    def note_tried(self, calendar: str, seconds: int | None) -> None:
        self.note(f"tried/{calendar}", seconds)

    def outdated(
        self, calendar: str, stamps: dict[str, str]
    ) -> tuple[dict[str, str], dict[str, Known]]:
        """The stamps that are new, and what is known of the documents that changed or went."""
        query = "SELECT name, stamp FROM documents WHERE calendar = ?"
        new, stale = dict(stamps), []
        for name, stamp in self._db.execute(query, (calendar,)):
            if new.get(name) == stamp:
                del new[name]
            else:
                stale.append(name)
        columns = ", ".join(Known._fields)
        query = f"SELECT {columns} FROM documents WHERE calendar = ? AND name = ?"
        return new, {n: Known(*self._db.execute(query, (calendar, n)).fetchone()) for n in stale}

    def distrust(self, calendar: str) -> None:
        """Makes every event be read again, and still be removed if it has gone."""
        self._db.execute(
            "UPDATE documents SET stamp = '', "
            "digests = (SELECT json_group_object('?' || value, value) FROM json_each(digests)) "
            "WHERE calendar = ?",
            (calendar,),
        )

    def record(self, calendar: str, reading: Reading) -> None:
        documents = reading.documents.items()
        self._db.executemany(
            "INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?)",
            ((calendar, n, k.stamp, k.events, k.problems, k.digests) for n, k in documents if k),
        )
        self._db.executemany(
            "DELETE FROM documents WHERE calendar = ? AND name = ?",
            ((calendar, name) for name, known in documents if known is None),
        )

    def problems(self, calendar: str) -> tuple[Problem, ...]:
        query = "SELECT problems FROM documents WHERE calendar = ? AND problems <> '[]'"
        return problems_in(text for (text,) in self._db.execute(query, (calendar,)))

    def keep_event(self, event: WriteEvent) -> None:
        query = "INSERT OR REPLACE INTO own_events VALUES (?, ?)"
        self._db.execute(query, (file_name(event.uid), event.model_dump_json()))

    def drop_event(self, uid: str) -> None:
        self._db.execute("DELETE FROM own_events WHERE name = ?", (file_name(uid),))

    def own_event(self, name: str) -> WriteEvent | None:
        row = self._db.execute("SELECT event FROM own_events WHERE name = ?", (name,)).fetchone()
        return WriteEvent.model_validate_json(row[0]) if row else None

    def copies(self, source: CalendarSource) -> dict[str, tuple[str, str | None]]:
        """The digest and the ETag of what was last written to this server, by file name."""
        query = "SELECT name, digest, etag FROM copies WHERE server = ?"
        return {row[0]: row[1:] for row in self._db.execute(query, (identity(source),))}

    def pending(self, source: CalendarSource, owner: str, now: datetime) -> list[Write]:
        """The writes that would make the server's copies match Paribus's own events."""
        if not source.write:
            return []
        copies, writes = self.copies(source), []
        for name, text in self._db.execute("SELECT name, event FROM own_events").fetchall():
            written, etag = copies.pop(name, ("", None))
            digest = sha256(f"{source.titles} {text}".encode()).hexdigest()[:20]
            if digest != written:
                event = WriteEvent.model_validate_json(text)
                ical = event_text(event, owner, now, titled=source.titles)
                writes.append(Write(name, ical.decode(), etag, digest))
        return [Write(name, None, etag) for name, (_, etag) in copies.items()] + writes

    def note_written(self, server: str, written: Written) -> None:
        if written.digest:
            query = "INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?)"
            self._db.execute(query, (server, written.name, written.digest, written.etag))
        else:
            query = "DELETE FROM copies WHERE server = ? AND name = ?"
            self._db.execute(query, (server, written.name))

    def notes(self, prefix: str) -> dict[str, object]:
        rows = self._db.execute("SELECT key, value FROM notes")
        return {key: json.loads(value) for key, value in rows if key.startswith(prefix)}

    def note(self, key: str, value: object) -> None:
        """None removes the note."""
        if value is None:
            self._db.execute("DELETE FROM notes WHERE key = ?", (key,))
        else:
            self._db.execute(
                "INSERT INTO notes VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value "
                "WHERE value <> excluded.value",
                (key, json.dumps(value)),
            )
