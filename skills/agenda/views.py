"""Looking at the diary."""

from datetime import date, datetime, timedelta

from ...daemon.messages.agenda import BusyTime, Diary, DiaryDay, Entry, GetBusy, GetDiary, Span
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from ...learners.scheduling.intervals import Interval, days_of, intersect, local_days
from .availability import busy_events, live_holds
from .reading import between_dates, read_dates, refuse_longer
from .state import Agenda

MAX_BUSY_DAYS = 200 * 366
MAX_DIARY_DAYS = 370
_NOTES = {"booking": " (booked)", "free": " (free)", "task": " (task)", "hold": " (held)"}


@handles
def busy(agenda: Agenda, query: GetBusy, now: datetime) -> Outputs:
    window = between_dates(agenda, query.from_day, query.to_day, now, 1)
    refuse_longer(window, MAX_BUSY_DAYS)
    events = busy_events(agenda, window)
    spans = intersect((Interval(event.start, event.end) for event in events), [window])
    doubts = agenda.calendar.doubts(now)
    lines = [agenda.words.span(span) for span in spans] or ["No busy time is known."]
    yield BusyTime(
        busy=[Span(start=start, end=end) for start, end in spans],
        doubts=doubts,
        text="\n".join(lines + doubts),
    )


@handles
def show_diary(agenda: Agenda, query: GetDiary, now: datetime) -> Outputs:
    if query.text:
        window = read_dates(agenda, query.text, now)
    else:
        window = between_dates(agenda, query.from_day, query.to_day, now, 7 if query.week else 1)
    refuse_longer(window, MAX_DIARY_DAYS)
    yield diary(agenda, window, now)


def diary(agenda: Agenda, window: Interval, now: datetime) -> Diary:
    days = [_day(agenda, day, now) for day in days_of(window, agenda.zone)]
    doubts = agenda.calendar.doubts(now)
    lines = []
    for day in days:
        lines.append(day.heading if day.entries else f"{day.heading}: nothing")
        lines += (f"  {entry.line}" for entry in day.entries)
    return Diary(
        days=days,
        timezone=agenda.settings.timezone,
        twelve_hour=agenda.settings.twelve_hour,
        doubts=doubts,
        text="\n".join(lines + doubts),
    )


def _day(agenda: Agenda, day: date, now: datetime) -> DiaryDay:
    whole = local_days(day, day + timedelta(days=1), agenda.zone)
    items = [
        (
            Interval(event.start, event.end),
            "free" if not event.busy else "booking" if event.origin == "booking" else "meeting",
            event.title,
            event.uid,
        )
        for event in agenda.calendar.between(whole)
        if not event.declined
    ]
    items += [(span, "task", title, "") for title, span in agenda.tasks.blocks(whole)]
    items += [(hold.span, "hold", hold.title, "") for hold in live_holds(agenda, whole, now)]
    entries = []
    for span, kind, title, uid in sorted(items):
        start, end = max(span.start, whole.start), min(span.end, whole.end)
        times = f"{agenda.words.clock(start)}–{agenda.words.clock(end)}"
        times = "all day".ljust(len(times)) if span.contains(whole) else times
        line = f"{times}  {title or 'untitled'}{_NOTES.get(kind, '')}"
        entries.append(Entry(start=start, end=end, kind=kind, title=title, uid=uid, line=line))
    return DiaryDay(day=day, heading=agenda.words.day(day), entries=entries)
