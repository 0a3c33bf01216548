"""The chat without a terminal: lines in, a transcript out."""

from collections.abc import Iterable

from ..client import ask
from ..terminal import say
from .conversation import MAX_LINE, Conversation


def chat_from_lines(lines: Iterable[str]) -> None:
    conversation = Conversation()
    for notice in ask("agenda/notices")["notices"]:
        say(notice)
    for line in lines:
        if line.strip():
            say(f"> {line.strip()[:MAX_LINE]}")
            conversation.hear(line)
        if conversation.finished:
            break
