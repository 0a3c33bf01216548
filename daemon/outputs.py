"""What a handler can yield besides messages. Nothing takes effect unless the handler ends well."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, ClassVar

from ..config.endpoint import Endpoint
from .messages.base import Message, Progress, Reply, Request
from .wire import Packet, Stored


@dataclass(frozen=True)
class Wake:
    """Handle `message` at `due`, or as soon after as Paribus runs. It replaces an equal key."""

    key: str
    due: datetime
    message: Message


@dataclass(frozen=True)
class Poll:
    """Handle `message` at intervals while the daemon runs. Ask again on each `Started`."""

    key: str
    every: timedelta
    message: Message


class Job(Message):
    """Work for another process. It is run again if a restart cuts it off."""

    # True for work that mostly waits, or is too short to be worth a process. A thread cannot
    # be killed, and a command without the daemon waits for it.
    in_thread: ClassVar[bool] = False

    def run(self, report: Callable[[Progress], None]) -> Message:
        """The result goes to the service's handler for it. May raise `Refusal`."""
        raise NotImplementedError


@dataclass(frozen=True)
class Start:
    """Run a job. It replaces an equal key."""

    key: str
    job: Job


@dataclass(frozen=True)
class Cancel:
    """Drop the wake-up, poll or job that has this key."""

    key: str


@dataclass(frozen=True)
class Defer:
    """Answer this request later: by `Answer`, or from the wake-up or job of the same key."""

    key: str


@dataclass(frozen=True)
class Answer:
    """Reply to every request that was deferred under `key`."""

    key: str
    reply: Reply


@dataclass(frozen=True)
class Delegate:
    """Let another service's reply to `request` be the reply to the request in hand."""

    request: Request[Any]


@dataclass(frozen=True)
class Await:
    """Send `request`; once it is answered or `patience` ends, let `then`'s handler reply."""

    request: Request[Any]
    then: Message
    patience: timedelta


@dataclass(frozen=True)
class Connect:
    """Keep a connection to a second broker (None closes it). Ask again on each `Started`.

    The service then handles `Connected` and `Received`, and yields a `Packet` to publish
    there. Packets can be lost either way.
    """

    endpoint: Endpoint | None
    filters: tuple[str, ...] = ()
    will: Packet | None = None


Output = (
    Message | Stored | Wake | Poll | Start | Cancel | Defer | Answer | Delegate | Await | Connect
) | Packet
Outputs = Iterable[Output]
