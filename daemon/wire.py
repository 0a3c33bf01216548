"""Messages as bytes: one flat JSON object, with the envelope's fields beside the message's."""

from datetime import datetime
from typing import Annotated, Any, NamedTuple

from pydantic import Field, ValidationError
from pydantic_core import from_json, to_json

from ..config.endpoint import MAX_MESSAGE_BYTES, TOO_LARGE
from ..config.refusal import Refusal, describe_invalid
from .messages.base import ENVELOPE_FIELDS, Message, Record

VERSION = 1
DEFAULT_REPLY_TO = "default"
DELIVERY_VERB = "deliver"

Fields = dict[str, Any]
_Id = Annotated[str, Field(min_length=1, max_length=128, coerce_numbers_to_str=True)]
_TopicLevel = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,64}$")]


class Packet(NamedTuple):
    topic: str
    payload: bytes
    retain: bool = False


class Envelope(Record):
    id: _Id | None = Field(
        None, description="Unique. A command sent again under its id takes effect once."
    )
    reply_to: _TopicLevel = Field(
        DEFAULT_REPLY_TO, description="The answer comes on `paribus/reply/` plus this name."
    )
    cause: _Id | None = Field(None, description="The id of the message that this one answers.")
    time: datetime | None = Field(None, description="When it was sent.")
    version: int = Field(VERSION, description="The schema version.")
    type: str | None = Field(None, description="The name of the message.")
    sender: _TopicLevel | None = Field(None, description="Set by services only.")

    @property
    def reply_topic(self) -> str:
        return delivery_topic(self.sender) if self.sender else f"reply/{self.reply_to}"


def delivery_topic(service: str) -> str:
    """Where a service gets events and answers from other services."""
    return f"{service}/{DELIVERY_VERB}"


class Stored(Record):
    """A message in its JSON form, to be kept and handled later. Yielding it handles it."""

    type: str
    fields: Fields

    @classmethod
    def of(cls, message: Message) -> Stored:
        return cls(type=type(message).__name__, fields=message.model_dump(mode="json"))


def encode(message: Stored, id: str, cause: str | None, sender: str, now: datetime) -> bytes:
    envelope = {
        "type": message.type,
        "id": id,
        "cause": cause,
        "sender": sender,
        "time": now.replace(microsecond=0),
        "version": VERSION,
    }
    payload = to_json(envelope | message.fields)
    if len(payload) > MAX_MESSAGE_BYTES:
        raise Refusal(TOO_LARGE)
    return payload


def decode(payload: bytes) -> tuple[Envelope, Fields]:
    if len(payload) > MAX_MESSAGE_BYTES:
        raise Refusal(TOO_LARGE)
    try:
        fields = from_json(payload or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(f"The message is not JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise Refusal("The message must be a JSON object.")
    try:
        envelope = Envelope(**{key: fields.pop(key) for key in ENVELOPE_FIELDS & fields.keys()})
    except ValidationError as error:
        raise Refusal(f"Bad envelope: {describe_invalid(error)}") from None
    return envelope, fields
