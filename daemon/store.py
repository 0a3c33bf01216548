"""A service's own SQLite database."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any

lazy from pydantic import TypeAdapter

from ..config.refusal import Refusal

SCHEMA_VERSION = 1

_RECORDS = """CREATE TABLE IF NOT EXISTS records (
    collection TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (collection, key))"""


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


class Table[ValueT]:
    """Immutable values by key, kept as JSON in the order in which their keys were added."""

    def __init__(self, db: sqlite3.Connection, name: str, kind: Any) -> None:
        self._db, self._name, self._kind = db, name, kind
        self._cache: dict[str, ValueT] = {}
        self._complete = False

    def get(self, key: str) -> ValueT | None:
        if key not in self._cache and not self._complete:
            self._cache.update(self._load("AND key = ?", key))
        return self._cache.get(key)

    def put(self, key: str, value: ValueT) -> None:
        self._db.execute(
            "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value",
            (self._name, key, _adapter(self._kind).dump_json(value).decode()),
        )
        self._cache[key] = value

    def delete(self, key: str) -> None:
        self._db.execute("DELETE FROM records WHERE collection = ? AND key = ?", (self._name, key))
        self._cache.pop(key, None)

    def items(self) -> list[tuple[str, ValueT]]:
        return list(self._everything().items())

    def values(self) -> list[ValueT]:
        return list(self._everything().values())

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __len__(self) -> int:
        return len(self._everything())

    def _everything(self) -> dict[str, ValueT]:
        if not self._complete:
            self._cache, self._complete = self._load("ORDER BY rowid"), True
        return self._cache

    def _load(self, clause: str, *parameters: str) -> dict[str, ValueT]:
        query = f"SELECT key, value FROM records WHERE collection = ? {clause}"
        rows = self._db.execute(query, (self._name, *parameters))
        return {key: _adapter(self._kind).validate_json(value) for key, value in rows}


class Store:
    """Tables of typed values, and `db` for SQL.

    Handlers run inside a transaction, so they never commit and never use `executescript`.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self._tables: dict[str, Table[Any]] = {}
        if path and not path.exists():
            path.touch(mode=0o600)
        # One thread at a time uses it, but not always the one that opened it.
        self.db = sqlite3.connect(
            path or ":memory:", isolation_level=None, check_same_thread=False, timeout=10
        )
        try:
            self._prepare()
        except BaseException:
            self.db.close()
            raise

    def _prepare(self) -> None:
        (version,) = self.db.execute("PRAGMA user_version").fetchone()
        if version > SCHEMA_VERSION:
            raise Refusal(f"{self.path} was written by a newer Paribus. Upgrade to open it.")
        self.db.execute("PRAGMA journal_mode = WAL")
        # An acknowledged message must outlive a power cut too.
        self.db.execute("PRAGMA synchronous = FULL")
        self.db.execute("PRAGMA journal_size_limit = 4000000")
        if version == 0:
            with self.transaction():
                self.db.execute(_RECORDS)
                self.db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def table[ValueT](self, name: str, kind: type[ValueT] | UnionType) -> Table[ValueT]:
        """`kind` is anything that pydantic validates: a `Record`, a dataclass, a union."""
        if name not in self._tables:
            self._tables[name] = Table(self.db, name, kind)
        return self._tables[name]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.db.execute("BEGIN")
        try:
            yield
            self.db.execute("COMMIT")
        except BaseException:
            self.db.rollback()
            raise

    def forget_cache(self) -> None:
        self._tables.clear()

    def close(self) -> None:
        self.db.close()


def describe_fault(error: sqlite3.Error, path: Path | None) -> str | None:
    """What to tell the user, if the fault lies with the disk or the file and not the code."""
    kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    advice = {
        "SQLITE_FULL": "The disk is full, so {} cannot grow. Free some space and try again.",
        "SQLITE_IOERR": "The disk is full or failing: {} could not be read or written.",
        "SQLITE_READONLY": "{} is read-only. Make it writable and try again.",
        "SQLITE_CANTOPEN": "{} cannot be opened. Check its owner and permissions.",
        "SQLITE_BUSY": "Another program has locked {}. Close it and try again.",
        "SQLITE_CORRUPT": "{} is damaged. Restore it from a backup (see docs/storage.md).",
    }.get(kind.replace("NOTADB", "CORRUPT"))
    return advice and advice.format(path)
