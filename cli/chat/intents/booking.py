"""Booking a time, and taking a booking back."""

import re
from typing import Any

from ....config.refusal import Refusal
from ...client import ask
from ..conversation import Conversation, intent
from ..search import book_time, context_of, current_offer, passed_over, pick, search
from ..wordings import NUMBER, number_in

_ANYWAY = r"(?P<anyway>,? anyway| --force)?"


@intent(
    r"(?:(?:yes|no),? )?(?:(?P<verb>book) |(?P<loose>(?:let'?s |i'?ll |i'?d )?"
    r"(?:book|take|pick|choose|accept|do|go (?:with|for)|prefer|like)) )?"
    rf"{NUMBER}(?: works| is (?:good|fine|best)| it is)?"
    rf"(?:(?: as| called|:) \"?(?P<title>.+?)\"?)?{_ANYWAY}",
    "book 2 as Budget review",
    'take a suggested time; "2" is enough',
    order=60,
    acts=True,
)
def take(conversation: Conversation, match: re.Match[str]) -> Any:
    offer = conversation.offer
    if conversation.listed == "booked" and (match["loose"] or "").lower() != "accept":
        raise Refusal('That meeting is booked. For another of its times, say "undo" first.')
    if current_offer(conversation) and (match["loose"] or "").lower() == "accept":
        # An invitation may have been announced since, under the same number.
        raise Refusal(f'Say "book {match["number"]}", or "accept invitation {match["number"]}".')
    if not (match["verb"] or current_offer(conversation)):
        return NotImplemented
    title = {"title": match["title"]} if match["title"] else {}
    number = number_in(match, len(offer["options"]) if offer else 0)
    return pick(conversation, number, force=bool(match["anyway"]), **title)


@intent(
    rf"(?:(?:yes|ok),? )?(?:book|take) (?:it|that)(?: then)?{_ANYWAY}|(?:do it )?(?P<only>anyway)",
    order=60,
    acts=True,
)
def take_that(conversation: Conversation, match: re.Match[str]) -> None:
    """The time that was last asked about, or else the only one offered."""
    force, offer = bool(match["anyway"] or match["only"]), current_offer(conversation)
    if named := conversation.memory.get("named time"):
        book_time(conversation, force=force, **named, **passed_over(offer))
    elif offer and len(offer["options"]) == 1:
        pick(conversation, 1, force=force)
    else:
        raise Refusal("Which time? Give its number, or name it.")


@intent(
    rf"(?:book|block(?: out| off)?|reserve) (?P<what>.+?){_ANYWAY}",
    "book friday 3-4pm",
    "book a time, if it is free",
    order=70,
    acts=True,
)
def book(conversation: Conversation, match: re.Match[str]) -> None:
    meeting = context_of(conversation, match["what"], book=True)
    if match["anyway"]:
        book_time(conversation, text=match["what"], force=True, **meeting)
    else:
        search(conversation, match["what"], book=True, **meeting)


@intent(
    r"(?:cancel|unbook|delete|remove) (?:my |the )?(?P<which>(?!\d+$|all\b|everything$).+?)"
    r"(?: (?:appointment|booking))?",
    "cancel Budget review",
    "remove a booking of mine",
    order=75,
    acts=True,
)
def cancel(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/cancel", which=_booking(conversation, match["which"]))


@intent(
    rf"(?:move|reschedule|push) (?:my |the )?(?P<which>(?!meeting \d).+?)"
    rf"(?: to (?P<when>.+?))?{_ANYWAY}",
    "move Budget review to friday at 11",
    "move a booking of mine",
    order=77,
    acts=True,
)
def move(conversation: Conversation, match: re.Match[str]) -> Any:
    which, force = _booking(conversation, match["which"]), bool(match["anyway"])
    reply = ask("agenda/move", which=which, text=match["when"], force=force)
    if not reply["moved"]:
        return NotImplemented  # it may be a meeting that was agreed with others
    return conversation.say(reply["text"])


@intent(r"(?:make it|extend it to|shorten it to) (?P<when>.+?)(?: instead)?", order=77, acts=True)
def amend(conversation: Conversation, match: re.Match[str]) -> Any:
    if conversation.listed != "booked":
        return NotImplemented
    return conversation.relay("agenda/move", which=_booking(conversation, "it"), text=match["when"])


def _booking(conversation: Conversation, which: str) -> str:
    pointing = which.lower() in ("it", "that", "this", "booking", "last booking", "last one")
    if pointing and conversation.listed == "booked":
        conversation.memory.pop("chosen from", None)  # "undo" is no longer about the choice
        return str(conversation.memory["booked"])
    if pointing:
        raise Refusal("Which booking? Give its title or its time.")
    return which


@intent(
    r"undo(?: (?:that|it|(?:the |my )?last (?:thing|change)))?|oops|take (?:that|it) back",
    "undo",
    "take back the last thing",
    order=10,
    acts=True,
)
def undo(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/undo")
    if conversation.listed == "booked" and (offer := conversation.memory.pop("chosen from", None)):
        conversation.offer, conversation.listed = offer, "times"
