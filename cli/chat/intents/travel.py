"""Travel time between places."""

import re

from ..conversation import Conversation, intent

_MINUTES = r"(\d{1,4}) ?min(?:ute)?s?"


@intent(
    rf"(?!.*\bmeeting is\b)(?:the )?(?P<place>.+?) is {_MINUTES} "
    r"(?:away|from (?:the )?(?P<origin>.+))",
    "the lab is 20 min away",
    "leave time to travel",
    order=30,
    acts=True,
)
def set_journey(conversation: Conversation, match: re.Match[str]) -> None:
    origin = None if (match["origin"] or "").lower() == "here" else match["origin"]
    conversation.relay(
        "agenda/journey/set", place=match["place"], origin=origin, minutes=int(match[2])
    )


@intent(rf"it takes (?:me )?{_MINUTES} to (?:get|go|travel) to (?:the )?(.+)", order=30, acts=True)
def set_journey_to(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/journey/set", place=match[2], minutes=int(match[1]))
