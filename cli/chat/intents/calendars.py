"""Reading the calendars again, and asking how they stand."""

import re

from ..conversation import Conversation, intent


@intent(
    r"(?:sync|refresh|reload)(?: (?:my |the )?calendars?)?",
    "sync",
    "read your calendars again now",
    order=10,
)
def sync(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("calendars/sync")


@intent(r"(?:(?:list|show) )?(?:my )?calendars", order=10)
def list_calendars(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/calendars")
