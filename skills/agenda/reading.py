"""Turning what a request says about time, in words or dates, into spans."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta

from ...config.refusal import Refusal
from ...daemon.messages.agenda import Span
from ...learners.scheduling.intervals import Interval, days_of, local_days
from .state import Agenda
lazy from ...learners.scheduling.phrases import (
    Ambiguous,
    Phrase,
    Unreadable,
    read_days,
    read_phrase,
)

# In a booking, a range of times is the meeting. In a search, only a short one is.
LONGEST_RANGE, SHORT_RANGE = 12 * 60, 90


@contextmanager
def refusing_unreadable() -> Iterator[None]:
    try:
        yield
    except (Ambiguous, Unreadable) as error:
        raise Refusal(str(error)) from error


def read_request(
    agenda: Agenda,
    text: str,
    now: datetime,
    minutes: int | None = None,
    horizon_days: int = 14,
    near: Span | None = None,
) -> Phrase:
    """A refusal's `__cause__` is `Ambiguous` if the user could choose between readings."""
    if not text:
        return Phrase()
    settings = agenda.settings
    with refusing_unreadable():
        return read_phrase(
            text,
            now,
            agenda.zone,
            settings.hours,
            settings.twelve_hour,
            usual_minutes=minutes or settings.meeting_minutes,
            horizon_days=horizon_days,
            near=Interval(near.start, near.end) if near else None,
        )


def meeting_minutes(agenda: Agenda, text: str, phrase: Phrase, longest_range: int) -> int:
    """The length that was said; or that of a range such as "3-4pm"; or the usual one."""
    if phrase.minutes:
        return phrase.minutes
    is_range = re.search(r"(?i)(\d|[ap]m|noon)\s*(-|–|to|until|till)\s*(\d|noon)", text)
    if is_range and phrase.explicit_hours and len(phrase.spans) == 1 and not phrase.starts:
        (span,) = phrase.spans
        if span.minutes <= longest_range and span.minutes.is_integer():
            return int(span.minutes)
    return agenda.settings.meeting_minutes


def read_dates(agenda: Agenda, text: str, now: datetime) -> Interval:
    """Whole days, past ones too."""
    with refusing_unreadable():
        return read_days(text, now, agenda.zone)


def between_dates(
    agenda: Agenda, first: date | None, until: date | None, now: datetime, usual_days: int
) -> Interval:
    first = first or now.astimezone(agenda.zone).date()
    until = until or first + timedelta(days=usual_days)
    if until <= first:
        raise Refusal(f"The end date ({until}) is not included, so it must come after {first}.")
    return local_days(first, until, agenda.zone)


def refuse_longer(span: Interval, days: int) -> None:
    if span.end - span.start > timedelta(days=days, hours=2):
        raise Refusal(f"That period is longer than the limit of {days:,} days.")


def name_days(agenda: Agenda, span: Interval) -> str:
    days = list(days_of(span, agenda.zone))
    return agenda.words.days(days[0], days[-1])
