"""Tries each calendar from scratch, for `paribus doctor`. Nothing is stored or written."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from ....config.calendars import CalendarSource
from ....config.home import Home
from ....config.settings import Settings
from .jobs import local_path
from .model import Unreadable, to_seconds
from .reading import Comparison, Viewpoint, problems_in, stamps_of
lazy from .dav import connect
lazy from .feed import download


def check_calendars(
    settings: Settings, home: Home, now: datetime
) -> Iterator[tuple[str, bool, str]]:
    """For each calendar: its name, whether all is well, and what was found or what to do."""
    if not settings.calendars:
        yield "calendars", True, "none yet; add one with: paribus calendar add NAME SOURCE"
    viewpoint = Viewpoint.of(settings, now)
    for name, source in settings.calendars.items():
        try:
            if source.kind == "caldav":
                ok, text = _check_caldav(source)
            elif source.kind == "feed":
                ok, text = _check_feed(source, home, viewpoint, now)
            else:
                ok, text = _check_files(local_path(home, source), viewpoint, now)
        except Unreadable as error:
            ok, text = False, str(error)
        yield f'calendar "{name}"', ok, text


def _check_caldav(source: CalendarSource) -> tuple[bool, str]:
    with connect(source) as calendar:
        found = f"signed in, {calendar.count():,} found"
        if not source.write:
            return True, found
        if calendar.is_writable():
            return True, f"{found}; bookings are copied here"
        return False, f"{found}, but it is read-only; choose another or set write = false"


def _check_feed(
    source: CalendarSource, home: Home, viewpoint: Viewpoint, now: datetime
) -> tuple[bool, str]:
    with TemporaryDirectory(dir=home.path) as folder:
        path = Path(folder, "feed.ics")
        download(source.source.get_secret_value(), path)
        return _check_files(path, viewpoint, now)


def _check_files(path: Path, viewpoint: Viewpoint, now: datetime) -> tuple[bool, str]:
    reading = Comparison(path, viewpoint).read(stamps_of(path), {})
    documents = list(filter(None, reading.documents.values()))
    found = f"{sum(document.events for document in documents):,} found"
    problems = problems_in(document.problems for document in documents)
    if not problems:
        return True, found
    advice = f"{len(problems):,} not fully read, such as {problems[0]}; correct it where it is kept"
    return not any(p.matters_at(to_seconds(now)) for p in problems), f"{found}; {advice}"
