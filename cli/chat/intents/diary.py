"""Looking at the diary."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ....daemon.clock import WallClock
from ...client import ask
from ...pictures.diary import draw_diary
from ..conversation import Conversation, intent
from ..search import current_offer

_DIARY = r"(?:agenda|calendar|schedule|diary)\b"
_AHEAD, _SHOWN = "the next 8 weeks", 3


@intent(
    rf"(?:(?:show|draw)(?: me)? (?:my |the )?(?:{_DIARY})?"
    r"|(?:my )?(?:agenda|calendar|diary)\b|my schedule\b|(?:my )?(?=(?:day|week)$)"
    rf"|what(?:'?s| is| was) (?:(?:on|happening|planned)\b|(?=today|tomorrow|(?:in )?my {_DIARY}))"
    rf"(?: ?(?:in )?my {_DIARY})?"
    r"|what (?:meetings )?(?:do i have|have i got|am i doing|did i (?:do|have))\b(?: on)?"
    r"|(?:(?:do i have|have i got|is there) )?any(?:thing| meetings)(?: on| planned)?(?! else)"
    r"|(?:how busy )?am i(?: busy)?(?<!^am i)|how busy is"
    r"|(?:how|what)(?:'s| is| does) (?:my )?(?=.* look))"
    r"\s*(?:for )?(?P<when>.*?)(?: look(?:ing)?(?: like)?)?",
    "what's on next week?",
    "draw a day or a week",
    order=80,
)
def show_diary(conversation: Conversation, match: re.Match[str]) -> None:
    when = re.sub(rf"{_DIARY}|^meetings\b", "", match["when"].lower()).strip()
    text = "" if when in ("day", "week") else when
    draw_diary(ask("agenda/diary", text=text, week=when == "week"))


@intent(r"(?P<when>today|tomorrow|yesterday|(?:this|next|last) week)", order=80)
def show_bare_days(conversation: Conversation, match: re.Match[str]) -> Any:
    if current_offer(conversation):
        return NotImplemented  # it is where to look instead
    return show_diary.respond(conversation, match)


def _coming() -> Iterator[tuple[dict[str, Any], str]]:
    now = WallClock().now()
    for day in ask("agenda/diary", text=_AHEAD)["days"]:
        for entry in day["entries"]:
            if datetime.fromisoformat(entry["end"]) > now:
                yield entry, f"{day['heading']} {entry['line']}"


@intent(
    r"(?:what|when)(?:'?s| is) (?:up )?(?:my |the )?next(?P<meeting> meeting| appointment)?|next"
    r"|what should i (?:do|work on|be doing)(?: now| next)?|what now",
    "what's next?",
    "the next things in your diary",
    order=45,
)
def show_next(conversation: Conversation, match: re.Match[str]) -> None:
    unwanted = ("free", "task") if match["meeting"] else ("free",)
    lines = [line for entry, line in _coming() if entry["kind"] not in unwanted]
    conversation.say("\n".join(lines[:_SHOWN]) or f"Nothing in {_AHEAD}.")


@intent(r"(?:when|what time)(?:'?s| is) (?:my |the )?(?:next )?(?P<what>(?!it$).+)", order=81)
def show_when(conversation: Conversation, match: re.Match[str]) -> Any:
    words = match["what"].casefold().strip('"').split()
    lines = [
        line for entry, line in _coming() if all(w in entry["title"].casefold() for w in words)
    ]
    if not lines and re.search(r"(?i)\b(?:time|slot|free|good|best)\b", match["what"]):
        return NotImplemented  # a request for free times
    conversation.say("\n".join(lines[:_SHOWN]) or f'Nothing like "{match["what"]}" in {_AHEAD}.')
    return None
