"""A conversation: which intent a line has, and what the lines before it left open."""

import importlib
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from textwrap import TextWrapper
from typing import Any

from ...config.refusal import Refusal
from ..client import Reply, ask
from ..discovery import module_names
from ..terminal import say
from . import intents
from .wordings import NO, NUMBER, YES, Sentence, number_in, sentences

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
    acts: bool


def intent(
    pattern: str, example: str | None = None, about: str = "", order: int = 50, acts: bool = False
) -> Callable[[Respond], Intent]:
    """`pattern` must match the whole line, in any case and without its last punctuation.

    Lower `order` is tried first. `example` and `about` feed help and completion. An intent that
    `acts` changes something, so a line that ends in a question mark needs a yes first.
    """
    return lambda respond: Intent(pattern, respond, example, about, order, acts)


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
        self.sentence = Sentence("", question=False)
        self.finished = False
        self._follow_up: FollowUp | None = None

    def say(self, text: str) -> None:
        if sys.stdout.isatty():  # or the terminal would break lines inside words and times
            width = shutil.get_terminal_size().columns
            fill = TextWrapper(width, subsequent_indent="   ", break_on_hyphens=False).fill
            text = "\n".join(fill(line) for line in text.splitlines())
        say(text)

    def relay(self, topic: str, /, **fields: Any) -> Reply:
        """Ask a service, and say its answer."""
        reply = ask(topic, **fields)
        self.say(reply["text"])
        return reply

    def expect(self, follow_up: FollowUp) -> None:
        """Await an answer. A number then no longer refers to an earlier list."""
        self._follow_up, self.listed = follow_up, "question"

    def confirm(self, action: Callable[[], object]) -> None:
        """Do `action` if the next line is a yes."""

        def answer(line: str) -> bool:
            if re.fullmatch(YES, line, re.I):
                action()
            elif re.fullmatch(NO, line, re.I):
                self.say("All right.")
            else:
                return False
            return True

        self._follow_up = answer

    def choose(self, question: str, options: list[str], action: Callable[[str], object]) -> None:
        """Ask, and do `action` with the option whose number is the next line."""

        def answer(line: str) -> bool:
            if not (match := re.fullmatch(NUMBER, line, re.I)):
                return False
            if not 1 <= (number := number_in(match, len(options))) <= len(options):
                self.expect(answer)
                raise Refusal(f"Choose a number from 1 to {len(options)}.")
            action(options[number - 1])
            return True

        self.say("\n".join([question, *(f"{n}. {each}" for n, each in enumerate(options, 1))]))
        self.expect(answer)

    def notice(self, text: str) -> None:
        """After a notice that asks something, a yes or a number may be meant for that."""
        if "?" in re.sub(r'"[^"]*"', "", text):
            self._follow_up, self.listed = None, "question"

    def hear(self, line: str) -> bool:
        """Respond to a line. False if it was refused or not understood."""
        try:
            if len(line) > MAX_LINE:
                raise Refusal(f"That line is longer than the limit of {MAX_LINE} characters.")
            for index, sentence in enumerate(sentences(line)):
                if index and self._follow_up:
                    raise Refusal(
                        f'Answer that first; I left out the rest from "{sentence.words}".'
                    )
                self._respond(sentence)
        except Refusal as refusal:
            self.say(str(refusal))
            return False
        return True

    def doubts(self, sentence: Sentence) -> bool:
        """Whether it is a question, which must change nothing. If so, ask whether to obey it."""
        if sentence.question:
            self.say(f'You asked, so I changed nothing. Go ahead with "{sentence.words}"?')
            self.confirm(lambda: self._respond(sentence._replace(question=False)))
        return sentence.question

    def _respond(self, sentence: Sentence) -> None:
        self.sentence = sentence
        follow_up, self._follow_up = self._follow_up, None
        if follow_up and follow_up(sentence.words):
            return
        for candidate in sorted(known_intents(), key=lambda known: known.order):
            if not (match := re.fullmatch(candidate.pattern, sentence.words, re.IGNORECASE)):
                continue
            if candidate.acts and self.doubts(sentence):
                return
            if candidate.respond(self, match) is not NotImplemented:
                return
        self._follow_up = follow_up  # a slip of the finger leaves the question open
        raise Refusal(f'I did not understand "{sentence.words}". Type "help" for examples.')
