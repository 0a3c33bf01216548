"""Paribus's own vdir, and what other programs have done to it."""

import sqlite3
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from ....config.home import write_private
from ...messages.calendars import ReadBack
from .ledger import Ledger
from .limits import MAX_OWN_FILE_BYTES
from .model import Unreadable
from .reading import stamps_of


class OwnFolder:
    def __init__(self, db: sqlite3.Connection, ledger: Ledger, path: Path) -> None:
        self._db, self._ledger, self._path = db, ledger, path
        db.execute(
            "CREATE TABLE IF NOT EXISTS own_files (name TEXT PRIMARY KEY, "
            "stamp TEXT NOT NULL, digest TEXT NOT NULL, edited INTEGER NOT NULL)"
        )

    def write(self, name: str, text: bytes) -> Iterator[ReadBack]:
        yield from self._forget(name)
        self._path.mkdir(mode=0o700, exist_ok=True)
        write_private(self._path / name, text)
        self._note(name, "", text, edited=False)

    def erase(self, name: str) -> Iterator[ReadBack]:
        yield from self._forget(name)
        (self._path / name).unlink(missing_ok=True)

    def edits(self) -> Iterator[ReadBack]:
        """The files that others have added, changed or deleted since the last call."""
        try:
            stamps = stamps_of(self._path) if self._path.exists() else {}
        except Unreadable:
            return
        rows = self._db.execute("SELECT name, stamp, digest, edited FROM own_files")
        known = {row[0]: row[1:] for row in rows}
        # A folder that is gone or was emptied at a stroke is an accident, and cancels nothing.
        meant = bool(stamps) or (len(known) == 1 and self._path.exists())
        for name in known.keys() - stamps.keys():
            forgotten = list(self._forget(name))
            if not meant:
                yield from forgotten
            else:
                yield self._report(name, None)
        for name, stamp in stamps.items():
            old_stamp, digest, edited = known.get(name, ("", "", False))
            if stamp == old_stamp:
                continue
            try:
                with (self._path / name).open("rb") as file:
                    text = file.read(MAX_OWN_FILE_BYTES)
            except OSError:
                continue
            changed = sha256(text).hexdigest() != digest
            self._note(name, stamp, text, edited=edited or changed)
            if changed:
                # Unfolded first, because a fold may fall inside a character.
                whole = text.replace(b"\r\n", b"\n").replace(b"\n ", b"")
                yield self._report(name, whole.decode(errors="replace"))

    def _report(self, name: str, ical: str | None) -> ReadBack:
        event = self._ledger.own_event(name)
        return ReadBack(file=name, ical=ical, uid=event and event.uid)

    def _note(self, name: str, stamp: str, text: bytes, *, edited: bool) -> None:
        row = (name, stamp, sha256(text).hexdigest(), edited)
        self._db.execute("INSERT OR REPLACE INTO own_files VALUES (?, ?, ?, ?)", row)

    def _forget(self, name: str) -> Iterator[ReadBack]:
        query = "DELETE FROM own_files WHERE name = ? RETURNING edited"
        if self._db.execute(query, (name,)).fetchall() == [(True,)]:
            yield ReadBack(file=name, ical=None)
