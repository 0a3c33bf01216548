"""What the runner tells a service about its own life. None of it crosses the bus."""

from .base import Message


class Started(Message):
    """The service has started, or its settings have changed."""

    # False when it runs for one command only: polls never fire, and no broker is connected.
    lasting: bool


class JobFailed(Message):
    """A job ended without a result. Requests deferred under its key get the error."""

    key: str
    error: str


class Connected(Message):
    """The connection that `Connect` asked for is up, for the first time or again."""


class Received(Message):
    """A packet came from the broker that `Connect` named."""

    on: str
    payload: bytes
