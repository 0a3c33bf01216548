"""Taking in an organiser's REQUEST, CANCEL or DECLINECOUNTER."""

from collections.abc import Generator
from datetime import datetime
from typing import NamedTuple

from ....config.refusal import Refusal
from ....daemon.connectors.calendars.model import to_seconds
from ....daemon.messages.mail import Entry, Itip, Mail
from ....daemon.outputs import Output
from ....learners.scheduling.intervals import Interval
from ..log import record
from ..numbering import next_number
from ..state import Agenda
from .carrying import carry_answers, held_elsewhere
from .copies import dates_elsewhere, versions_elsewhere
from .filing import save
from .naming import name_of
from .ordering import fingerprint, merged
from .records import Part, Step, Thread, threads
from .senders import first_speakers, person_behind, speaks_for
from .timetable import coming_dates, recurs, refuse_excess
from .undoing import UNDO_TIME, remember


class Taken(NamedTuple):
    """What came of one mail."""

    text: str = ""
    items: tuple[str, ...] = ()  # Those that are new, or ask again.
    news: bool = True  # Whether `text` is worth a notice.


Taking = Generator[Output, None, Taken]
NOTHING_NEW = Taken("Nothing new: that mail is repeated or outdated.", news=False)


def take_change(agenda: Agenda, mail: Mail, itip: Itip, now: datetime) -> Taking:
    """Raises `Refusal`, before anything is changed, if the mail cannot be used."""
    stored = threads(agenda).get(itip.uid)
    thread, known = _thread_for(agenda, mail, itip, stored)
    if {thread.organizer, mail.author} <= agenda.settings.addresses:
        return Taken("You organise that event yourself; nothing to do.", news=False)
    vouched = speaks_for(mail, itip, thread.speakers)
    arrivals = _arrivals(agenda, thread, mail, itip, vouched, now)
    if itip.method == "DECLINECOUNTER":
        return (yield from _counter_declined(agenda, thread, arrivals, now))
    # Judged as if it were genuine, so that a forgery is reported and a mere repeat is not.
    if merged(thread, (p.model_copy(update={"vouched": True}) for p in arrivals)) == thread.parts:
        return NOTHING_NEW
    if not vouched and (itip.method == "CANCEL" or (known and _changes(agenda, thread, arrivals))):
        text = _not_applied(agenda, thread, mail, itip)
        record(agenda, "Paribus", text, now)
        return Taken(text)
    zones = {tuple(text.split("\n")[:2]): text for text in (*thread.zones, *itip.zones)}
    changed = thread.model_copy(
        update={
            "parts": merged(thread, arrivals),
            "zones": tuple(zones.values()),
            "zone": itip.zone or thread.zone,
            "revision": agenda.new_id(),
        }
    )
    fresh = [part for part in changed.parts if part not in thread.parts]
    dates = coming_dates(agenda, changed, now)
    refuse_excess([date.span for date in dates])
    if not fresh:
        return NOTHING_NEW
    if not dates and not stored and not any(part.entry.cancelled for part in fresh):
        return Taken(f"{name_of(agenda, fresh[0].entry)} is over, or years away.", news=False)
    changed = carry_answers(agenda, thread, changed, now)
    asked = {part.item for part in thread.parts}
    new_items = tuple(
        dict.fromkeys(p.item for p in changed.parts if p.item and p.item not in asked)
    )
    text = _announce(agenda, thread, changed, fresh, now)
    yield from save(agenda, itip.uid, changed, now)
    if text:
        number = new_items[0] if new_items else next_number(agenda.store, "inbox")
        step = Step(
            text=f"{person_behind(thread)} {text}",
            expires=now + UNDO_TIME,
            uid=itip.uid,
            thread=thread,
            revision=changed.revision,
            versions=tuple(fingerprint(part.entry) for part in fresh),
        )
        remember(agenda, number, step, now)
        record(agenda, person_behind(thread), f"{text} [{number}]", now)
        text = f"{person_behind(thread)} {text} To undo: paribus inbox undo {number}"
    if text or new_items:
        return Taken(text, new_items)
    return Taken(f"Noted: {name_of(agenda, fresh[0].entry)}; nothing to answer.", news=False)


def _thread_for(
    agenda: Agenda, mail: Mail, itip: Itip, stored: Thread | None
) -> tuple[Thread, bool]:
    """The thread that a mail would change, and whether anything is known of its event yet."""
    versions = versions_elsewhere(agenda, itip.uid)
    if stored and _still_stands(stored, mail, itip):
        return stored, bool(stored.parts or versions)
    if versions and not (versions[0].organizer or versions[0].origin) and itip.organizer:
        # Outlook's feeds name no organiser, and nor do her own events: it can only be answered.
        return Thread(uid=itip.uid, organizer=itip.organizer, speakers=()), True
    organizer = (versions[0].organizer or agenda.settings.me) if versions else itip.organizer
    organizer = organizer or mail.author
    if organizer is None:
        raise Refusal("it names no organiser")
    speakers = first_speakers(mail, itip, organizer)
    if versions and not speaks_for(mail, itip, (organizer,)):
        # Who writes for a shared calendar shows only in its guest list.
        owners = versions[0].attendees if organizer.endswith(".calendar.google.com") else ()
        speakers = (organizer, *owners)
    return Thread(uid=itip.uid, organizer=organizer, speakers=speakers), bool(versions)


def _still_stands(stored: Thread, mail: Mail, itip: Itip) -> bool:
    """A cancellation that came first must not let a stranger, or a false delegate, claim a UID."""
    if any(not part.entry.cancelled for part in stored.parts):
        return True
    if mail.author == stored.organizer and stored.speakers:
        return set(stored.speakers) <= set(first_speakers(mail, itip, stored.organizer))
    return itip.organizer in (None, *stored.speakers)


def _not_applied(agenda: Agenda, thread: Thread, mail: Mail, itip: Itip) -> str:
    why = f"which {thread.organizer} organises"
    if mail.authentication == "failed":
        why = "and your mail server found that sender forged"
    elif not thread.speakers:
        why = "for which your calendar names no organiser; change it there"
    text = (
        f"Not applied: {mail.author or 'an unknown sender'} sent a "
        f"{'cancellation of' if itip.method == 'CANCEL' else 'change to'} "
        f"{name_of(agenda, itip.entries[0])}, {why}."
    )
    if (whole := thread.whole) and whole.blocks and whole.item and not recurs(whole.entry):
        text += f" To free the time that you accepted: paribus inbox decline {whole.item}"
    return text


def _arrivals(
    agenda: Agenda, thread: Thread, mail: Mail, itip: Itip, vouched: bool, now: datetime
) -> list[Part]:
    basis = max((entry.sequence for entry in itip.entries if not entry.occurrence), default=0)
    held = versions_elsewhere(agenda, itip.uid)
    parts = []
    for entry in itip.entries:
        replaces = to_seconds(entry.occurrence) if entry.occurrence else None
        if any(v.replaces == replaces and v.sequence > entry.sequence for v in held):
            continue
        old = thread.at(entry.occurrence) or thread.whole
        cancelled = entry.cancelled or itip.method == "CANCEL"
        if cancelled and old and _uninvites_others(agenda, entry, old.entry):
            continue
        if not entry.start and not cancelled and itip.method == "REQUEST":
            raise Refusal("it names no time")
        update = {
            "cancelled": cancelled,
            "stamp": entry.stamp or mail.written or now,
            "title": entry.title or (old.entry.title if old else ""),
        }
        parts.append(Part(entry=entry.model_copy(update=update), basis=basis, vouched=vouched))
    return parts


def _uninvites_others(agenda: Agenda, cancel: Entry, invitation: Entry) -> bool:
    """A CANCEL without a STATUS removes the guests that it names (RFC 5546, 3.2.5)."""
    named, invited = ({g.address for g in entry.guests} for entry in (cancel, invitation))
    mine = agenda.settings.addresses
    return bool(not cancel.cancelled and named and invited & mine and not named & mine)


def _changes(agenda: Agenda, thread: Thread, arrivals: list[Part]) -> bool:
    """A forwarded invitation is no change if the user's calendar shows the very same times."""
    versions = versions_elsewhere(agenda, thread.uid)

    def shown(entry: Entry) -> bool:
        if entry.cancelled or not (entry.start and entry.end):
            return False
        return any(
            (found.start, found.end) == (entry.start, entry.end)
            and entry.occurrence in (None, found.moved_from or found.start)
            and not (entry.transparent and found.busy)
            and not (found.origin or found.organizer in agenda.settings.addresses)
            for found in dates_elsewhere(agenda, thread.uid, Interval(entry.start, entry.end))
        ) and any(version.sequence >= entry.sequence for version in versions)

    return bool(thread.parts) or not all(shown(part.entry) for part in arrivals)


def _announce(
    agenda: Agenda, before: Thread, after: Thread, fresh: list[Part], now: datetime
) -> str:
    """What the sender did to an event that the user knew of, if they did anything."""
    told = []
    for entry in (part.entry for part in fresh):
        old, new = before.at(entry.occurrence) or before.whole, after.at(entry.occurrence)
        known = not old.entry.cancelled if old else held_elsewhere(agenda, after.uid, entry, now)
        if known and new and new.vouched and (deed := _deed(agenda, old, new)):
            told.append(deed)
    return " ".join(told[:3]) + (" (And more.)" if told[3:] else "")


def _deed(agenda: Agenda, old: Part | None, new: Part) -> str:
    entry = new.entry
    if entry.cancelled:
        what = old.entry if old and not entry.occurrence else entry
        return f"cancelled {name_of(agenda, what)}{' and all later dates' * entry.onward}."
    if old is None:
        moved, edited = new.displaces, False
    else:
        was = old.entry
        start = was.start if was.occurrence == entry.occurrence else entry.occurrence
        moved = start != entry.start
        edited = (was.title, was.location, new.item) != (entry.title, entry.location, old.item)
        edited |= was.occurrence == entry.occurrence and was.timing != entry.timing
    if not (moved or edited):
        return ""
    place = f", at {entry.location}" if entry.location else ""
    fate = " That time is blocked until you answer." if new.pending and new.kept else ""
    return f"{'moved' if moved else 'updated'} {name_of(agenda, entry, moved)}{place}.{fate}"


def _counter_declined(
    agenda: Agenda, thread: Thread, arrivals: list[Part], now: datetime
) -> Taking:
    dates = {part.entry.occurrence for part in arrivals if part.vouched}
    refused = [p for p in thread.parts if p.answer == "propose" and p.entry.occurrence in dates]
    if not refused:
        return Taken("Nothing new: no proposal of yours is open there.", news=False)
    again = {"answer": None, "proposal": None}
    parts = tuple(p.model_copy(update=again) if p in refused else p for p in thread.parts)
    changed = thread.model_copy(update={"parts": parts, "revision": agenda.new_id()})
    yield from save(agenda, thread.uid, changed, now)
    text = f"turned down your proposal for {name_of(agenda, refused[0].entry)}."
    record(agenda, thread.organizer, text, now)
    return Taken(f"{thread.organizer} {text}", tuple(part.item for part in refused))
