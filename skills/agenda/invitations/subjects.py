"""What each inbox item is about now, and whether it still awaits an answer."""

import re
from datetime import datetime
from typing import NamedTuple

from ....config.refusal import Refusal
from ....daemon.messages.calendars import Occurrence
from ....daemon.messages.invitations import InboxChanged
from ....daemon.messages.mail import Entry
from ....learners.scheduling.intervals import Interval
from ....learners.scheduling.wording import counted, listed
from ..state import Agenda
from .copies import dates_elsewhere
from .naming import name_of, quoted
from .records import Item, Part, Thread, items, threads
from .senders import is_relay, person_behind
from .timetable import HORIZON, Dated, coming_dates, recurs

_SEVERAL = re.compile(r"(them )?(all|both|everything)( of them)?|\d+((,|,? and)? +\d+|,\d+)+")


class Invitation(NamedTuple):
    thread: Thread
    part: Part
    dates: list[Dated]  # Those not yet over. There is at least one.
    rivals: tuple[tuple[str, list[Interval]], ...] = ()  # Other items that wait, with their times.

    @property
    def span(self) -> Interval:
        return self.dates[0].span

    @property
    def is_series(self) -> bool:
        return recurs(self.part.entry) or len(self.dates) > 1

    def people(self, agenda: Agenda) -> tuple[str, ...]:
        everyone = (person_behind(self.thread), *(g.address for g in self.part.entry.guests))
        return tuple(a for a in dict.fromkeys(everyone) if a not in agenda.settings.addresses)


class Counter(NamedTuple):
    event: Occurrence  # As the calendar has it.
    entry: Entry
    span: Interval


class Question(NamedTuple):
    text: str


Subject = Invitation | Counter | Question


def subject_of(agenda: Agenda, item: Item, now: datetime) -> Subject | None:
    """None once it is over, cancelled or replaced."""
    if item.method == "QUESTION":
        return Question(item.mail.question) if now < item.expires else None
    if entry := item.proposed:
        event = own_event(agenda, item.uid or "", entry.occurrence)
        if not (event and entry.start and entry.end and now < entry.start):
            return None
        return Counter(event, entry, Interval(entry.start, entry.end))
    thread = threads(agenda).get(item.uid or "")
    if not thread or not (part := thread.asked_by(item.id)):
        return None
    dates = [date for date in coming_dates(agenda, thread, now) if date.part.item == item.id]
    return Invitation(thread, part, dates) if dates else None


def own_event(agenda: Agenda, uid: str, occurrence: datetime | None) -> Occurrence | None:
    found = (
        event
        for event in agenda.calendar.find(uid)
        if event.organised_by_me and occurrence in (None, event.moved_from or event.start)
    )
    return next(found, None)


def waiting(agenda: Agenda, now: datetime) -> list[tuple[Item, Subject]]:
    open_items = (i for i in items(agenda).values() if not i.answer and not i.dismissed)
    pairs = ((item, subject_of(agenda, item, now)) for item in open_items)
    return [
        (item, subject) for item, subject in pairs if subject and is_open(agenda, item, subject)
    ]


def is_open(agenda: Agenda, item: Item, subject: Subject) -> bool:
    if isinstance(subject, Counter):
        event = subject.event
        return revision_of(agenda, event) <= subject.entry.sequence and subject.span != event[2:4]
    if isinstance(subject, Question):
        return True
    # She may have answered in her own calendar program.
    return subject.part.pending and not any(
        (found.start, found.end) == subject.span and (found.accepted or found.declined)
        for found in dates_elsewhere(agenda, subject.thread.uid, subject.span)
    )


def revision_of(agenda: Agenda, event: Occurrence) -> int:
    planned = (event.moved_from or event.start).timestamp()
    versions = (v for _, copy in agenda.calendar.copies(event.uid) for v in copy.versions)
    return max((v.sequence for v in versions if v.replaces in (None, planned)), default=0)


def inbox_changed(agenda: Agenda, now: datetime) -> InboxChanged:
    return InboxChanged(waiting=len(waiting(agenda, now)))


def find(agenda: Agenda, which: str, now: datetime) -> tuple[Item, Subject]:
    """By id, answered or not; or, among those that wait, by title or sender."""
    wanted = which.strip('#" ').casefold()
    if item := items(agenda).get(wanted):
        if subject := subject_of(agenda, item, now):
            return item, subject
        raise Refusal(f"Item {item.id} is over, cancelled, moved or replaced. See: paribus inbox")
    if _SEVERAL.fullmatch(wanted):
        raise Refusal("Answer one item at a time, by its number. See: paribus inbox")
    # Whole words only: an answer is sent on the strength of this match.
    words = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)" if wanted else "")
    found = [
        (item, subject)
        for item, subject in waiting(agenda, now)
        if not wanted.isdecimal()
        and words.search(f"{title_of(item, subject)} {item.mail.author}".casefold())
    ]
    if not found:
        raise Refusal(f"No item {quoted(which)} is waiting." if wanted else "Your inbox is empty.")
    if len(found) > 1:
        options = (f"{item.id} ({quoted(title_of(item, subject))})" for item, subject in found[:5])
        raise Refusal(f"Which one: {listed(options, 'or')}? Name its number.")
    return found[0]


def title_of(item: Item, subject: Subject) -> str:
    if isinstance(subject, Invitation):
        return subject.part.entry.title or item.mail.subject
    return subject.event.title if isinstance(subject, Counter) else item.mail.subject


def describe(agenda: Agenda, item: Item, subject: Subject) -> str:
    words, author = agenda.words, item.mail.author or "an unknown sender"
    if isinstance(subject, Question):
        return f"{author} asks: {subject.text}"
    if isinstance(subject, Counter):
        return (
            f"{item.guest} proposes {words.span(subject.span)} for {quoted(subject.event.title)}"
            f" (now {words.moment(subject.event.start)})"
        )
    entry = subject.part.entry
    shown = {"start": subject.span.start, "end": subject.span.end, "timing": ()}
    what = name_of(agenda, entry.model_copy(update={**shown, "title": title_of(item, subject)}))
    if more := len(subject.dates) - 1:
        last = subject.dates[-1].span.start
        far = last - subject.span.start > 0.9 * HORIZON
        what += f" and {counted(more, 'more date')} " + (
            "in a year" if far else f"to {words.day(last)}"
        )
    elif entry.occurrence:
        what += " (one date of a series)"
    what += f", from {person_behind(subject.thread)}"
    if item.mail.authentication == "failed":
        return f"{what} (your mail server says that the sender may be forged)"
    direct = author == person_behind(subject.thread) or (subject.part.vouched and is_relay(author))
    return what if direct else f"{what} (sent by {author})"
