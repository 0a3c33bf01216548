"""Asking about, correcting and teaching preferences in the chat."""

import re
from typing import Any

from ....config.refusal import Refusal
from ...answers import DONT_CARE, read_answer
from ...offers import booking_of
from ..conversation import Conversation, intent

_NUMBERS = (
    r"(?:(?:rules?|preferences?|numbers?) |#)?(?P<numbers>\d{1,3}(?:(?:,| and|, and) \d{1,3})*)"
)
_LESSON = 5  # questions


@intent(
    r"what (?:have|did) you learn(?:ed|t)?(?: about me| so far)?|what do you know about me"
    r"|(?:(?:show|list|what are)(?: me)? )?(?:my )?(?:prefs|preferences|habits)",
    "what have you learned?",
    "list your habits, with the evidence",
    order=20,
)
def learned(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/preferences")
    conversation.listed = "preferences"


def _correct(conversation: Conversation, match: re.Match[str], action: str) -> Any:
    if conversation.listed == "times" and conversation.offer and action == "drop":
        return _refuse_times(conversation, match)
    if conversation.listed != "preferences":
        raise Refusal('Ask "what have you learned?" first, so that the number is clear.')
    for number in re.findall(r"\d+", match["numbers"]):
        conversation.relay("agenda/correct-preference", number=int(number), action=action)
    return None


def _refuse_times(conversation: Conversation, match: re.Match[str]) -> None:
    for number in re.findall(r"\d+", match["numbers"]):
        conversation.relay("agenda/feedback", **_offered(conversation, number, "than"))


def _offered(conversation: Conversation, number: str, field: str) -> dict[str, Any]:
    booking = booking_of(conversation.offer, int(number))
    return {key: booking[key] for key in ("minutes", "title", "people")} | {field: booking["start"]}


@intent(
    rf"{_NUMBERS} (?:is|are) (?:wrong|bad|not true|not right|false)",
    "2 is wrong",
    'drop a habit; or "pin 2", "flip 2"',
    order=20,
    acts=True,
)
def wrong(conversation: Conversation, match: re.Match[str]) -> Any:
    return _correct(conversation, match, "drop")


@intent(
    rf"{_NUMBERS} (?:is|are) (?:(right|correct|true)|backwards|the other way a?round)",
    order=20,
    acts=True,
)
def judged(conversation: Conversation, match: re.Match[str]) -> Any:
    if conversation.listed == "times":
        raise Refusal("To book a time, type just its number.")
    return _correct(conversation, match, "pin" if match[2] else "reverse")


_ACTIONS = {
    **dict.fromkeys(("forget", "drop", "remove", "delete"), "drop"),
    **dict.fromkeys(("reverse", "correct", "flip"), "reverse"),
    **dict.fromkeys(("restore", "unpin"), "restore"),
    **dict.fromkeys(("pin", "keep"), "pin"),
}


@intent(rf"(?P<verb>{'|'.join(_ACTIONS)}) {_NUMBERS}", order=35, acts=True)
def ordered(conversation: Conversation, match: re.Match[str]) -> Any:
    action = _ACTIONS[match["verb"].casefold()]
    if conversation.listed not in ("preferences", None) and action == "drop":
        return NotImplemented
    return _correct(conversation, match, action)


@intent(
    r"i(?:'d| would)? (?:(?:really|usually|generally|much|strongly) )?"
    r"(?:prefer|rather|(?<!'d )(?<!would )(?:like|love)|dislike|hate|avoid"
    r"|(?:don'?t|do not) (?:really )?(?:like|enjoy))\b.+",
    "I prefer mornings for one-to-ones",
    "state a preference",
    order=38,
    acts=True,
)
def state(conversation: Conversation, match: re.Match[str]) -> Any:
    # Just after some suggestions, "I'd prefer 2" or "I'd rather Friday" is about this meeting.
    if conversation.listed == "times" and re.match(r"(?i)i'd|i would|.* \d$", match[0]):
        return NotImplemented
    conversation.relay("agenda/state-preference", text=match[0])
    return None


@intent(
    r"(?:(?:(?:which|what) )?(?:do|would) i (?:prefer|like(?: better| more)?|rather)"
    r"|(?:which|what) is better)[,:]? (?P<sides>.+)",
    "do I prefer mornings or afternoons?",
    "compare two kinds of time",
    order=20,
)
def compare(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/compare", text=match["sides"])


@intent(
    r"(?:(?:what|when)(?:'s| is| are) )?(?:my|the) (?:best|favou?rite|preferred) "
    r"(?:time|day|slot)s?(?: of (?:the )?(?:day|week))?(?P<what>.*)"
    r"|when do i (?:prefer|like)(?P<which>.*)",
    order=20,
)
def best(conversation: Conversation, match: re.Match[str]) -> Any:
    what = match["what"] or match["which"] or ""
    if re.search(r"(?i)\b(?:next|this|today|tomorrow|week|month)\b", what):
        return NotImplemented  # a request for free times
    conversation.relay("agenda/best-time", text=what)
    return None


@intent(
    r"why (?:is )?(?:option |#)?(\d{1,3}) (?:(?:ranked )?(?:over|above|before|ahead of)"
    r"|(?:rather|better|higher) than|(?:and )?not|instead of) (?:option |#)?(\d{1,3})",
    "why 1 over 2?",
    "what ranked one time above another",
    order=20,
)
def why_over(conversation: Conversation, match: re.Match[str]) -> None:
    both = _offered(conversation, match[1], "first") | _offered(conversation, match[2], "second")
    zone = (conversation.offer or {}).get("other_zone")
    conversation.relay("agenda/why-over", other_zone=zone, **both)


@intent(r"(?P<when>.+) would(?: have|'ve) been better", order=20, acts=True)
def better(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/feedback", text=match["when"])


@intent(
    r"teach(?: you)?|ask me(?: something| a question| some questions| questions)?",
    "teach",
    "answer a few questions about times",
    order=20,
)
def teach(conversation: Conversation, match: re.Match[str]) -> None:
    _pose(conversation, _LESSON)


def _pose(conversation: Conversation, left: int) -> None:
    question = conversation.relay("agenda/question")

    def take(line: str) -> bool:
        if line.lower() in ("stop", "enough", "done"):
            conversation.say("All right.")
        elif answer := read_answer(line):
            conversation.relay("agenda/answer-question", answer=answer, key=question["key"])
            if left > 1:
                _pose(conversation, left - 1)
        else:
            return False
        return True

    if question["key"]:
        conversation.listed = "question"
        conversation.expect(take)


@intent(rf"[a-d]|skip|{DONT_CARE}", order=20)
def answer_unprompted(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/answer-question", answer=read_answer(match[0]))


@intent(r"backtest|how (?:good|accurate) are you", order=20)
def backtest(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/backtest")
