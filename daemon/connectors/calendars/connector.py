"""Keeps the agenda's copy of each calendar up to date.

A check has up to two steps: fetch a feed or a CalDAV calendar to its private copy, then read what
changed in the files. In the daemon, slow steps are jobs, so no calendar waits for another.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from ...messages.base import Message
from ...messages.calendars import ApplyRead, FollowRead, StageRead, Sync
from ...outputs import Job, Outputs, Start, Wake
from ...service import Context
from .event_text import is_own_name
from .jobs import Failed, FetchCalDav, FetchFeed, FilesRead, ReadFiles, local_path
from .ledger import Ledger, Standing
from .model import Health, Unreadable, to_seconds
from .own_folder import OwnFolder
from .reading import TooLong, Viewpoint, fingerprint, stamps_of

_HEARTBEAT_SECONDS = 900
_LEAST_FRESH_SECONDS = 3600
_RETRY_SECONDS = 900
_WAITER = "sync/"


class Conclude(Message):
    """Every calendar that a `Sync` waits for has been checked."""

    names: tuple[str, ...]


def job_key(calendar: str) -> str:
    return f"job/{calendar}"


class Connector:
    def __init__(self, context: Context) -> None:
        self.settings, self.home, self.new_id = context.settings, context.home, context.new_id
        self.sources = context.settings.calendars
        self.ledger = Ledger(context.store.db)
        self.own_folder = OwnFolder(context.store.db, self.ledger, self.home.path / "calendar")
        self.busy: set[str] = set()  # Calendars with a job under way.
        self.unreachable: set[str] = set()

    @property
    def lasting(self) -> bool:
        return bool(self.ledger.notes("lasting"))

    def wants_refresh(self, name: str, now: datetime) -> bool:
        """Whether it is stale or failing, and has not just been tried."""
        health, seconds = self.ledger.standing(name).health, to_seconds(now)
        if health.read_at is None or abs(seconds - self.ledger.tried_at(name)) < _RETRY_SECONDS:
            return False
        return bool(health.error) or seconds - health.read_at > health.fresh_for

    def check(self, name: str, now: datetime, *, hurried: bool = False) -> Outputs:
        if name in self.busy:
            return
        source = self.sources[name]
        if source.kind == "local":
            yield from self.read(name, now)
            return
        self.ledger.note_tried(name, to_seconds(now))
        if source.kind == "feed":
            job: Job = FetchFeed(home=self.home.path, calendar=name, hurried=hurried)
        else:
            writes = self.ledger.pending(source, self.settings.me, now)
            job = FetchCalDav(home=self.home.path, calendar=name, hurried=hurried, writes=writes)
        yield from self.run(name, job)

    def run(self, name: str, job: Job) -> Outputs:
        """A single command has nothing else to do meanwhile, and would not wait for a job."""
        self.busy.add(name)
        yield Start(job_key(name), job) if self.lasting else job.run(lambda progress: None)

    def read(self, name: str, now: datetime) -> Outputs:
        path, standing = local_path(self.home, self.sources[name]), self.ledger.standing(name)
        viewpoint = Viewpoint.of(self.settings, now)
        try:
            stamps = stamps_of(path)
        except Unreadable as error:
            yield Failed(calendar=name, error=str(error))
            return
        seen = fingerprint(stamps, viewpoint)
        if seen == standing.fingerprint:
            yield from self.checked(name, standing, now)
            return
        if seen == standing.refused and standing.health.error and not self._asked(name, "insist"):
            yield from self.release(name, now)
            return
        if repr(viewpoint) != standing.viewpoint:
            self.ledger.distrust(name)
            self.ledger.set_standing(name, standing._replace(viewpoint=repr(viewpoint)))
        stamps, known = self.ledger.outdated(name, stamps)
        job = ReadFiles(
            calendar=name,
            after=standing.revision,
            path=path,
            viewpoint=viewpoint,
            fingerprint=seen,
            stamps=stamps,
            known=known,
        )
        try:
            done = job.attempt(lambda progress: None, quick=self.lasting)
        except TooLong:
            yield from self.run(name, job)
        else:
            yield from self.take(done, now) if isinstance(done, FilesRead) else [done]

    def take(self, done: FilesRead, now: datetime) -> Outputs:
        name, reading = done.calendar, done.reading
        standing = self.ledger.standing(name)
        events = standing.health.events + reading.gained
        only_own = all(map(is_own_name, reading.documents))  # Paribus took its events back.
        believed = only_own or self._asked(name, "accept_empty")
        if standing.health.events and not events and not believed:
            advice = f'if that is right, run: paribus sync --accept-empty "{name}"'
            error = f"it is suddenly empty; {advice}"
            yield Failed(calendar=name, error=error, fingerprint=done.fingerprint)
            return
        self.ledger.record(name, reading)
        health = standing.health._replace(events=events, problems=self.ledger.problems(name))
        standing = standing._replace(fingerprint=done.fingerprint, health=health)
        yield from self.checked(name, standing, now, reading.pieces)

    def checked(
        self, name: str, standing: Standing, now: datetime, pieces: list[str] | None = None
    ) -> Outputs:
        """Tells the agenda of a good read; of one that found nothing new, only now and then."""
        source, health, seconds = self.sources[name], standing.health, to_seconds(now)
        quiet = pieces is None and not health.error and health.read_at and source.kind == "local"
        if not (quiet and abs(seconds - (health.read_at or 0)) < _HEARTBEAT_SECONDS):
            fresh_for = max(_LEAST_FRESH_SECONDS, int(3 * source.poll_seconds))
            health = health._replace(read_at=seconds, fresh_for=fresh_for, error=None)
            yield from self._tell(name, standing, health, pieces)
        yield from self.release(name, now)

    def failed(self, name: str, error: str, now: datetime, files: str = "") -> Outputs:
        standing = self.ledger.standing(name)
        if (error, files) != (standing.health.error, standing.refused):
            standing = standing._replace(refused=files)
            yield from self._tell(name, standing, standing.health._replace(error=error), None)
        yield from self.release(name, now)

    def _tell(
        self, name: str, standing: Standing, health: Health, pieces: list[str] | None
    ) -> Outputs:
        after = standing.revision
        revision = after if pieces is None else after + 1
        self.ledger.set_standing(name, standing._replace(revision=revision, health=health))
        *staged, last = pieces or [""]
        for number, piece in enumerate(staged):
            yield StageRead(calendar=name, number=number, changes=piece)
        yield ApplyRead(
            calendar=name,
            after=after,
            revision=revision,
            staged=len(staged),
            changes=last,
            health=health,
            unasked=self.lasting and name not in self.awaited(),
        )
        if pieces:
            yield FollowRead(calendar=name)

    def wait_for(self, names: list[str], sync: Sync) -> str:
        """The key of the wake-up that comes once these calendars have been checked."""
        key = _WAITER + self.new_id()
        wishes = {
            "accept_empty": sync.accept_empty,
            "insist": sync.accept_empty or not sync.local_only,
        }
        self.ledger.note(key, {"names": names, "pending": names, **wishes})
        return key

    def awaited(self) -> Iterable[str]:
        return {name for waiter in self._waiters().values() for name in waiter["pending"]}

    def release(self, name: str, now: datetime) -> Outputs:
        for key, waiter in self._waiters().items():
            pending = [other for other in waiter["pending"] if other != name]
            self.ledger.note(key, waiter | {"pending": pending} if pending else None)
            if not pending:
                yield Wake(key, now, Conclude(names=waiter["names"]))

    def _asked(self, name: str, wish: str) -> bool:
        return any(
            waiter[wish] and name in waiter["pending"] for waiter in self._waiters().values()
        )

    def _waiters(self) -> dict[str, Any]:
        return self.ledger.notes(_WAITER)
