"""Grants, and the log of what was done."""

import re
from typing import Any

from ..conversation import Conversation, intent


@intent(
    r"(?:always |automatically |auto-?|you (?:may|can) |grant:? )?"
    r"(?P<action>accept|decline|propose)"
    r"(?: (?:all |any )?(?:invitations|invites|meetings|(?:another|other) times?))? (?:from|to) "
    r"(?:anyone (?:at|from) )?(?P<whom>\S+\.\S+?)"
    r"(?:,? (?:when|if|that) (?:nothing clashes|i(?:'m| am) free|(?:it |they )?clash(?:es)?))?",
    "always accept from example.org",
    "preview a grant, then give it",
    order=25,
)
def grant(conversation: Conversation, match: re.Match[str]) -> Any:
    # "Accept from colleague@example.org" is about one invitation, and no standing order.
    if re.fullmatch(r"(?i)(accept|decline|propose( another time)?) (from|to) \S+@\S+", match[0]):
        return NotImplemented
    wish = {"action": match["action"].lower(), "whom": match["whom"]}
    conversation.relay("agenda/grant-preview", **wish)
    conversation.say("Grant it?")
    conversation.confirm(lambda: conversation.relay("agenda/grant", **wish))
    return None


@intent(r"(?:(?:show|list)(?: me)? )?(?:my |the )?grants|what may you do", order=20)
def show_grants(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/grants")
    conversation.listed = "grants"


@intent(r"revoke (?:grant )?(?P<grant>[0-9]+|all)(?: grants)?", order=20, acts=True)
def revoke(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/revoke", grant=match["grant"])


@intent(
    r"(?:show(?: me)? )?(?:my |the )?log|what (?:have you done|did you (?:do|send))",
    "what have you done?",
    "what was answered and sent",
    order=20,
)
def show_log(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/log")
