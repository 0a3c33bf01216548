"""Invitations, and answering them."""

import re
from typing import Any

from ...mailbox import answer, fetch_unless_running
from ..conversation import Conversation, intent

_ITEM = r"(?:(?:the )?(?:invitation|invite|item) )?#?"
_CHOICES = {
    "maybe": "tentative",
    "tentatively accept": "tentative",
    "refuse": "decline",
    "reject": "decline",
}
_MISSING = {"1": "obligation", "2": "rule", "3": "nothing"}


def _answer(conversation: Conversation, item: str | None, choice: str, **details: object) -> None:
    if re.fullmatch(r"(?i)|it|that|(the )?(invitation|invite)", item or ""):
        item = ""
    reply = answer(re.sub(r"(?i)^(the|from) ", "", item or ""), choice, **details)
    conversation.say(reply["text"])

    def explain(line: str) -> bool:
        word = line.lower().removeprefix("an ").removeprefix("a ")
        missing = "nothing" if word in ("no", "nope") else _MISSING.get(word, word)
        if known := missing in _MISSING.values():
            conversation.relay("agenda/explain-answer", item=reply["item"], missing=missing)
        return known

    if reply["asks"]:
        conversation.expect(explain)


@intent(
    r"(?:(?:show|list|check|open)(?: me)? |what(?:'s| is) in |(?:do i have |are there )?any )?"
    r"(?:my |the )?(?:new |pending )?(?:inbox|invitations?|invites?|e?-?mails?)",
    "inbox",
    "invitations, with advice",
    order=20,
)
def show_inbox(conversation: Conversation, match: re.Match[str]) -> None:
    fetch_unless_running()
    conversation.relay("agenda/inbox")
    conversation.listed = "inbox"


@intent(r"#?(?P<item>[0-9]{1,9})", order=55)
def show_item(conversation: Conversation, match: re.Match[str]) -> Any:
    """A bare number shows the advice and asks, since it does not say which answer is meant."""
    if conversation.listed != "inbox":
        return NotImplemented
    (item,) = conversation.relay("agenda/inbox", item=match["item"])["items"]
    conversation.say("Shall I do that?")
    skip = item["advice"] == "accept" and bool(item["clashes"])
    conversation.confirm(
        lambda: _answer(conversation, item["id"], item["advice"], skip_clashes=skip)
    )
    return None


@intent(
    rf"(?P<verb>(?:tentatively )?accept|maybe(?= #?\d+$)|decline|refuse|reject)"
    rf"(?: {_ITEM}(?P<item>.+?))??"
    r"(?P<skip>,? (?:but )?(?:except|without|skip(?:ping)?)"
    r"(?: for)?(?: the)? clash(?:es|ing dates))?(?P<anyway>,? anyway)?",
    "accept 3",
    'or "decline 3", or "maybe 3"',
    order=65,
    acts=True,
)
def give(conversation: Conversation, match: re.Match[str]) -> None:
    verb = match["verb"].lower()
    how = {"skip_clashes": bool(match["skip"]), "force": bool(match["anyway"])}
    _answer(conversation, match["item"], _CHOICES.get(verb, verb), **how)


@intent(
    rf"(?:propose|counter)(?: {_ITEM}(?P<item>[0-9]+)[:,]?(?! ?(?:[ap]m|:)))?"
    rf"(?: (?:another|a new|a better) time)?(?: (?P<when>.+?))??"
    rf"(?: (?:for|to) {_ITEM}(?P<last>[0-9]+|\S+@\S+))?"
    r"(?: instead)?",
    "propose 3 thursday at 2",
    "offer the organiser another time",
    order=65,
    acts=True,
)
def propose(conversation: Conversation, match: re.Match[str]) -> None:
    _answer(conversation, match["item"] or match["last"], "propose", when=match["when"] or "")


@intent(r"send(?: it| them| (?:the |my )?repl(?:y|ies))?(?: now)?", order=65, acts=True)
def send_now(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/send-replies")


@intent(rf"(?:dismiss|ignore) {_ITEM}(?P<item>.+)", order=65, acts=True)
def dismiss(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/dismiss", item=match["item"])


@intent(rf"undo {_ITEM}(?P<item>[0-9]+)", order=20, acts=True)
def undo_item(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/take-back", item=match["item"])
