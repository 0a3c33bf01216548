"""What the agenda's handlers share."""

from datetime import datetime, timedelta
from functools import cached_property

from ...daemon.messages.base import Instant, Message, Record
from ...daemon.service import Context
from ...daemon.store import Table
from ...daemon.wire import Stored
from ...learners.scheduling.intervals import Interval
from ...learners.scheduling.rules import FirmRule
from ...learners.scheduling.wording import Wording
from .calendar_index import CalendarIndex
lazy from .preferences.model import Preferences
lazy from .tasks.board import TaskBoard

_UNDO_DEPTH = 20
_UNDO_TIME = timedelta(days=7)


class Hold(Record):
    """A time kept free, for a while, for a meeting that is being agreed."""

    meeting: str  # its UID; a meeting may hold several times
    start: Instant
    end: Instant
    expires: Instant
    title: str = ""

    @property
    def span(self) -> Interval:
        return Interval(self.start, self.end)


class Reversal(Record):
    message: Stored
    expires: Instant


class Agenda:
    def __init__(self, context: Context) -> None:
        self.settings, self.store, self.new_id = context.settings, context.store, context.new_id
        self.home = context.home
        self.zone = self.settings.zone
        self.words = Wording(self.zone, self.settings.twelve_hour)
        self.calendar = CalendarIndex(self.store, self.settings)
        self.rules: Table[FirmRule] = self.store.table("rules", FirmRule)
        self.holds = self.store.table("holds", Hold)
        self.reversals = self.store.table("reversals", Reversal)

    # These two are built when first needed, because `busy` should not wait for numpy.

    @cached_property
    def preferences(self) -> Preferences:
        return Preferences(self.store, self.settings, self.calendar)

    @cached_property
    def tasks(self) -> TaskBoard:
        return TaskBoard(self)

    def forget_models(self) -> None:
        """Have both built afresh from the store."""
        for name in ("preferences", "tasks"):
            vars(self).pop(name, None)

    def on_undo(
        self, key: str, message: Message, now: datetime, within: timedelta = _UNDO_TIME
    ) -> None:
        """Make "undo" handle `message`, whose handler replies with what it took back.

        If that is no longer possible the handler should say so in its reply: a refusal would
        leave the entry in place. `reversals.delete(key)` withdraws it.
        """
        self.reversals.delete(key)
        self.reversals.put(key, Reversal(message=Stored.of(message), expires=now + within))
        for old, _ in self.reversals.items()[:-_UNDO_DEPTH]:
            self.reversals.delete(old)
