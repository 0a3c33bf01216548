"""Agreeing on meetings with colleagues."""

import re
from typing import Any

from ....config.refusal import Refusal
from ...client import ask
from ...commands.meet import show_sending
from ..conversation import Conversation, intent

_THOSE = r"(?i) ?\bwith (?:them|th[eo]se(?: (?:two|three|four|five|six))?(?: people)?)\b"


def _send_if_confirmed(conversation: Conversation, topic: str, **fields: Any) -> None:
    conversation.say(f"{ask(topic, dry_run=True, **fields)['text']}\nGo ahead?")
    conversation.confirm(lambda: show_sending(ask(topic, **fields)))


@intent(
    r"(?:set ?up|arrange|organi[sz]e|negotiate) (?P<what>.*(?:\bwith\b|@).*)",
    "set up 1h next week with a@example.org",
    "agree on a time with colleagues",
    order=30,
)
def arrange(conversation: Conversation, match: re.Match[str]) -> None:
    text, unnamed = re.subn(_THOSE, "", match["what"])

    def with_whom(line: str) -> bool:
        _send_if_confirmed(conversation, "agenda/meeting/arrange", text=f"{text} with {line}")
        return True

    if not unnamed:
        _send_if_confirmed(conversation, "agenda/meeting/arrange", text=text)
    elif conversation.offer and conversation.offer["people"]:
        with_whom(", ".join(conversation.offer["people"]))
    else:
        conversation.say("With whom? Give their names or mail addresses.")
        conversation.expect(with_whom)


@intent(
    r"(?:(?P<yes>accept|confirm)|decline|reject) (?:the )?meeting(?: (?P<which>.+?))??"
    r"(?:,? option (?P<option>[0-9]{1,3}))?",
    "accept meeting 2",
    "or decline, move or cancel it",
    order=15,
    acts=True,
)
def answer(conversation: Conversation, match: re.Match[str]) -> None:
    fields = {"which": match["which"], "accept": bool(match["yes"]), "option": match["option"]}
    show_sending(ask("agenda/meeting/answer", **fields))


@intent(
    r"(?:move|reschedule) (?:meeting (?P<number>[0-9]+)(?: to)?|(?P<title>.+?)(?: to|$))"
    r"(?: (?P<when>.+))?",
    order=78,
)
def move(conversation: Conversation, match: re.Match[str]) -> None:
    which = match["number"] or match["title"]
    _send_if_confirmed(conversation, "agenda/meeting/move", which=which, text=match["when"])


@intent(r"(?:cancel|leave|withdraw from) meeting (?P<number>[0-9]+)", order=15, acts=True)
def cancel(conversation: Conversation, match: re.Match[str]) -> None:
    show_sending(ask("agenda/meeting/cancel", which=match["number"]))


@intent(
    r"(?:(?:show|list) )?(?:my |the )?(?:meetings|negotiations|proposals)",
    "meetings",
    "those being agreed with colleagues",
    order=15,
)
def show_meetings(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/meetings")


@intent(
    r"what (?:did you share|have you shared|was shared|do you share)(?: with (?P<whom>\S+))?",
    "what did you share?",
    "all that colleagues were sent",
    order=15,
)
def show_shared(conversation: Conversation, match: re.Match[str]) -> None:
    whom = match["whom"] or ""
    everyone = whom.lower() in ("them", "others", "colleagues", "peers", "anyone")
    conversation.relay("negotiation/shared", whom="" if everyone else whom)


@intent(r"(?:(?:show|list) )?(?:my )?peers|who is paired", order=15)
def show_peers(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("peers/list")


@intent(r".*paribus1:.*|(?:my )?pairing code|pair(?: with .*)?", order=15)
def pair(conversation: Conversation, match: re.Match[str]) -> None:
    raise Refusal("Pairing is done once, from the shell. See: paribus peer --help")
