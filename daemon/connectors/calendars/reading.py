"""Finds what has changed in a file or a folder since it was last read.

Feeds and CalDAV calendars are first copied to a private file or folder, and read from there.
"""

import json
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from ....config.settings import Settings
from .document import Document, Groups, too_large, too_many
from .limits import MAX_BYTES, MAX_EVENTS, MAX_FOLDER_DEPTH, MAX_PROBLEMS, MAX_TIMES
from .model import Change, Problem, Unreadable
lazy from .components import Reader

# Escaped twice as JSON, a piece still fits in a message.
PIECE_BYTES = 300_000
_QUICK_BYTES, _QUICK_GROUPS = 20_000_000, 300


class Viewpoint(NamedTuple):
    """All that bears on how a document reads, besides the document."""

    zone: str
    addresses: tuple[str, ...]
    year: int

    @classmethod
    def of(cls, settings: Settings, now: datetime) -> Viewpoint:
        return cls(settings.timezone, tuple(sorted(settings.addresses)), now.year)


class Known(NamedTuple):
    """One document, as it was last read."""

    stamp: str = ""
    events: int = 0
    digests: str = "{}"  # For `Document.changes`, as JSON.
    problems: str = "[]"


@dataclass
class Reading:
    documents: dict[str, Known | None] = field(default_factory=dict)  # None: it has gone.
    pieces: list[str] = field(default_factory=list)  # `Change`s as JSON lines, cut anywhere.
    gained: int = 0  # Events.


class TooLong(Exception):
    """More has changed than a quick read should take on."""


@cache
def change_adapter() -> TypeAdapter[Change]:
    return TypeAdapter(Change)


def stamps_of(path: Path) -> dict[str, str]:
    """A stamp for each document, by its path in the folder. A single file's name is ""."""
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode):
            return {"": _stamp(status)}
        if not stat.S_ISDIR(status.st_mode):
            raise Unreadable("it is neither a file nor a folder")
        stamps: dict[str, str] = {}
        _scan(str(path), "", stamps)
    except OSError as error:
        raise Unreadable(f"{error.filename}: {error.strerror}") from None
    return stamps


def fingerprint(stamps: Mapping[str, str], viewpoint: Viewpoint) -> str:
    text = "\0".join((repr(viewpoint), *stamps, *stamps.values()))
    return sha256(text.encode(errors="replace")).hexdigest()


class Comparison:
    """One read. With `quick`, it raises `TooLong` rather than take more than a moment."""

    def __init__(
        self,
        path: Path,
        viewpoint: Viewpoint,
        *,
        quick: bool = False,
        report: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        self._path, self._viewpoint, self._quick, self._report = path, viewpoint, quick, report
        self._reading = Reading()
        self._unsent = bytearray()
        self._events = self._groups = self._times = 0

    def read(self, stamps: Mapping[str, str], known: Mapping[str, Known]) -> Reading:
        """Reads the documents that have `stamps`. Those that are only `known` have gone."""
        self._allow(len(stamps))
        for done, name in enumerate(stamps):
            if done % 500 == 499:
                self._report(done, len(stamps))
            before = known.get(name, Known())
            try:
                after = self._compare(name, before)
            except Unreadable as error:
                if not name:
                    raise
                after = before._replace(problems=json.dumps([Problem(name, str(error))]))
            self._reading.documents[name] = after._replace(stamp=stamps[name])
            self._check_limits()
        for name in known.keys() - stamps.keys():
            for uid in set(json.loads(known[name].digests).values()):
                self._add(Change(name, uid))
            self._reading.documents[name] = None
        self._reading.gained = sum(k.events for k in self._reading.documents.values() if k)
        self._reading.gained -= sum(k.events for k in known.values())
        if self._unsent:
            self._reading.pieces.append(self._unsent.decode())
        return self._reading

    def _compare(self, name: str, before: Known) -> Known:
        document = Document(self._load(name, before))
        changed, digests = document.changes(json.loads(before.digests))
        self._events += len(document)
        self._groups += sum(map(bool, changed.values()))
        self._allow(self._groups)
        problems = list(document.problems)
        for uid, found in self._parse(name, document, changed):
            # It is looked at again whenever the document changes, so its line stays right.
            digests[f"?{uid}"] = uid
            problems += found
        events = max(len(document), before.events if document.problems else 0)
        problems = [p._replace(place=", ".join(filter(None, (name, p.place)))) for p in problems]
        return Known("", events, json.dumps(digests), json.dumps(_most_pressing(problems)))

    def _parse(
        self, name: str, document: Document, changed: Groups
    ) -> Iterator[tuple[str, list[Problem]]]:
        """Adds the changes, and yields the UIDs that were not wholly read."""
        if not changed:
            return
        zone, addresses, year = self._viewpoint
        reader = Reader(document, ZoneInfo(zone), addresses, year)
        # Arithmetic refuses in a moment what listing would take many seconds to.
        for foreseen in accumulate(map(reader.least_repeats, changed.values())):
            self._check_limits(foreseen)
        for done, (uid, group) in enumerate(changed.items()):
            if done % 1000 == 999:
                self._report(done, len(changed))
            series, todo, problems = reader.read(uid, group)
            if doubtful := problems or document.problems:
                series = series and series._replace(damaged=True)
                yield uid, problems
            if series or todo or not doubtful:
                self._add(Change(name, uid, series, todo))
            self._times += len(series.times[1:]) if series else 0
            self._check_limits()

    def _load(self, name: str, before: Known) -> bytes:
        path = self._path / name
        try:
            size = path.stat().st_size
            if size > MAX_BYTES:
                raise too_large()
            if self._quick and size > (_QUICK_BYTES if before.events else _QUICK_BYTES // 50):
                raise TooLong
            return path.read_bytes()
        except (PermissionError, FileNotFoundError) as error:
            raise Unreadable(f"it cannot be read ({error.strerror})") from None

    def _allow(self, groups: int) -> None:
        if self._quick and groups > _QUICK_GROUPS:
            raise TooLong

    def _check_limits(self, foreseen: int = 0) -> None:
        if self._events > MAX_EVENTS:
            raise too_many()
        if self._times + foreseen > MAX_TIMES:
            raise Unreadable(f"its events repeat more than {MAX_TIMES:,} times in all")
        if self._quick and self._times + foreseen > MAX_TIMES // 100:
            raise TooLong

    def _add(self, change: Change) -> None:
        self._unsent += change_adapter().dump_json(change, ensure_ascii=True) + b"\n"
        while len(self._unsent) > PIECE_BYTES:
            self._reading.pieces.append(self._unsent[:PIECE_BYTES].decode())
            del self._unsent[:PIECE_BYTES]


def problems_in(documents: Iterable[str]) -> tuple[Problem, ...]:
    """From the `problems` of several documents."""
    return tuple(_most_pressing([Problem(*p) for text in documents for p in json.loads(text)]))


def _most_pressing(problems: list[Problem]) -> list[Problem]:
    """As many as are reported, with those that could hide the latest busy time first."""
    ranked = sorted(problems, key=lambda p: (p.over_by is not None, -(p.over_by or 0)))
    return ranked[:MAX_PROBLEMS]


def _scan(folder: str, prefix: str, stamps: dict[str, str]) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if name[0] == ".":  # Editors' and vdirsyncer's drafts.
                continue
            if name[-4:].lower() == ".ics" and entry.is_file():
                if not name.isascii() and not name.isprintable():
                    raise Unreadable(f"the name of the file {name!a} is not UTF-8; rename it")
                try:
                    stamps[prefix + name] = _stamp(entry.stat())
                except FileNotFoundError:
                    continue
                if len(stamps) > MAX_EVENTS:
                    raise too_many()
            elif entry.is_dir() and prefix.count("/") < MAX_FOLDER_DEPTH:
                _scan(entry.path, f"{prefix}{name}/", stamps)


def _stamp(status: os.stat_result) -> str:
    # The time of change cannot be set back, as that of modification can.
    return f"{status.st_ctime_ns + status.st_mtime_ns} {status.st_size}"
