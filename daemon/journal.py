"""The tables that make delivery exact: what was handled, and what is still to send or do."""

import sqlite3
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from .wire import Packet, Stored

KEEP = timedelta(days=30)

_SCHEMA = (
    """handled (id TEXT PRIMARY KEY, sender TEXT, digest TEXT, reply BLOB, time REAL NOT NULL)""",
    """outbox (number INTEGER PRIMARY KEY, recipient TEXT NOT NULL, id TEXT NOT NULL,
        topic TEXT NOT NULL, payload BLOB NOT NULL, resumes TEXT)""",
    """waiting (key TEXT NOT NULL, id TEXT NOT NULL, reply_topic TEXT NOT NULL,
        PRIMARY KEY (key, id))""",
    """wakeups (key TEXT PRIMARY KEY, due REAL NOT NULL, message TEXT NOT NULL)""",
    """jobs (key TEXT PRIMARY KEY, module TEXT NOT NULL, message TEXT NOT NULL)""",
    """parked (time REAL NOT NULL, type TEXT NOT NULL, message TEXT NOT NULL,
        error TEXT NOT NULL)""",
)
_INDEXES = ("outbox_lanes ON outbox (recipient, number)", "wakeups_due ON wakeups (due)")
_MAX_PARKED = 100


class Asker(NamedTuple):
    """Someone who waits for a reply."""

    id: str
    reply_topic: str


class Handled(NamedTuple):
    digest: str | None
    reply: bytes | None  # None while the reply is deferred


class Outgoing(NamedTuple):
    number: int
    id: str
    packet: Packet
    resumes: str | None  # the key of the requests that wait for its reply


class PendingJob(NamedTuple):
    key: str
    module: str
    message: Stored


class Journal:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def create(self) -> None:
        for table in _SCHEMA:
            self._db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        for index in _INDEXES:
            self._db.execute(f"CREATE INDEX IF NOT EXISTS {index}")

    def handled(self, id: str) -> Handled | None:
        row = self._db.execute("SELECT digest, reply FROM handled WHERE id = ?", (id,)).fetchone()
        return Handled(*row) if row else None

    def note_handled(self, id: str, sender: str | None, digest: str | None, now: datetime) -> None:
        row = (id, sender, digest, now.timestamp())
        self._db.execute("INSERT INTO handled VALUES (?, ?, ?, NULL, ?)", row)

    def note_reply(self, id: str, reply: bytes) -> None:
        self._db.execute("UPDATE handled SET reply = ? WHERE id = ?", (reply, id))

    def enqueue(self, recipient: str, id: str, packet: Packet, resumes: str | None) -> None:
        row = (recipient, id, packet.topic, packet.payload, resumes)
        self._db.execute("INSERT INTO outbox VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def recipients(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT DISTINCT recipient FROM outbox")]

    def next_for(self, recipient: str) -> Outgoing | None:
        row = self._db.execute(
            "SELECT number, id, topic, payload, resumes FROM outbox"
            " WHERE recipient = ? ORDER BY number LIMIT 1",
            (recipient,),
        ).fetchone()
        return Outgoing(row[0], row[1], Packet(row[2], row[3]), row[4]) if row else None

    def dequeue(self, outgoing: Outgoing) -> None:
        self._db.execute("DELETE FROM outbox WHERE number = ?", (outgoing.number,))

    def defer(self, key: str, asker: Asker) -> None:
        self._db.execute("INSERT OR IGNORE INTO waiting VALUES (?, ?, ?)", (key, *asker))

    def waiting(self, key: str) -> list[Asker]:
        rows = self._db.execute("SELECT id, reply_topic FROM waiting WHERE key = ?", (key,))
        return [Asker(*row) for row in rows]

    def take_waiting(self, key: str) -> list[Asker]:
        askers = self.waiting(key)
        self._db.execute("DELETE FROM waiting WHERE key = ?", (key,))
        return askers

    def set_wakeup(self, key: str, due: datetime, message: Stored) -> None:
        # Asking again for the same wake-up, as services do at each start, writes nothing.
        self._db.execute(
            "INSERT INTO wakeups VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE"
            " SET due = ?2, message = ?3 WHERE due != ?2 OR message != ?3",
            (key, due.timestamp(), message.model_dump_json()),
        )

    def hasten(self, key: str) -> bool:
        """Make a wake-up due at once. False if there is none."""
        return self._db.execute("UPDATE wakeups SET due = 0 WHERE key = ?", (key,)).rowcount > 0

    def next_due(self) -> datetime | None:
        (due,) = self._db.execute("SELECT min(due) FROM wakeups").fetchone()
        return None if due is None else datetime.fromtimestamp(due, UTC)

    def first_wakeup(self) -> tuple[str, Stored]:
        query = "SELECT key, message FROM wakeups ORDER BY due, rowid LIMIT 1"
        key, message = self._db.execute(query).fetchone()
        return key, Stored.model_validate_json(message)

    def drop_wakeup(self, key: str) -> None:
        self._db.execute("DELETE FROM wakeups WHERE key = ?", (key,))

    def add_job(self, job: PendingJob) -> None:
        row = (job.key, job.module, job.message.model_dump_json())
        self._db.execute("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?)", row)

    def jobs(self) -> list[PendingJob]:
        rows = self._db.execute("SELECT key, module, message FROM jobs")
        return [
            PendingJob(key, module, Stored.model_validate_json(job)) for key, module, job in rows
        ]

    def drop_job(self, key: str) -> None:
        self._db.execute("DELETE FROM jobs WHERE key = ?", (key,))

    def park(self, message: Stored, error: str, now: datetime) -> None:
        row = (now.timestamp(), message.type, message.model_dump_json(), error)
        newest = self._db.execute("INSERT INTO parked VALUES (?, ?, ?, ?)", row).lastrowid
        self._db.execute("DELETE FROM parked WHERE rowid <= ? - ?", (newest, _MAX_PARKED))

    def prune(self, now: datetime) -> None:
        """Forget old ids. A service may resend its latest message after any time, so that stays."""
        cutoff = (now - KEEP).timestamp()
        self._db.execute(
            """DELETE FROM handled WHERE (time < ? OR sender IS NOT NULL AND time < ?)
            AND id NOT IN (SELECT id FROM waiting) AND rowid NOT IN
                (SELECT max(rowid) FROM handled WHERE sender IS NOT NULL GROUP BY sender)""",
            (cutoff, (now - timedelta(days=1)).timestamp()),
        )
        self._db.execute("DELETE FROM parked WHERE time < ?", (cutoff,))
