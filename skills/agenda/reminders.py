"""Saying that a meeting is about to start, and the morning briefing."""

from datetime import datetime, timedelta

from ...daemon.messages.agenda import Briefed, MeetingApproached
from ...daemon.messages.base import Message
from ...daemon.messages.calendars import CalendarChanged, Occurrence
from ...daemon.messages.lifecycle import Started
from ...daemon.messages.notices import Noticed
from ...daemon.outputs import Cancel, Outputs, Wake
from ...daemon.service import handles
from ...learners.scheduling.intervals import Interval, at_minute, local_days
from .availability import busy_events
from .state import Agenda
from .views import diary

_BRIEFING_STAYS_USEFUL = timedelta(hours=5)


class Remind(Message):
    pass


class Brief(Message):
    pass


@handles
def remind(agenda: Agenda, message: Remind | CalendarChanged | Started, now: datetime) -> Outputs:
    """Meetings that began while the computer slept are passed over."""
    lead = timedelta(minutes=agenda.settings.reminders.minutes)
    reminded = agenda.store.table("reminded", datetime)
    for key, start in reminded.items():
        if start < now - timedelta(days=1):
            reminded.delete(key)
    # Looking to the end of tomorrow keeps the wake-up the same all day, which saves a write.
    tomorrow = now.astimezone(agenda.zone).date() + timedelta(days=1)
    due, horizon = local_days(tomorrow, tomorrow + timedelta(days=1), agenda.zone)
    for event in busy_events(agenda, Interval(now, horizon)):
        key = f"{event.uid} {event.start.isoformat()}"
        if event.all_day or event.start < now or key in reminded:
            continue
        if event.start - lead > now:
            due = min(due, event.start - lead)
            break
        reminded.put(key, event.start)
        yield from _announce(agenda, event)
    yield Wake("remind", due, Remind())


def _announce(agenda: Agenda, event: Occurrence) -> Outputs:
    yield MeetingApproached(
        start=event.start, end=event.end, title=event.title, location=event.location
    )
    if agenda.settings.reminders.remind:
        place = f" ({event.location})" if event.location else ""
        text = f"{event.title or 'A meeting'} starts at {agenda.words.clock(event.start)}{place}."
        yield Noticed(text=text, keep=False)


@handles
def plan_briefing(agenda: Agenda, message: Started | Brief, now: datetime) -> Outputs:
    time = agenda.settings.reminders.briefing
    if time is None:
        yield Cancel("briefing")
        return
    today = now.astimezone(agenda.zone).date()
    due = at_minute(today, time.hour * 60 + time.minute, agenda.zone)
    briefed = agenda.store.table("briefed", str)
    tomorrow = today + timedelta(days=1)
    if due <= now:
        missed = now - due > _BRIEFING_STAYS_USEFUL or briefed.get("last") == str(today)
        if not missed and today.weekday() in agenda.settings.hours:
            briefed.put("last", str(today))
            text = diary(agenda, local_days(today, tomorrow, agenda.zone), now).text
            yield Briefed(text=text)
            yield Noticed(text=text, keep=False)
        due = at_minute(tomorrow, time.hour * 60 + time.minute, agenda.zone)
    yield Wake("briefing", due, Brief())
