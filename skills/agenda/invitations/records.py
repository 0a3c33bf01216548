"""What is kept about invitations."""

from typing import Literal

from ....daemon.messages.agenda import Span
from ....daemon.messages.base import Instant, Record
from ....daemon.messages.invitations import Choice
from ....daemon.messages.mail import Entry, Mail
from ....daemon.store import Table
from ..state import Agenda, Hold


class Part(Record):
    """The newest word on a single event, a whole series, or one occurrence."""

    entry: Entry
    basis: int = 0  # The SEQUENCE of the series that it came with.
    vouched: bool = True  # It came from the organiser, and was not forwarded.
    own: bool = False  # The user's own exception to a series that she accepted.
    item: str = ""  # The inbox item that answers it.
    answer: Choice | None = None
    proposal: Hold | None = None
    kept: bool = False  # She was going before it moved, so it blocks time until she answers.
    displaces: bool = False  # It replaces a time that the calendar held.

    @property
    def blocks(self) -> bool:
        going = self.answer in ("accept", "tentative") or (self.answer is None and self.kept)
        return going and not self.entry.cancelled

    @property
    def pending(self) -> bool:
        return self.answer is None and not self.entry.cancelled

    @property
    def filed(self) -> bool:
        """Whether the calendar needs to hear of it."""
        return bool(self.answer or self.kept or self.displaces or self.entry.cancelled)


class Thread(Record):
    """All that mail has said about one UID."""

    uid: str
    organizer: str
    speakers: tuple[str, ...]  # The addresses whose changes count as the organiser's.
    parts: tuple[Part, ...] = ()
    zones: tuple[str, ...] = ()
    zone: str | None = None
    rejected: tuple[str, ...] = ()  # The versions that were undone or overtaken.
    revision: str = ""
    calendars: tuple[str, ...] = ()  # The user's calendars that held this UID when last looked at,
    digest: str = ""  # and a digest of the times that they gave it.
    expires: Instant | None = None

    @property
    def whole(self) -> Part | None:
        """The part about the event or series as a whole."""
        return self.at(None)

    def at(self, occurrence: Instant | None) -> Part | None:
        return next((part for part in self.parts if part.entry.occurrence == occurrence), None)

    def asked_by(self, item: str) -> Part | None:
        """The part that an inbox item is about. It may cover others, which have the same item."""
        parts = [part for part in self.parts if part.item == item and not part.entry.cancelled]
        return min(parts, key=lambda part: part.entry.occurrence is not None, default=None)


class Advice(Record):
    action: Literal["accept", "decline", "propose"]
    why: str
    times: tuple[Span, ...] = ()
    clashes: tuple[Span, ...] = ()
    unsure: str = ""  # Why no grant may act on it.
    draft: str = ""


class Item(Record):
    """Something in the inbox. A REQUEST's content and answer are in its thread."""

    id: str
    method: Literal["REQUEST", "COUNTER", "QUESTION"]
    mail: Mail
    expires: Instant
    uid: str | None = None
    guest: str | None = None  # Of a COUNTER: who made it,
    proposed: Entry | None = None  # and what they propose.
    advice: Advice | None = None  # As last shown.
    answer: Choice | None = None
    dismissed: bool = False
    by: str = "you"
    reply: Literal["none", "waiting", "drafted", "sent"] = "none"
    drafts: tuple[str, ...] = ()


class Step(Record):
    """How things stood before one answer, or one change by mail."""

    text: str
    expires: Instant
    item: Item | None = None  # For an answer.
    uid: str | None = None
    thread: Thread | None = None
    revision: str = ""  # Of the thread just after.
    versions: tuple[str, ...] = ()  # For a change: what must not be applied again.


class Steps(Record):
    steps: tuple[Step, ...] = ()


def threads(agenda: Agenda) -> Table[Thread]:
    return agenda.store.table("invitation_threads", Thread)


def items(agenda: Agenda) -> Table[Item]:
    return agenda.store.table("inbox_items", Item)


def history(agenda: Agenda) -> Table[Steps]:
    return agenda.store.table("inbox_steps", Steps)
