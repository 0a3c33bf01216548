"""The slow work of the connector. A job names a calendar and finds its secrets in the settings."""

from collections.abc import Callable
from datetime import UTC
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import ClassVar, NamedTuple

from ....config.calendars import CalendarSource
from ....config.home import Home, write_private
from ....config.settings import load_settings
from ...messages.base import Message, Progress
from ...outputs import Job
from .event_text import is_own_name
from .model import Unreadable
from .reading import Comparison, Known, Reading, Viewpoint
from .series import read_series
lazy from .dav import ChangedElsewhere, DavCalendar, connect
lazy from .feed import download

Report = Callable[[Progress], None]


def identity(source: CalendarSource) -> str:
    """Stands for the source where its address must not appear."""
    text = repr((source.source.get_secret_value(), source.username, source.collection))
    return sha256(text.encode()).hexdigest()[:24]


def copies_folder(home: Home) -> Path:
    return home.state / "calendars"


def local_path(home: Home, source: CalendarSource) -> Path:
    """The file or folder itself, or the private copy of a feed or a CalDAV calendar."""
    if source.kind == "local":
        return home.path / Path(source.source.get_secret_value().strip()).expanduser()
    folder = copies_folder(home) / identity(source)
    return folder / "feed.ics" if source.kind == "feed" else folder


class Failed(Message):
    calendar: str
    error: str
    fingerprint: str = ""  # Of the files, if reading the same ones would fail again.


class FilesRead(Message):
    calendar: str
    after: int
    fingerprint: str
    reading: Reading


class ReadFiles(Job):
    calendar: str
    after: int
    path: Path
    viewpoint: Viewpoint
    fingerprint: str
    stamps: dict[str, str]
    known: dict[str, Known]

    def run(self, report: Report) -> Message:
        return self.attempt(report, quick=False)

    def attempt(self, report: Report, *, quick: bool) -> FilesRead | Failed:
        progress = partial(_progress, report, f"Reading {self.calendar}")
        comparison = Comparison(self.path, self.viewpoint, quick=quick, report=progress)
        try:
            reading = comparison.read(self.stamps, self.known)
        except Unreadable as error:
            return Failed(calendar=self.calendar, error=str(error), fingerprint=self.fingerprint)
        except OSError as error:
            return Failed(calendar=self.calendar, error=f"it cannot be read ({error.strerror})")
        return FilesRead(
            calendar=self.calendar, after=self.after, fingerprint=self.fingerprint, reading=reading
        )


class Write(NamedTuple):
    name: str
    text: str | None  # None deletes.
    etag: str | None  # Of the version that Paribus last wrote.
    digest: str = ""


class Written(NamedTuple):
    name: str
    digest: str  # Of what was to be written; empty for a deletion.
    etag: str | None
    left_alone: bool = False
    refusal: str | None = None


class Fetched(Message):
    calendar: str
    identity: str
    written: list[Written] = []
    error: str | None = None
    purged: bool = False


class _Errand(NamedTuple):
    source: CalendarSource
    path: Path
    addresses: frozenset[str]
    written: list[Written]  # Added to as it goes, so that a failure loses no ETag.
    progress: Callable[[int, int], None]


class _Fetch(Job):
    home: Path
    calendar: str
    purge: bool = False
    hurried: bool = False  # A command that asked for something else waits for it.

    def run(self, report: Report) -> Message:
        home = Home(self.home)
        settings = load_settings(home)
        source = settings.calendars.get(self.calendar)
        if source is None:
            return Failed(calendar=self.calendar, error="it is no longer in the settings")
        written: list[Written] = []
        error = None
        try:
            for folder in (copies_folder(home), copies_folder(home) / identity(source)):
                folder.mkdir(mode=0o700, exist_ok=True)
            progress = partial(_progress, report, f"Fetching {self.calendar}")
            path = local_path(home, source)
            self.fetch(_Errand(source, path, settings.addresses, written, progress))
        except Unreadable as fault:
            error = f"{fault}; to try again, run: paribus sync" if self.hurried else str(fault)
        except OSError as fault:
            error = f"its private copy cannot be saved ({fault.strerror})"
        return Fetched(
            calendar=self.calendar,
            identity=identity(source),
            written=written,
            error=error,
            purged=self.purge,
        )

    def fetch(self, errand: _Errand) -> None:
        raise NotImplementedError


class FetchFeed(_Fetch):
    in_thread: ClassVar[bool] = True

    def fetch(self, errand: _Errand) -> None:
        download(errand.source.source.get_secret_value(), errand.path, hurried=self.hurried)


class FetchCalDav(_Fetch):
    """Writes first, so that the copy that is fetched holds what was written."""

    writes: list[Write] = []
    purge_edited: bool = False

    def fetch(self, errand: _Errand) -> None:
        source, path, addresses, written, progress = errand
        found = path / ".url"
        url = found.read_text("utf-8") if found.exists() else None
        found.unlink(missing_ok=True)  # After a failure, the calendar is looked for again.
        with connect(source, url, hurried=self.hurried) as calendar:
            writes = self.writes
            if self.purge:
                calendar.mirror(path, progress)
                writes = self._deletions(calendar, path, addresses)
            for write in writes:
                progress(len(written), len(writes))
                written.append(_apply(calendar, write))
            calendar.mirror(path, progress)
        write_private(found, calendar.url.encode())

    def _deletions(self, calendar: DavCalendar, path: Path, mine: frozenset[str]) -> list[Write]:
        """Also finds what an earlier installation wrote, by its name and its mark."""
        writes = {write.name: write for write in self.writes}
        for name in filter(is_own_name, (file.name for file in path.iterdir())):
            if name in writes and not self.purge_edited:
                continue
            text, etag = calendar.fetch(name)
            series, _, _ = read_series(text.encode(), UTC, mine) if text else ([], [], [])
            if name in writes or any(v.origin for one in series for v in one.versions):
                writes[name] = Write(name, None, etag if self.purge_edited else None)
        return list(writes.values())


def _apply(calendar: DavCalendar, write: Write) -> Written:
    name, text, etag, digest = write
    try:
        if text is not None:
            return Written(name, digest, calendar.put(name, text, etag))
        if etag is not None:
            calendar.delete(name, etag)
        return Written(name, digest, None, left_alone=etag is None)
    except ChangedElsewhere:
        # The old tag stays, so that later writes are refused too.
        return Written(name, digest, etag, left_alone=True)
    except Unreadable as error:
        return Written(name, digest, etag, refusal=str(error))


def _progress(report: Report, text: str, done: int, total: int) -> None:
    report(Progress(text=text, done=done, total=total))
