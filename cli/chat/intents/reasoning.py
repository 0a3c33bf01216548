"""Why not, and what if."""

import re
from typing import Any

from ....config.refusal import Refusal
from ...offers import booking_of
from ..conversation import Conversation, intent
from ..search import carried_over, current_offer
from ..wordings import NUMBER, number_in

_WORKS = r"(?:work|ok|okay|possible|free|available|an option|be (?:ok|okay|possible))"


@intent(
    r"(?:why not|why(?= \d+$)|(?:why can(?:'t|not)|can|could) (?:i|we) (?:do|make)(?! .*deadline)"
    r"|why can(?:'t|not) (?:i|we) (?:meet|book|have)|why did(?:n't| not)? you(?: not)? "
    r"(?:suggest|offer)|what(?:'s| is) wrong with) (?P<when>.+)"
    rf"|(?:why (?:is|does|wo)n'?t|why is|why does|is|does|would|will) "
    rf"(?P<named>.+?)(?: not)? {_WORKS}",
    "why not wednesday at 3?",
    "what forbids it, and what to move",
    order=21,
)
def why_not(conversation: Conversation, match: re.Match[str]) -> Any:
    """It is about the meeting that was last looked for."""
    text, offer = match["when"] or match["named"], conversation.offer
    if re.fullmatch(NUMBER, text, re.I) and not current_offer(conversation):
        return NotImplemented
    asked: dict[str, Any] = {"text": text}
    offered = [option["start"] for option in offer["options"]] if offer else []
    if offer:
        asked |= carried_over(offer, text)
        if number := re.fullmatch(NUMBER, text, re.I):
            asked |= {
                "text": "",
                "start": booking_of(offer, number_in(number, len(offered)))["start"],
            }
    answer = conversation.relay("agenda/why-not", offered=offered, **asked)
    asked |= {"start": answer["start"]}
    conversation.memory["why not"] = None if answer["possible"] else asked
    conversation.memory["named time"] = asked
    return None


@intent(r"why(?: not)?", order=20)
def why_what(conversation: Conversation, match: re.Match[str]) -> None:
    if not (named := conversation.memory.get("named time")):
        raise Refusal('Ask about one time: "why 2?" or "why not wednesday at 3?".')
    conversation.relay("agenda/why-not", **named)
    conversation.memory["why not"] = named


@intent(
    r"(?:what (?:happens |would happen )?if|suppos(?:e|ing)(?: that)?|can(?= i (?:skip|miss) ))"
    r" (?P<change>.+)",
    "what if I skip the seminar?",
    "try a change without making it",
    order=15,
)
def what_if(conversation: Conversation, match: re.Match[str]) -> None:
    about = conversation.memory.get("why not")
    conversation.relay("agenda/what-if", text=match["change"], about=about)
