"""Courtesies, answers to nothing, and what the chat cannot do."""

import re

from ....config.refusal import Refusal
from ..conversation import Conversation, intent
from ..search import current_offer
from ..wordings import NO, NUMBER, YES


@intent(r"quit|exit|bye|goodbye|:?q", order=10)
def leave(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.finished = True


@intent(r"hi|hello|hey|good (?:morning|afternoon|evening)", order=10)
def greet(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.say('Ask for a time, such as "45 min next tuesday after 2", or type "help".')


@intent(r"(?:great,? )?(?:thanks?(?: you| a lot)?|cheers)", order=10)
def accept_thanks(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.say("You are welcome.")


@intent(NO, order=10)
def let_go(conversation: Conversation, match: re.Match[str]) -> None:
    booked = conversation.listed == "booked"
    conversation.say('To take the booking back, say "undo".' if booked else "All right.")
    if current_offer(conversation) and match[0].lower() not in ("n", "no", "nope"):
        conversation.offer = conversation.listed = None


@intent(YES, order=10)
def stray_yes(conversation: Conversation, match: re.Match[str]) -> None:
    if conversation.memory.get("named time"):
        raise Refusal('To book that time, say "book it".')
    offered = current_offer(conversation)
    raise Refusal("Which time? Give its number." if offered else "Nothing awaits a yes.")


@intent(NUMBER, order=95)
def stray_number(conversation: Conversation, match: re.Match[str]) -> None:
    verb = {"tasks": "done", "rules": "remove", "preferences": "drop"}.get(
        conversation.listed or ""
    )
    hint = f'Say what to do with it, such as "{verb} {match["number"]}".' if verb else ""
    raise Refusal(hint or f'I do not know what "{match[0]}" refers to, so I did nothing.')


@intent(
    r"i(?:'m| am|'ll be| will be) (?:off|away|out|sick|ill|travell?ing"
    r"|on (?:holiday|vacation|leave)|not (?:in|working|available))\b.*",
    order=91,
)
def absence(conversation: Conversation, match: re.Match[str]) -> None:
    raise Refusal('Put that in your calendar, or book the hours, as in "block friday 9am-6pm".')


@intent(
    r"(?:(?:set|change) )?my (?:work(?:ing)? hours|hours|time ?zone)\b.*|i work (?:from )?\d.*",
    order=91,
)
def settings(conversation: Conversation, match: re.Match[str]) -> None:
    raise Refusal("Working hours and the time zone are settings. See: paribus init --help")
