"""Firm rules in the chat."""

import re
from typing import Any

from ...client import ask
from ..conversation import Conversation, intent

_MEETINGS = r"(?:(?:outside|external) )?(?:meetings?|calls?|appointments?|bookings?)"
_OTHER_REQUEST = r"(?:find|suggest|book|schedule|when|what|why|(?:do )?i prefer)\b"
_ONE_DAY = (
    r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b"
    r"|\bkeep (?:(?:the|my) (?:morning|afternoon|evening)\b|\d)"
)
_ALWAYS = r"\b(?:n?ever|always|every|each|only|\w+days|mornings|afternoons|evenings|this|next)\b"
# Loose, so that a rule with a fault in it gets the agenda's explanation.
_RULE = "|".join(
    (
        r"(?:i )?never (?!mind\b|said\b).+",
        rf"(?:i want )?no (?:more |back.to.back )?{_MEETINGS}\b.*",
        r"nothing (?:before|after|between|on|at|earlier|later|outside)\b.+",
        r"(?:i )?(?:do not|don'?t) (?:ever )?(?:book|schedule|take|do|work|meet)\b.+",
        r"(?:always )?(?:keep|leave) .+ (?:free|clear)\b.*",
        r"(?:block|protect) (?!.*\b(?:today|tomorrow)\b)"
        r"(?:.* )?(?:lunch|every|daily|\w+days|mornings|afternoons)\b.*",
        r"(?:my )?lunch(?: break)? (?:is .*\d.*|.* (?:every ?day|daily))",
        rf".+ (?:between|around) {_MEETINGS}",
        r"(?:.+ )?\S*(?:min|minute)s? (?:buffers?|gaps?)|buffer .+",
        rf"(?:at most|max|no more than|only|limit|up to|fewer than).* {_MEETINGS}.*day.*",
        rf"\w+ {_MEETINGS} (?:a|per) day.*|{_MEETINGS} only .+|only (?:book|schedule) .+",
        r"\w+days(?: \w+)? (?:are )?(?:off|meeting.free)",
    )
)


@intent(
    rf"(?:(?:new |add )?(?:firm )?rule:? (?!\d+$))(.+)|(?!{_OTHER_REQUEST})({_RULE})",
    "never before 9:30",
    "set a firm rule",
    order=40,
    acts=True,
)
def add_rule(conversation: Conversation, match: re.Match[str]) -> None:
    if match[2] and re.search(_ONE_DAY, match[2], re.I) and not re.search(_ALWAYS, match[2], re.I):
        conversation.say('From now on, every week? For one day only, say "block friday 2-6pm".')
        conversation.confirm(lambda: _add(conversation, match[2]))
    else:
        _add(conversation, match[1] or match[2])


def _add(conversation: Conversation, text: str) -> None:
    reply = ask("agenda/add-rule", text=text)
    if readings := reply["readings"]:
        question = reply["text"].partition(" Say “")[0]
        conversation.choose(question, readings, lambda chosen: _add(conversation, chosen))
    else:
        conversation.say(reply["text"])


@intent(
    r"(?:(?:show|list|what are)(?: me)? )?(?:my |the )?(?:firm )?rules",
    "rules",
    "list the firm rules",
    order=40,
)
def list_rules(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/rules")
    conversation.listed = "rules"


@intent(
    r"(?:remove|delete|drop|lift|forget) (?:(?:the )?((?:firm )?rule):? (.+)|(\d+))",
    "remove rule 2",
    "lift a firm rule",
    order=28,
    acts=True,
)
def remove_rule(conversation: Conversation, match: re.Match[str]) -> Any:
    if match[3] and conversation.listed != "rules":
        return NotImplemented
    # The learned preferences are numbered too, and people call them rules.
    if conversation.listed == "preferences" and match[1].lower() == "rule" and match[2].isdecimal():
        return NotImplemented
    conversation.relay("agenda/remove-rule", which=match[2] or match[3])
    if conversation.listed == "rules":  # the numbers have moved
        conversation.relay("agenda/rules")
    return None
