"""Asking when one is reachable."""

import re

from ..conversation import Conversation, intent


@intent(
    r"when (?:am i|i am|i'm|do you think i(?: am|'m)) (?:usually |most |not )?"
    r"(?:reachable|unreachable|contactable)"
    r"|when (?:can|do) you reach me|when (?:do|will) you ask me(?: questions| things)?"
    r"|(?:show )?(?:my )?reachability|am i reachable(?: now)?",
    "when am I reachable?",
    "the times at which I ask you things",
    order=20,
)
def show_reachability(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/reachability")
