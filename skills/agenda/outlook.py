"""What a display shows: the next meeting, whether the user is busy, and what awaits her."""

from datetime import datetime, timedelta

from ...daemon.messages.agenda import OutlookChanged
from ...daemon.messages.base import Message
from ...daemon.messages.calendars import CalendarChanged
from ...daemon.messages.invitations import InboxChanged
from ...daemon.messages.lifecycle import Started
from ...daemon.outputs import Outputs, Wake
from ...daemon.service import handles
from ...learners.scheduling.intervals import Interval
from .availability import busy_events
from .invitations.subjects import waiting
from .state import Agenda

_AHEAD = timedelta(days=14)
# A calendar can fall into doubt with no event to say so.
_LONGEST_WAIT = timedelta(minutes=15)


class LookOut(Message):
    pass


@handles
def look_out(
    agenda: Agenda, message: LookOut | Started | CalendarChanged | InboxChanged, now: datetime
) -> Outputs:
    if agenda.settings.home_assistant.host is None:
        return
    events = busy_events(agenda, Interval(now, now + _AHEAD))
    coming = next((event for event in events if event.start > now and not event.all_day), None)
    busy = any(event.start <= now for event in events)
    outlook = OutlookChanged(
        busy=None if not busy and agenda.calendar.doubts(now) else busy,
        next_start=coming.start if coming else None,
        next_title=coming.title if coming else "",
        invitations=len(waiting(agenda, now)),
    )
    shown = agenda.store.table("outlook", OutlookChanged)
    if outlook != shown.get("latest"):
        shown.put("latest", outlook)
        yield outlook
    edges = [edge for event in events for edge in (event.start, event.end) if edge > now]
    yield Wake("outlook", min([now + _LONGEST_WAIT, *edges]), LookOut())
