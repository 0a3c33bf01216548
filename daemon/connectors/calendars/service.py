"""The calendar connector's handlers."""

import shutil
from datetime import datetime, timedelta

from ....config.calendars import source_named
from ....config.refusal import Refusal
from ...memory import bound_spare_memory, release_memory
from ...messages.base import Failure, Message, Reply
from ...messages.calendars import (
    ApplyRead,
    EraseEvent,
    FollowRead,
    ForgetCalendar,
    ListCalendars,
    PurgeCalendar,
    Purged,
    ReadAfresh,
    Sync,
    WriteEvent,
)
from ...messages.lifecycle import JobFailed, Started
from ...messages.notices import Noticed
from ...outputs import Answer, Cancel, Defer, Delegate, Outputs, Poll, Wake
from ...service import Service, handlers_in, handles
from .connector import Conclude, Connector, job_key
from .event_text import event_text, file_name
from .jobs import Failed, FetchCalDav, Fetched, FilesRead, Write, copies_folder, identity
from .model import Unreadable, to_seconds

# Placing tasks writes many blocks in a row; they go to the server together.
_PAUSE_BEFORE_PUSH = timedelta(seconds=1)


class Check(Message):
    calendar: str


class CheckOwn(Message):
    """Another program may have changed Paribus's own folder."""


class Push(Message):
    """Paribus's own events have changed."""


@handles
def start(connector: Connector, started: Started, now: datetime) -> Outputs:
    ledger, sources = connector.ledger, connector.sources
    ledger.note("lasting", started.lasting or None)
    bound_spare_memory()
    awaited = connector.awaited()
    for name in sorted({*ledger.names(), *awaited} - sources.keys()):
        ledger.forget(name)
        yield Cancel(job_key(name))
        yield ForgetCalendar(calendar=name)
        yield FollowRead(calendar=name)
        yield from connector.release(name, now)
    in_use = {identity(source) for source in sources.values()}
    for folder in copies_folder(connector.home).glob("*"):
        if folder.name not in in_use:
            shutil.rmtree(folder, ignore_errors=True)
    # As often as the user's own files and folders.
    local = [source.poll_seconds for source in sources.values() if source.kind == "local"]
    yield Poll("own", timedelta(seconds=min(local, default=60)), CheckOwn())
    yield from connector.own_folder.edits()
    for name, source in sources.items():
        yield Poll(f"poll/{name}", timedelta(seconds=source.poll_seconds), Check(calendar=name))
        age = abs(to_seconds(now) - (ledger.standing(name).health.read_at or 0))
        due = started.lasting and (age >= source.poll_seconds or source.write)
        if source.kind == "local" or name in awaited or due:
            yield Cancel(job_key(name))
            yield from connector.check(name, now)
        elif not started.lasting and connector.wants_refresh(name, now):
            yield from connector.check(name, now, hurried=True)


@handles
def poll_own(connector: Connector, check: CheckOwn, now: datetime) -> Outputs:
    yield from connector.own_folder.edits()


@handles
def poll(connector: Connector, check: Check, now: datetime) -> Outputs:
    if check.calendar in connector.sources:
        yield from connector.check(check.calendar, now)


@handles
def sync(connector: Connector, command: Sync, now: datetime) -> Outputs:
    yield from connector.own_folder.edits()
    sources = connector.sources
    if command.name is not None:
        sources = {command.name: source_named(sources, command.name)}
    names = [name for name in sources if sources[name].kind == "local" or not command.local_only]
    if not names:
        yield Conclude(names=())
        return
    yield Defer(connector.wait_for(names, command))
    for name in names:
        yield from connector.check(name, now)


@handles
def conclude(connector: Connector, message: Conclude, now: datetime) -> Outputs:
    # Messages to the agenda stay in order, so it answers this after it has applied the reads.
    yield Delegate(ListCalendars(names=message.names))


@handles
def take_read(connector: Connector, done: FilesRead, now: datetime) -> Outputs:
    name = done.calendar
    connector.busy.discard(name)
    if name in connector.sources:
        if done.after == connector.ledger.standing(name).revision:
            yield from connector.take(done, now)
        # The files may have changed while they were being read.
        if not connector.ledger.standing(name).health.error:
            yield from connector.read(name, now)


@handles
def take_fetch(connector: Connector, done: Fetched, now: datetime) -> Outputs:
    name, ledger = done.calendar, connector.ledger
    connector.busy.discard(name)
    yield from _note_writes(connector, done)
    if done.purged:
        yield Answer(f"purge/{name}", _purged(done))
    if name not in connector.sources:
        return
    source = connector.sources[name]
    if done.identity != identity(source):
        yield from connector.check(name, now)
    elif done.error:
        connector.unreachable.add(name)
        yield from connector.failed(name, done.error, now)
    elif not _refusal(done) and ledger.pending(source, connector.settings.me, now):
        yield from connector.check(name, now)
    else:
        yield from connector.read(name, now)


@handles
def take_failure(connector: Connector, failure: Failed | JobFailed, now: datetime) -> Outputs:
    if isinstance(failure, JobFailed):
        failure = Failed(calendar=failure.key.partition("/")[2], error=failure.error)
    name = failure.calendar
    connector.busy.discard(name)
    yield Answer(f"purge/{name}", Failure(error=failure.error))
    if name in connector.sources:
        yield from connector.failed(name, failure.error, now, failure.fingerprint)


@handles
def tidy(connector: Connector, reply: Reply, now: datetime, sent: ApplyRead | FollowRead) -> None:
    release_memory()


@handles
def read_afresh(connector: Connector, command: ReadAfresh, now: datetime) -> Outputs:
    name = command.calendar
    connector.ledger.forget(name)
    if name in connector.sources:
        yield from connector.check(name, now)


@handles
def write(connector: Connector, event: WriteEvent, now: datetime) -> Outputs:
    if event.end < event.start:
        raise Refusal("An event cannot end before it starts.")
    try:
        text = event_text(event, connector.settings.me, now, titled=True)
    except Unreadable as error:
        raise Refusal(f"ical: {error}") from None
    if not event.in_folder:
        yield from connector.own_folder.write(file_name(event.uid), text)
    connector.ledger.keep_event(event)
    yield from _push_soon(connector, now)


@handles
def erase(connector: Connector, command: EraseEvent, now: datetime) -> Outputs:
    yield from connector.own_folder.erase(file_name(command.uid))
    connector.ledger.drop_event(command.uid)
    yield from _push_soon(connector, now)


@handles
def push(connector: Connector, message: Push, now: datetime) -> Outputs:
    for name, source in connector.sources.items():
        # One command does not wait for the same time-out once for each block.
        if source.write and (connector.lasting or name not in connector.unreachable):
            yield from connector.check(name, now)


@handles
def purge(connector: Connector, command: PurgeCalendar, now: datetime) -> Outputs:
    name = command.name
    source = source_named(connector.sources, name)
    if source.kind != "caldav":
        raise Refusal(f'Paribus never writes to "{name}", which is not a CalDAV calendar.')
    if source.write:
        raise Refusal(f'Set write = false for "{name}" first, or it would be written again.')
    copies = connector.ledger.copies(source)
    job = FetchCalDav(
        home=connector.home.path,
        calendar=name,
        writes=[Write(file, None, etag) for file, (_, etag) in copies.items() if etag],
        purge=True,
        purge_edited=command.edited,
    )
    yield Defer(f"purge/{name}")
    yield from connector.run(name, job)


def _note_writes(connector: Connector, done: Fetched) -> Outputs:
    name, ledger = done.calendar, connector.ledger
    for written in done.written:
        if written.left_alone and written.etag and not done.purged:
            event = ledger.own_event(written.name)
            what = f'"{event.title}"' if event else "An event that I was to remove"
            yield Noticed(text=f'{what} was changed elsewhere in "{name}", so I left it as it is.')
        if not written.refusal:
            ledger.note_written(done.identity, written)
    standing, refusal = ledger.standing(name), _refusal(done)
    if name in connector.sources and not done.error and refusal != standing.health.unwritten:
        health = standing.health._replace(unwritten=refusal)
        ledger.set_standing(name, standing._replace(health=health))
        if refusal and not done.purged:
            yield Noticed(text=f'Some of my events are not in "{name}" yet: {refusal}.')


def _refusal(done: Fetched) -> str | None:
    return next((written.refusal for written in done.written if written.refusal), None)


def _push_soon(connector: Connector, now: datetime) -> Outputs:
    if any(source.write for source in connector.sources.values()):
        yield Wake("push", now + _PAUSE_BEFORE_PUSH * connector.lasting, Push())


def _purged(done: Fetched) -> Purged | Failure:
    left = sum(written.left_alone for written in done.written)
    removed = sum(not written.refusal for written in done.written) - left
    text = f'Removed {removed:,} of my events from "{done.calendar}".'
    if error := done.error or _refusal(done):
        return Failure(error=f"{text} I could not finish: {error}.")
    if left:
        text += f" I left {left:,} that may have been changed elsewhere; --edited removes those."
    return Purged(text=text, removed=removed, left=left)


SERVICE = Service("calendars", Connector, handlers_in(__name__))
