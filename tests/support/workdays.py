"""The week of the `computer` fixture: Monday 1 March 2027, in Paris."""

from datetime import date
from zoneinfo import ZoneInfo

from paribus.daemon.connectors.calendars.series import single_event
from paribus.daemon.messages.agenda import Book
from paribus.daemon.messages.tasks import ListTasks
from paribus.learners.scheduling.intervals import Interval, at_minute

MON, TUE, WED, THU, FRI = range(1, 6)


def at(day, hour):
    return at_minute(date(2027, 3, day), round(hour * 60), ZoneInfo("Europe/Paris"))


def between(day, first, last):
    return Interval(at(day, first), at(day, last))


def book(computer, day, first, last, title="Meeting", force=False):
    minutes = round(60 * (last - first))
    request = Book(start=at(day, first), minutes=minutes, title=title, force=force, chosen=False)
    return computer.ask(request)


def put_event(computer, span, title="Meeting", **details):
    """Behind the agenda's back: no task follows it until the next change."""
    series = single_event(f"{title} {span.start}", *span, title, **details)
    computer.state("agenda").calendar.put("paribus", series)


def blocks(computer, title=None):
    tasks = computer.ask(ListTasks()).tasks
    return sorted(
        Interval(block.start, block.end)
        for task in tasks
        for block in task.blocks
        if title in (None, task.title)
    )


def hours(spans):
    return sum(span.minutes for span in spans) / 60
