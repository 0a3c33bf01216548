"""New mail from a Maildir or an IMAP folder. Neither is changed: nothing is marked as read."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ....config.mail import ImapServer
from ....config.refusal import Refusal
from .limits import BACKLOG, BATCH, MAX_MAIL_BYTES

# Above this, a mail is downloaded only if its structure mentions a calendar.
_SMALL_BYTES = 200_000


class Batch(NamedTuple):
    mails: list[bytes]
    more: bool


class Seen:
    """What has been read of each source. It is committed together with what was found there."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute(
            "CREATE TABLE IF NOT EXISTS seen_mail"
            " (source TEXT, name TEXT, PRIMARY KEY (source, name)) WITHOUT ROWID"
        )

    def names(self, source: str) -> set[str]:
        rows = self._db.execute("SELECT name FROM seen_mail WHERE source = ?", (source,))
        return {name for (name,) in rows}

    def change(self, source: str, add: set[str], drop: set[str]) -> None:
        self._db.executemany(
            "DELETE FROM seen_mail WHERE source = ? AND name = ?", ((source, n) for n in drop - add)
        )
        self._db.executemany(
            "INSERT OR IGNORE INTO seen_mail VALUES (?, ?)", ((source, n) for n in add)
        )


def read_file(path: Path) -> bytes:
    """Stops just past the limit, so that the reader refuses a huge file without loading it."""
    with path.open("rb") as file:
        return file.read(MAX_MAIL_BYTES + 1)


def maildir_files(folder: str) -> dict[str, str]:
    """Paths by unique name, which stays the same when a mail is read or flagged."""
    root = Path(folder).expanduser()
    try:
        return {
            ascii(entry.name.partition(":")[0]): entry.path
            for part in ("new", "cur")
            for entry in os.scandir(root / part)
            if not entry.name.startswith(".") and entry.is_file()
        }
    except OSError as error:
        raise Refusal(
            f"{root} is not a readable Maildir ({error.strerror}); name the folder that holds "
            "cur and new"
        ) from None


def from_maildir(folder: str, seen: Seen) -> Batch:
    files, known = maildir_files(folder), seen.names(folder)
    arrivals = []
    for name in files.keys() - known:
        # A mail program may move a file at any moment. It is then found the next time.
        with suppress(FileNotFoundError):
            arrivals.append((Path(files[name]).stat().st_mtime_ns, name))
    fresh = [name for _, name in sorted(arrivals)]
    done, fresh = (set(), fresh) if known else (set(fresh[:-BACKLOG]), fresh[-BACKLOG:])
    mails = []
    for name in fresh[:BATCH]:
        try:
            mails.append(read_file(Path(files[name])))
        except FileNotFoundError:
            continue
        except OSError as error:
            raise Refusal(f"cannot read {files[name]}: {error.strerror}") from None
        done.add(name)
    # The empty name records that the folder has been seen, even if it held nothing.
    seen.change(folder, add=done | {""}, drop=known - files.keys())
    return Batch(mails, len(fresh) > BATCH)


def open_folder(client: Any, server: ImapServer) -> dict[bytes, Any]:
    if not client.folder_exists(server.folder):
        raise Refusal(f"{server.host} has no folder named {server.folder}; mend folder")
    return dict(client.select_folder(server.folder, readonly=True))


def from_imap(client: Any, server: ImapServer, seen: Seen) -> Batch:
    """Only the highest UID read is kept. A new UIDVALIDITY makes it a new source (RFC 9051)."""
    folder = open_folder(client, server)
    source = f"{server.username}@{server.host}/{server.folder}/{folder[b'UIDVALIDITY']}"
    known = seen.names(source)
    last = max(map(int, known), default=0)
    first = max(folder[b"EXISTS"] - BACKLOG + 1, 1)
    wanted = ["UID", f"{last + 1}:*"] if known else [f"{first}:*"]
    # A range that ends in * includes the last mail even when that one is older.
    fresh = sorted(uid for uid in client.search(wanted) if uid > last) if folder[b"EXISTS"] else []
    mails = []
    for uid, facts in sorted(client.fetch(fresh[:BATCH], ["RFC822.SIZE"]).items()):
        if _worth_reading(client, uid, facts[b"RFC822.SIZE"]):
            mails.append(client.fetch([uid], ["BODY.PEEK[]"]).get(uid, {}).get(b"BODY[]") or b"")
    seen.change(source, add={str(max(fresh[:BATCH], default=last))}, drop=known)
    return Batch(mails, len(fresh) > BATCH)


def _worth_reading(client: Any, uid: int, size: int) -> bool:
    if not _SMALL_BYTES < size <= MAX_MAIL_BYTES:
        return size <= _SMALL_BYTES
    structure = str(client.fetch([uid], ["BODYSTRUCTURE"])).lower()
    return any(word in structure for word in ("calendar", "'ics'", ".ics", ".eml"))
