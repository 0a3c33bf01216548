"""The search for a time that the conversation is about, and booking what it found."""

import re
from contextlib import suppress
from typing import Any

from ...config.refusal import Refusal
from ..client import Reply, ask
from ..offers import booking_of
from .conversation import Conversation

_GIVES_LENGTH = r"(?i)(?<![a-z])(?:h|hrs?|hours?|mins?|minutes?)(?![a-z])|\dm\b"
_GIVES_RANGE = r"(?i)(?:\d|[ap]m|noon) ?(?:-|–|to|until|till) ?(?:\d|noon)"


def search(conversation: Conversation, text: str, book: bool = False, **given: Any) -> None:
    """Offer times; or, with `book`, book the one time that `text` names."""
    offer = ask("agenda/suggest", text=text, to_book=book, **given)
    conversation.memory.pop("named time", None)
    if offer["readings"]:
        conversation.choose(
            offer["text"], offer["readings"], lambda one: search(conversation, one, book, **given)
        )
        return
    earlier = conversation.offer if given else None
    conversation.offer, conversation.listed = offer, "times"
    conversation.memory["search"] = text, given
    if book and offer["exact"] and offer["options"]:
        pick(conversation, 1, **passed_over(earlier))
        return
    conversation.say(offer["text"])
    if len(offer["options"]) == 1:
        conversation.say("Book it?")
        conversation.confirm(lambda: pick(conversation, 1))
    elif offer["exact"]:
        conversation.memory["named time"] = {"text": text, **given}


def current_offer(conversation: Conversation) -> Reply | None:
    """The last suggestions, unless the talk has moved on to another list."""
    return conversation.offer if conversation.listed == "times" else None


def carried_over(offer: Reply, text: str, book: bool = False) -> dict[str, Any]:
    """What `text`, said of the same meeting, leaves as it was. A range to book is a length."""
    meeting = {key: offer[key] for key in ("minutes", "title", "people")}
    if re.search(_GIVES_LENGTH, text) or (book and re.search(_GIVES_RANGE, text)):
        del meeting["minutes"]
    return meeting | {"near": offer["window"]}


def context_of(conversation: Conversation, text: str, book: bool = False) -> dict[str, Any]:
    """The meeting under discussion, unless `text` names one of its own."""
    if not (offer := current_offer(conversation)) or re.search(r"(?i)\b(?:meeting|a new)\b", text):
        return {}
    with suppress(Refusal):
        alone = ask("agenda/suggest", text=text, count=1)
        if alone["title"] not in ("", offer["title"]) or set(alone["people"]) - {*offer["people"]}:
            return {}
    return carried_over(offer, text, book)


def passed_over(offer: Reply | None) -> dict[str, Any]:
    return {"over": booking_of(offer, 1)["over"]} if offer and offer["options"] else {}


def pick(conversation: Conversation, number: int, **changes: Any) -> None:
    book_time(conversation, **booking_of(conversation.offer, number) | changes)


def book_time(conversation: Conversation, **fields: Any) -> None:
    booking = conversation.relay("agenda/book", **fields)
    several = conversation.offer and len(conversation.offer["options"]) > 1
    conversation.memory |= {"booked": booking["uid"], "chosen from": several and conversation.offer}
    conversation.memory.pop("named time", None)
    # A second number must not book the same meeting twice.
    conversation.offer, conversation.listed = None, "booked"
