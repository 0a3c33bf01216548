"""A conversation: which intent a line has, and what the lines before it left open."""

import importlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from ...config.refusal import Refusal
from ..client import Reply, ask
from ..discovery import module_names
from ..terminal import say
from . import intents

MAX_LINE = 1000

# Returns NotImplemented to let the next intent try.
Respond = Callable[["Conversation", re.Match[str]], Any]
# Gets the next line first, and returns True if that was the answer.
FollowUp = Callable[[str], bool]


@dataclass(frozen=True)
class Intent:
    pattern: str
    respond: Respond
    example: str | None
    about: str
    order: int


def intent(
    pattern: str, example: str | None = None, about: str = "", order: int = 50
) -> Callable[[Respond], Intent]:
    """`pattern` must match the whole line, in any case and without its last punctuation.

    Lower `order` is tried first. `example` and `about` feed help and completion.
    """
    return lambda respond: Intent(pattern, respond, example, about, order)


@cache
def known_intents() -> list[Intent]:
    modules = [importlib.import_module(f"{intents.__name__}.{n}") for n in module_names(intents)]
    return [value for m in modules for value in vars(m).values() if isinstance(value, Intent)]


class Conversation:
    def __init__(self) -> None:
        # The last suggestions, as `agenda/suggest` gave them.
        self.offer: Reply | None = None
        # What the last numbered list held, such as "times" or "preferences": "2" refers to it.
        self.listed: str | None = None
        # For intents that need to remember something of their own.
        self.memory: dict[str, Any] = {}
        self.line = ""
        self.finished = False
        self._follow_up: FollowUp | None = None

    def say(self, text: str) -> None:
        say(text)

    def relay(self, topic: str, /, **fields: Any) -> Reply:
        """Ask a service, and say its answer."""
        reply = ask(topic, **fields)
        self.say(reply["text"])
        return reply

    def expect(self, follow_up: FollowUp) -> None:
        self._follow_up = follow_up

    def confirm(self, action: Callable[[], object]) -> None:
        """Do `action` if the next line is a yes."""

        def answer(line: str) -> bool:
            if re.fullmatch(r"y|yes|yes please|yeah|yep|ok|okay|sure|do it|go ahead", line, re.I):
                action()
            elif re.fullmatch(r"n|no|nope|no thanks|never ?mind|cancel", line, re.I):
                self.say("All right.")
            else:
                return False
            return True

        self.expect(answer)

    def choose(self, options: list[str], action: Callable[[str], object]) -> None:
        """Do `action` with the option whose number is the next line."""

        def answer(line: str) -> bool:
            chosen = {str(number): option for number, option in enumerate(options, 1)}.get(line)
            if chosen is not None:
                action(chosen)
            return chosen is not None

        self.expect(answer)

    def hear(self, line: str) -> bool:
        """Respond to a line. False if it was refused or not understood."""
        try:
            if len(line) > MAX_LINE:
                raise Refusal(f"That line is longer than the limit of {MAX_LINE} characters.")
            for sentence in _sentences(line):
                self._respond(sentence)
        except Refusal as refusal:
            self.say(str(refusal))
            return False
        return True

    def _respond(self, sentence: str) -> None:
        self.line = sentence
        follow_up, self._follow_up = self._follow_up, None
        if follow_up and follow_up(sentence):
            return
        for candidate in sorted(known_intents(), key=lambda known: known.order):
            match = re.fullmatch(candidate.pattern, sentence, re.IGNORECASE)
            if match and candidate.respond(self, match) is not NotImplemented:
                return
        raise Refusal(f'I did not understand "{sentence}". Type "help" for examples.')


def _sentences(line: str) -> list[str]:
    """Split only after a verdict ("2 is wrong. never before 9:30").

    Any other full stop may be part of a title, a date or an abbreviation.
    """
    line = " ".join(line.translate(str.maketrans("‘’“”\ufeff", "''\"\" ")).split())
    parts = re.split(r"(?i)(?:(?<= is wrong)|(?<= is right)|(?<= is correct))[.,;!] ", line)
    trimmed = (part.rstrip(".?! ") or part for part in parts if part)
    return [re.sub(r"(?i)^please,? |,? please$", "", part) for part in trimmed]
