"""The kinds of message, and the field types that they share."""

import re
from datetime import UTC, date, datetime
from types import GenericAlias
from typing import Annotated, Any, ClassVar, Generic, TypeVar, cast, get_args

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

ENVELOPE_FIELDS = frozenset({"id", "cause", "time", "version", "type", "sender", "reply_to"})
FIRST_YEAR, LAST_YEAR = 1000, 9000


def _in_range(day: date, margin: int = 0) -> date:
    first, last = FIRST_YEAR + margin, LAST_YEAR - margin
    if not first <= day.year <= last:
        raise ValueError(f"the year must lie between {first} and {last}")
    return day


def _as_day(day: date) -> date:
    """Narrower than instants, so that the instants in a period from this day are in range."""
    return _in_range(day, margin=2)


def _as_instant(moment: datetime) -> datetime:
    _in_range(moment)  # or converting it might overflow
    instant = moment.astimezone(UTC).replace(microsecond=0)
    _in_range(instant)
    return instant


def one_line(text: str) -> str:
    """Text from outside, with nothing in it that breaks a line or steers a terminal."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text).split())


Instant = Annotated[AwareDatetime, AfterValidator(_as_instant)]
Day = Annotated[date, AfterValidator(_as_day)]
Line = Annotated[str, Field(max_length=1000), AfterValidator(one_line)]


class Record(BaseModel):
    """A frozen value: a part of a message, or something that a service stores."""

    # Building every validator at import would double the start-up time of a command.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)


class Message(Record):
    """Used directly, a message that a service sends to itself, such as a wake-up."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if taken := ENVELOPE_FIELDS.intersection(cls.__pydantic_fields__):
            raise TypeError(f"{cls.__name__}: {sorted(taken)} belong to the envelope")


class Reply(Message):
    """The answer to a query or a command."""

    text: str = Field("", description="The answer in words, for a person to read.")


class Failure(Reply):
    """The answer to a request that had no effect."""

    error: str = Field(description="One line that names the cause.")


class Progress(Message):
    """Sent at once to whoever waits for a slow answer. It is not stored or sent again."""

    text: str = Field("", description="What is being done. Empty: only a sign of life.")
    done: int | None = None
    total: int | None = None


# Not in brackets on each class: since `Request` replaces pydantic's `__class_getitem__`,
# pydantic accepts its generic subclasses only if they share its type variable.
ReplyT = TypeVar("ReplyT", bound=Reply)


class Request(Message, Generic[ReplyT]):  # noqa: UP046
    """Has one handler, in the service that the topic names first: `agenda/book`."""

    topic: ClassVar[str]
    # True if only services send it, which keeps it out of the reference.
    internal: ClassVar[bool] = False

    def __class_getitem__(cls, reply: Any) -> Any:
        # No field depends on it, and pydantic would build a whole model for each reply type.
        return GenericAlias(cls, reply)

    @classmethod
    def reply_type(cls) -> type[Reply]:
        (reply,) = get_args(cls.__orig_bases__[0])  # type: ignore[attr-defined]
        return cast(type[Reply], reply)


class Query(Request[ReplyT]):
    """A question. It skips the journal, so asking twice must be harmless."""


class Command(Request[ReplyT]):
    """An order, in the imperative. It takes effect once for each id."""


class Event(Message):
    """A fact, in the past tense. Each service that handles it gets it once, in order."""

    # `event/booked`. Without a topic, only services see the event.
    topic: ClassVar[str | None] = None
