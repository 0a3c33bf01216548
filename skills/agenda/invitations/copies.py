"""What the user's own calendars hold of an event that mail speaks of."""

from hashlib import sha256

from ....daemon.connectors.calendars.model import (
    Occurrence,
    Series,
    Version,
)
from ....daemon.connectors.calendars.series import occurrences
from ....learners.scheduling.intervals import Interval
from ..state import Agenda
from .records import Thread

CALENDAR = "invitations"


def _elsewhere(agenda: Agenda, uid: str) -> list[tuple[str, Series]]:
    """Other than what Paribus wrote there."""
    return [
        (calendar, series)
        for calendar, series in agenda.calendar.copies(uid)
        if calendar != CALENDAR and not any(v.origin == "invitation" for v in series.versions)
    ]


def versions_elsewhere(agenda: Agenda, uid: str) -> list[Version]:
    return [version for _, copy in _elsewhere(agenda, uid) for version in copy.versions]


def sighted(agenda: Agenda, thread: Thread) -> Thread:
    """With a note of what the user's own calendars now say of its event."""
    copies = sorted(_elsewhere(agenda, thread.uid), key=lambda copy: copy[0])
    facts = [
        (series.times, [(v.replaces, v.sequence, v.busy) for v in series.versions])
        for _, series in copies
    ]
    digest = sha256(repr(facts).encode()).hexdigest()[:16] if copies else ""
    return thread.model_copy(update={"calendars": tuple(dict(copies)), "digest": digest})


def dates_elsewhere(agenda: Agenda, uid: str, span: Interval) -> list[Occurrence]:
    return [found for _, copy in _elsewhere(agenda, uid) for found in occurrences(copy, *span)]
