"""Reading the lengths, deadlines and starts that are given for tasks."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

from ....config.refusal import Refusal
from ....daemon.messages.base import FIRST_YEAR, LAST_YEAR
from ....daemon.messages.tasks import MAX_HOURS
from ....learners.scheduling.intervals import Interval, at_minute
from ....learners.scheduling.tasks.model import DAY, minute_before
from ....learners.scheduling.wording import WEEKDAYS
from ..reading import read_dates, read_request, refusing_unreadable
from ..state import Agenda
lazy from ....learners.scheduling.phrases import read_deadline, read_length


def read_minutes(text: str) -> int:
    with refusing_unreadable():
        minutes = read_length(text)
    if not 0 < minutes <= 60 * MAX_HOURS:
        raise Refusal(f"Give a length between a minute and {MAX_HOURS:,} hours.")
    return minutes


def resized(minutes: int, text: str) -> int:
    """What "3 hours", "2 hours less" or "twice as long" makes of `minutes`."""
    if times := re.fullmatch(r"(?i)(twice|half) as (?:long|much)", text):
        return 2 * minutes if times[1].lower() == "twice" else minutes // 2
    how = re.search(r"(?i)\b(?:(less|fewer)|more|longer|another|an extra|extra)\b", text)
    amount = read_minutes(re.sub(r"(?i)^only ", "", text.replace(how[0], "") if how else text))
    return max(0, minutes + (-amount if how[1] else amount)) if how else amount


def refuse_todays_weekday(agenda: Agenda, due: str, now: datetime) -> None:
    """Who puts a deadline off "to Monday" on a Monday hardly means tonight."""
    today = WEEKDAYS[now.astimezone(agenda.zone).weekday()].lower()
    if due.lower().removeprefix("on ").removeprefix("by ") in (today, today[:3]):
        raise Refusal(f'Say "today" or "next {today}".')


def read_due(agenda: Agenda, text: str, now: datetime) -> datetime | None:
    if text.lower() == "none":
        return None
    if instant := _read_iso(agenda, text, DAY):
        return instant
    with refusing_unreadable():
        return read_deadline(text, now, agenda.zone, agenda.settings.hours)


def read_earliest(agenda: Agenda, text: str, now: datetime) -> datetime | None:
    if text.lower() == "none":
        return None
    if instant := _read_iso(agenda, text, 0):
        return instant
    phrase = read_request(agenda, text, now)
    if not phrase.spans or phrase.title:
        raise Refusal(f'"{text}" is not a start; try "wednesday" or "2027-03-03".')
    return phrase.spans[0].start


def read_since(agenda: Agenda, text: str, now: datetime) -> int:
    days = (
        Interval(start, start)
        if (start := _read_iso(agenda, text, 0))
        else read_dates(agenda, text, now)
    )
    first = minute_before(days.start)
    return first - 7 * DAY if days.start > now and not start else first  # "monday" is the last one


def _read_iso(agenda: Agenda, text: str, minute: int) -> datetime | None:
    """An ISO 8601 instant (local if it names no offset), or that minute of an ISO date."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if not FIRST_YEAR < moment.year < LAST_YEAR:
        raise Refusal(f"The year must lie between {FIRST_YEAR} and {LAST_YEAR}.")
    with suppress(ValueError):
        return at_minute(date.fromisoformat(text), minute, agenda.zone)
    return moment.replace(tzinfo=moment.tzinfo or agenda.zone, microsecond=0).astimezone(UTC)
