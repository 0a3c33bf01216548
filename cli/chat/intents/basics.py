"""Help, leaving, undo and the diary."""

import re
import shutil
import textwrap

from ...client import ask
from ...pictures.diary import draw_diary
from ..conversation import Conversation, intent, known_intents


@intent(r"help|\?+|what can (?:you do|i (?:say|ask|do))", order=10)
def show_help(conversation: Conversation, match: re.Match[str]) -> None:
    helpful = [(known.example, known.about) for known in known_intents() if known.example]
    column = max(len(example) for example, _ in helpful) + 2
    width = shutil.get_terminal_size().columns
    for example, about in helpful:
        if column + len(about) <= width:
            conversation.say(f"{example:{column}}{about}")
        else:
            below = textwrap.fill(about, width, initial_indent="    ", subsequent_indent="    ")
            conversation.say(f"{example}\n{below}".rstrip())


@intent(r"quit|exit|bye|goodbye|:?q", order=10)
def leave(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.finished = True


@intent(r"hi|hello|hey|good (?:morning|afternoon|evening)|thanks?(?: you)?", order=10)
def greet(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.say('Ask for a time, such as "45 min next tuesday after 2", or type "help".')


@intent(r"undo(?: (?:that|it))?|oops|take (?:that|it) back", "undo", "take back the last thing", 10)
def undo(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/undo")


@intent(
    r"(?:(?:show|draw)(?: me)? (?:my |the )?(?:(?:agenda|calendar|schedule|diary)\b)?"
    r"|(?:my )?(?:agenda|calendar|diary)\b|my schedule\b|(?:my )?(?=(?:day|week)$)|(?=today$)"
    r"|what(?:'s| is) (?:on|happening)\b(?: my (?:agenda|calendar))?"
    r"|what(?:'s| is) my (?:agenda|schedule)\b"
    r"|what (?:meetings )?(?:do i have|have i got|am i doing)\b(?: on)?)\s*(?:for )?(?P<when>.*)",
    "what's on next week?",
    "draw a day or a week",
    order=80,
)
def show_diary(conversation: Conversation, match: re.Match[str]) -> None:
    when = match["when"].lower()
    text = "" if when in ("day", "week") else when
    draw_diary(ask("agenda/diary", text=text, week=when == "week"))
