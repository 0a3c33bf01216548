"""Finding a time, and booking it."""

import re
from typing import Any

from ...client import ask
from ...offers import booking_of
from ..conversation import Conversation, intent

_ORDINALS = {"first": 1, "second": 2, "third": 3}
_ANYWAY = r"(?P<anyway>,? anyway| --force)?"
_ABOUT_TIME = (
    r"\d|@|\b(?:today|tonight|tomorrow|week|weekend|month|hours?|minutes?|noon|meeting|"
    r"morning|afternoon|evening|lunch|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)"
    r"(?:day)?)s?\b"
)


def _suggest(conversation: Conversation, text: str, book: bool = False, **meeting: Any) -> None:
    offer = ask("agenda/suggest", text=text, to_book=book, **meeting)
    if readings := offer["readings"]:
        lines = [f"{number}. {reading}" for number, reading in enumerate(readings, 1)]
        conversation.say("\n".join([offer["text"], *lines]))
        conversation.choose(readings, lambda text: _suggest(conversation, text, book, **meeting))
    elif book and offer["exact"] and offer["options"]:
        conversation.relay("agenda/book", **booking_of(offer, 1))
    else:
        conversation.say(offer["text"])
        conversation.offer, conversation.listed = offer, "times"
        conversation.memory["request"] = text
        if len(offer["options"]) == 1:
            conversation.confirm(lambda: _pick(conversation, 1))


def _pick(conversation: Conversation, number: int, **changes: Any) -> None:
    conversation.relay("agenda/book", **booking_of(conversation.offer, number) | changes)
    # A second number must not book the same meeting twice.
    conversation.offer = conversation.listed = None


@intent(
    r"(?P<verb>(?:book|take|pick|choose) )?(?:the |option |number |#)?"
    r"(?P<number>[0-9]{1,3}|first|second|third)(?: one)?"
    rf"(?:(?: as| called|:) \"?(?P<title>.+?)\"?)?{_ANYWAY}",
    "book 2 as Budget review",
    'take a suggested time; "2" is enough',
    order=60,
)
def pick(conversation: Conversation, match: re.Match[str]) -> Any:
    if not match["verb"] and conversation.listed not in ("times", None):
        return NotImplemented
    number = _ORDINALS.get(match["number"].lower()) or int(match["number"])
    title = {"title": match["title"]} if match["title"] else {}
    return _pick(conversation, number, force=bool(match["anyway"]), **title)


@intent(rf"book (?P<what>.+?){_ANYWAY}", "book friday 3-4pm", "book a time, if it is free", 70)
def book(conversation: Conversation, match: re.Match[str]) -> None:
    if match["anyway"]:
        conversation.relay("agenda/book", text=match["what"], force=True)
    else:
        _suggest(conversation, match["what"], book=True)


@intent(
    r"(?:cancel|unbook) (?:my |the )?(?P<which>.+)",
    "cancel Budget review",
    "remove a booking of mine",
    order=75,
)
def cancel(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/cancel", which=match["which"])


@intent(
    r"(?:find|suggest|schedule|when (?:can|could|should|am i free))\b.*",
    "find 45 min next tuesday after 2",
    "suggest times, with reasons",
    order=85,
)
def find(conversation: Conversation, match: re.Match[str]) -> None:
    _suggest(conversation, match[0])


@intent(
    r"(?:(?:what|how) about|try|or) (?P<instead>.+)|(?:(?:but|and|only|rather) )?"
    r"(?P<also>(?:not|except|after|before|in the|mornings?|afternoons?)\b.*)",
    "not on monday",
    "narrow the last suggestions",
    order=90,
)
def refine(conversation: Conversation, match: re.Match[str]) -> Any:
    if not (offer := conversation.offer):
        return NotImplemented
    text = match["instead"] or f"{conversation.memory['request']} {match['also']}"
    meeting = {key: offer[key] for key in ("minutes", "title", "people")}
    if re.search(r"(?i)(?<![a-z])(?:h|hours?|mins?|minutes?)(?![a-z])", text):
        del meeting["minutes"]  # the words give a length of their own
    return _suggest(conversation, text, **meeting)


@intent(rf".*(?:{_ABOUT_TIME}).*", order=99)
def find_unasked(conversation: Conversation, match: re.Match[str]) -> Any:
    return NotImplemented if match[0].isdigit() else _suggest(conversation, match[0])
