"""Writing small calendars, and reading back their busy time."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from paribus.config.calendars import CalendarSource
from paribus.config.settings import Settings
from paribus.daemon.connectors.calendars.series import read_series
from paribus.daemon.store import Store
from paribus.learners.scheduling.intervals import Interval, intersect, local_days
from paribus.skills.agenda.calendar_index import CalendarIndex

PARIS = ZoneInfo("Europe/Paris")
NOW = datetime(2027, 3, 1, 8, tzinfo=UTC)


def event(*lines, uid="a"):
    return "\n".join(
        ["BEGIN:VEVENT", f"UID:{uid}", "DTSTAMP:20270101T000000Z", *lines, "END:VEVENT"]
    )


def meeting(day, *lines, uid=None):
    """From 09:00 to 10:00 UTC on a day of March 2027."""
    start = f"DTSTART:202703{day:02}T090000Z"
    return event(start, "DURATION:PT1H", *lines, uid=uid or f"day-{day}")


def calendar(*components):
    text = "\n".join(
        ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:test", *components, "END:VCALENDAR\n"]
    )
    return text.replace("\n", "\r\n").encode()


def settings_with(**sources):
    calendars = {name: CalendarSource(source=str(path)) for name, path in sources.items()}
    return Settings(me="me@example.org", timezone="Europe/Paris", calendars=calendars)


def index_of(now=NOW, **calendars):
    index = CalendarIndex(Store(), settings_with())
    for name, ical in calendars.items():
        for series in read_series(ical, PARIS, ["me@example.org", "Alias@example.org"], now)[0]:
            index.put(name, series)
    return index


def busy_spans(index, first="2027-03-01", until="2027-05-01"):
    window = local_days(date.fromisoformat(first), date.fromisoformat(until), PARIS)
    return intersect([Interval(o.start, o.end) for o in index.between(window) if o.busy], [window])


def busy(index, *window):
    """In UTC, as "03-02 09:00-10:00"."""
    return [f"{start:%m-%d %H:%M}-{end:%H:%M}" for start, end in busy_spans(index, *window)]


def busy_days(index):
    return [span.start.day for span in busy_spans(index, "2027-03-01", "2027-04-01")]
