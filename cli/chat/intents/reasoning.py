"""Why not, and what if."""

import re
from typing import Any

from ..conversation import Conversation, intent


@intent(
    r"(?:why not|why can(?:'t|not) i (?:do|meet|book|have)|can i (?:do|make)) (?P<when>.+)",
    "why not wednesday at 3?",
    "what forbids it, and what to move",
    order=20,
)
def why_not(conversation: Conversation, match: re.Match[str]) -> None:
    """It is about the meeting that was last looked for."""
    meeting: dict[str, Any] = {}
    if (offer := conversation.offer) and offer["minutes"]:
        meeting = {key: offer[key] for key in ("minutes", "title", "people")}
        meeting["offered"] = [option["start"] for option in offer["options"]]
    answer = conversation.relay("agenda/why-not", text=match["when"], **meeting)
    asked = {"text": match["when"], **meeting, "start": answer["start"]}
    conversation.memory["why not"] = None if answer["possible"] else asked


@intent(
    r"(?:and )?what (?:happens )?if (?P<change>.+)",
    "what if I skip the seminar?",
    "try a change without making it",
    order=15,
)
def what_if(conversation: Conversation, match: re.Match[str]) -> None:
    about = conversation.memory.get("why not")
    conversation.relay("agenda/what-if", text=match["change"], about=about)
