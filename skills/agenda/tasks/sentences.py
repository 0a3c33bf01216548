"""Tasks and deadlines in words."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from ....learners.scheduling.intervals import minute_of_day
from ....learners.scheduling.wording import WEEKDAYS, Wording, counted, listed
from ..state import Agenda
from .records import TaskRecord, this_minute

_NAMED = 3


def some_of(names: Sequence[str], most: int = _NAMED) -> str:
    """As in "a, b, c and 4 more"."""
    return listed(names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most} more"])


def deadline(agenda: Agenda, due: datetime, now: datetime) -> str:
    """As in "Friday", "Friday 15:00" or "Fri 19 March". Midnight belongs to the day before."""
    day = (due - timedelta(seconds=1)).astimezone(agenda.zone).date()
    today = now.astimezone(agenda.zone).date()
    name = WEEKDAYS[day.weekday()] if 0 < (day - today).days < 7 else agenda.words.day(day)
    name += f" {day.year}" if abs(day - today).days > 300 else ""
    return f"{name} {agenda.words.clock(due)}" if minute_of_day(due, agenda.zone) else name


def share_of(minutes: int, needed: int) -> str:
    """As in "8 of the 10 hours"."""
    if needed >= 120 and (minutes % 15 or needed % 15):
        return (
            f"{Wording.length(minutes) if minutes > 0 else 'none'} of the {Wording.length(needed)}"
        )
    unit, size = ("minute", 1) if needed < 120 else ("hour", 60)
    part = counted(minutes / size, unit).partition(" ")[0] if minutes > 0 else "none"
    return f"{part} of the {counted(needed / size, unit)}"


def need_of(agenda: Agenda, records: Sequence[TaskRecord], now: datetime) -> str:
    """As in '"grant report" needs by Friday'."""
    names = some_of([f'"{record.title}"' for record in records])
    due = max((record.due for record in records if record.due), default=None)
    by = f" by {deadline(agenda, due, now)}" if due else ""
    shortest = max(record.shortest or 0 for record in records)
    blocks = f", in blocks of at least {agenda.words.length(shortest)}" if shortest else ""
    return f"{names} {'need' if records[1:] else 'needs'}{by}{'' if records[1:] else blocks}"


def squeeze_sentence(
    agenda: Agenda, records: Sequence[TaskRecord], missing: int, now: datetime
) -> str:
    """What follows the name of a time that would take `missing` minutes from these tasks."""
    minute = this_minute(now)
    needed = sum(record.left(minute) for record in records)
    placed = needed - sum(record.unplaced(minute) for record in records)
    return f"leaves {share_of(placed - missing, needed)} that {need_of(agenda, records, now)}."


def shortage_sentence(agenda: Agenda, record: TaskRecord, proved: bool, now: datetime) -> str:
    minute = this_minute(now)
    needed = record.left(minute)
    share = share_of(needed - record.unplaced(minute), needed)
    need = need_of(agenda, [record], now)
    if proved:
        return f"At risk: there is room for {share} that {need}."
    return f"At risk: I placed {share} that {need}. My time ran out, so more may fit."
