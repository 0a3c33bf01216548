"""Habits in the chat: what never happens, offered as firm rules."""

import re
from typing import Any

from ..conversation import Conversation, intent


@intent(
    r"(?:(?:show|list|what are|any) (?:me )?)?(?:my |the )?habits"
    r"|what (?:do i never do|never happens)"
    r"|(?:suggest|offer|propose) (?:me )?(?:some |a )?(?:firm )?rules?",
    "habits",
    "see what you never do",
    order=20,
)
def list_habits(conversation: Conversation, match: re.Match[str]) -> None:
    habits = conversation.relay("agenda/habits")["habits"]
    conversation.listed = "habits"
    if habits:
        number = habits[0]["number"]
        conversation.say(f'Say "accept {number}" to make it a firm rule, or "decline {number}".')


@intent(
    r"(?:(?P<yes>accept|confirm)|decline|reject|dismiss|drop) "
    r"(?P<named>habit )?(?P<number>\d{1,9})",
    "accept habit 1",
    "make a habit a firm rule",
    order=20,
    acts=True,
)
def answer_habit(conversation: Conversation, match: re.Match[str]) -> Any:
    if not match["named"] and conversation.listed != "habits":
        return NotImplemented
    conversation.relay(
        "agenda/answer-habit", number=int(match["number"]), accept=bool(match["yes"])
    )
    return None


@intent(r"\d{1,9}", order=20)
def choose_habit(conversation: Conversation, match: re.Match[str]) -> Any:
    if conversation.listed != "habits":
        return NotImplemented
    conversation.say(f"Make habit {match[0]} a firm rule?")
    conversation.confirm(
        lambda: conversation.relay("agenda/answer-habit", number=int(match[0]), accept=True)
    )
    return None
