"""Invitations in words."""

from ....daemon.messages.mail import Entry
from ....learners.scheduling.intervals import Interval
from ..state import Agenda
from .timetable import recurs

_LONGEST_TITLE = 120


def quoted(title: str) -> str:
    return f'"{title[:_LONGEST_TITLE] or "untitled"}"'


def name_of(agenda: Agenda, entry: Entry, moved: bool = False) -> str:
    """As in: "Review", Tue 2 March 10:00–11:00."""
    start, end = entry.start or entry.occurrence, entry.end or entry.occurrence
    if not (start and end):
        return quoted(entry.title)
    when = agenda.words.span(Interval(start, end)) if start < end else agenda.words.moment(start)
    link = " to " if moved else ", "
    return f"{quoted(entry.title)}{link}{'a series from ' * recurs(entry)}{when}"
