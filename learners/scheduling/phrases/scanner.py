"""A cursor over a phrase, and the two ways in which reading it can fail."""

import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache, wraps
from typing import Concatenate, Literal

MAX_CHARACTERS = 500
_ANY_MONDAY = datetime(2001, 1, 1, tzinfo=UTC)  # for lengths and weekly rules, which need no date

_SMALL = "one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: n for n, word in enumerate(_SMALL.split(), 1)} | {
    "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90,
}  # fmt: skip
SMALL = _SMALL.replace(" ", "|")
NUMBER = rf"\d{{1,4}}|(?:twenty|thirty|forty|fifty)[- ]five|{'|'.join(_NUMBERS)}"

_PLAIN = str.maketrans("‐‑‒–—−“”„«»‘’", "------" + '"' * 5 + "''")
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class Unreadable(ValueError):
    """The phrase, or a part of it that may matter, was not understood."""


class Ambiguous(ValueError):
    """The phrase has several readings. Each option is the whole phrase, reworded to have one."""

    def __init__(self, question: str, options: Sequence[str]) -> None:
        super().__init__(question, tuple(options))
        self.question, self.options = question, tuple(options)

    def __str__(self) -> str:
        return f"{self.question} Say {' or '.join(f'“{option}”' for option in self.options)}."


def number(text: str) -> int:
    """The value of a match of `NUMBER`."""
    return int(text) if text.isdecimal() else sum(_NUMBERS[w] for w in re.split("[- ]", text))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    # A match may not stop inside a word, a possessive, or a figure such as 3:30.
    return re.compile(rf" ?(?:{pattern})(?!(?<=\w)(?:\w|'s\b))(?!(?<=\d)[:./]\d)")


class Scanner:
    """Patterns see lower-case text with single blanks; `text` keeps the user's capitals.

    `purpose` settles what only the kind of sentence can: "after 8" is in the morning for a
    meeting and in the evening for a ban, and "10h" is a clock time except for a task.
    """

    def __init__(
        self,
        text: str,
        now: datetime = _ANY_MONDAY,
        purpose: Literal["meeting", "ban", "task"] = "meeting",
    ) -> None:
        if len(text) > MAX_CHARACTERS:
            raise Unreadable(f"That is over {MAX_CHARACTERS} characters long.")
        for fraction, plain in (("½", " 1/2"), ("¼", " 1/4"), ("¾", " 3/4")):
            text = text.replace(fraction, plain)
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN)
        self.text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
        self.lower = self.text.translate(_LOWER)
        self.now, self.today, self.purpose = now, now.date(), purpose
        self.at = 0

    @property
    def done(self) -> bool:
        return self.at >= len(self.text)

    def peek(self, pattern: str) -> re.Match[str] | None:
        return _compiled(pattern).match(self.lower, self.at)

    def take(self, pattern: str) -> re.Match[str] | None:
        if match := self.peek(pattern):
            self.at = match.end()
        return match

    def follows(self, pattern: str) -> bool:
        """Whether the words just before the cursor match."""
        return bool(re.search(rf"\b(?:{pattern}) ?$", self.lower[: self.at]))

    def since(self, start: int) -> str:
        return self.text[start : self.at].strip()

    def ask(self, question: str, start: int, *replacements: str) -> Ambiguous:
        """A question about the words from `start` to the cursor."""
        before, after = self.text[:start], self.text[self.at :]
        gap = " " if after[:1].isalnum() else ""
        options = [" ".join(f"{before} {words}{gap}{after}".split()) for words in replacements]
        return Ambiguous(question, options)


def attempt[**P, T](
    read: Callable[Concatenate[Scanner, P], T | None],
) -> Callable[Concatenate[Scanner, P], T | None]:
    """Put the cursor back when a reader finds nothing."""

    @wraps(read)
    def reader(scanner: Scanner, /, *args: P.args, **kwargs: P.kwargs) -> T | None:
        start = scanner.at
        found = read(scanner, *args, **kwargs)
        if found is None:
            scanner.at = start
        return found

    return reader
