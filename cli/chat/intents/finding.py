"""Finding a time, and narrowing or widening the search."""

import re
from typing import Any

from ....config.refusal import Refusal
from ..conversation import Conversation, intent
from ..search import carried_over, context_of, current_offer, search
lazy from ....learners.scheduling.phrases import Ambiguous, Unreadable, read_length

_ABOUT_TIME = (
    r"\d|@|\b(?:today|tonight|tomorrow|week|weekend|month|hours?|minutes?|noon|meeting|"
    r"morning|afternoon|evening|lunch|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)"
    r"(?:day)?)s?\b"
)
_PART_OF_DAY = r"(?:in the )?(?:morning|afternoon|evening)s?(?: only)?"
_MORE_AT_ONCE, _MOST = 3, 20


@intent(
    r"(?:help me )?(?P<what>(?:find|suggest|schedule|when (?:can|could|should|am i free))\b.*)"
    r"|(?:show|give|list)(?: me)?(?: my| some| the)? (?P<free>(?:free|open|available) .+)",
    "find 45 min next tuesday after 2",
    "suggest times, with reasons",
    order=79,
)
def find(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.listed = None
    search(conversation, match["what"] or match["free"])


@intent(
    r"(?:(?:but|only|rather) )?(?:(?P<only>(?:after|before|in the|mornings?|afternoons?)\b.*)"
    r"|(?:not|except|nothing|no(?: meetings?)?|i can(?:'t|not) (?:do|make)|don'?t book)"
    r" (?P<no>.+)|(?P<out>.+) (?:is (?:out|no good|bad)|(?:doesn'?t|won'?t) work))",
    "not on monday",
    'narrow them; or "what about friday?"',
    order=39,
)
def narrow(conversation: Conversation, match: re.Match[str]) -> Any:
    standing = re.search(r"(?i)\b(?:ever|every|\w+days|a day|per day|back.to.back)\b", match[0])
    if not current_offer(conversation) or (standing and not match[0].lower().startswith("not ")):
        return NotImplemented
    if not re.search(_ABOUT_TIME, match[0], re.I) or re.match(r"\d+$", match["out"] or ""):
        return NotImplemented
    text, given = conversation.memory["search"]
    if re.fullmatch(_PART_OF_DAY, match["only"] or "", re.I):
        text = re.sub(rf"(?i)^{_PART_OF_DAY}, ", "", text)  # "afternoons", after "mornings"
    # At the end, "after 2" would be read as part of an earlier "not on monday".
    text = (
        f"{match['only']}, {text}"
        if match["only"]
        else f"{text}, not {match['no'] or match['out']}"
    )
    return search(conversation, text, **given)


@intent(
    r"(?:make it|it(?:'s| is)|only|just|for) (?P<length>.+?)(?: long)?(?: instead)?"
    r"|(?P<bare>.+?)(?: instead)?",
    order=88,
)
def resize(conversation: Conversation, match: re.Match[str]) -> Any:
    if not current_offer(conversation):
        return NotImplemented
    try:
        minutes = read_length(match["length"] or match["bare"])
    except Ambiguous, Unreadable:
        return NotImplemented
    text, given = conversation.memory["search"]
    return search(conversation, text, **given | {"minutes": minutes})


@intent(
    r"(?:(?:show|give)(?: me)? |any |some )?(?:more|others?)(?: options| times| suggestions)?"
    r"|none(?: of (?:those|these|them))?(?: works?)?|anything else|what else|neither",
    "more",
    "offer more times",
    order=58,
)
def more(conversation: Conversation, match: re.Match[str]) -> None:
    if not (offer := current_offer(conversation)):
        raise Refusal("There are no suggestions to add to. Ask for some first.")
    text, given = conversation.memory["search"]
    count = min(len(offer["options"]) + _MORE_AT_ONCE, _MOST)
    search(conversation, text, **given | {"count": count})


@intent(
    r"(?:(?:what|how) about|try|or|maybe|make it|i(?:'d| would) (?:rather|prefer)) (?P<when>.+?)"
    r"(?: instead)?|(?P<bare>.+) instead",
    order=90,
)
def look_elsewhere(conversation: Conversation, match: re.Match[str]) -> Any:
    if not (offer := current_offer(conversation)):
        return NotImplemented
    text = match["when"] or match["bare"]
    return search(conversation, text, **carried_over(offer, text))


@intent(rf".*(?:{_ABOUT_TIME}).*", order=99)
def find_unasked(conversation: Conversation, match: re.Match[str]) -> Any:
    """The last resort, so a word that it cannot place means that the line is about other things."""
    try:
        return search(conversation, match[0], **context_of(conversation, match[0]))
    except Refusal as refusal:
        if str(refusal).startswith("I did not understand"):
            return NotImplemented
        raise
