"""Stand-ins for the calendar and mail connectors. The peers connector is the real one."""

from collections.abc import Callable, Iterable
from datetime import datetime

from ...daemon.connectors.calendars.model import Change, Health, Series, to_seconds
from ...daemon.connectors.calendars.reading import change_adapter
from ...daemon.messages import calendars
from ...daemon.messages.mail import SendMail
from ...daemon.outputs import Outputs
from ...daemon.service import Service
from ...learners.scheduling.intervals import Interval

_CALENDAR = "work"


def calendar_service(write: Callable[[str, Interval | None], None]) -> Service:
    """`write` gets each meeting that Paribus puts in the calendar or, with None, takes out."""

    def put(state: None, event: calendars.WriteEvent, now: datetime) -> None:
        if event.origin != "task":
            write(event.uid, Interval(event.start, event.end))

    def erase(state: None, event: calendars.EraseEvent, now: datetime) -> None:
        write(event.uid, None)

    def sync(state: None, command: calendars.Sync, now: datetime) -> Outputs:
        yield calendars.CalendarReport(calendars=[], doubts=[], learned=0)

    return Service("calendars", lambda context: (), [put, erase, sync])


def first_read(events: Iterable[Series], now: datetime) -> calendars.ApplyRead:
    changes = (change_adapter().dump_json(Change("", one.uid, one)).decode() for one in events)
    return calendars.ApplyRead(
        calendar=_CALENDAR,
        after=0,
        revision=1,
        changes="".join(f"{change}\n" for change in changes),
        health=Health(read_at=to_seconds(now), fresh_for=2**31),
    )


LEARN_FROM_READ = calendars.FollowRead(calendar=_CALENDAR)


def mail_service(deliver: Callable[[SendMail], None]) -> Service:
    def send(state: None, mail: SendMail, now: datetime) -> None:
        deliver(mail)

    return Service("mail", lambda context: (), [send])


def switched_off(name: str) -> Service:
    """A service that refuses everything."""
    return Service(name, lambda context: (), [])
