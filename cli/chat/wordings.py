"""What a typed line says, whatever its subject: its sentences, a yes or a no, a number."""

import re
from typing import NamedTuple

YES = (
    r"(?:y|yes|yeah|yep|yup|ok|okay|sure|fine|great|perfect|sounds good|do it|go ahead|confirm)"
    r"(?:,? (?:do (?:it|that)|go ahead|thanks|thank you))?"
)
NO = r"(?:n|no|nope|nah|not now|don'?t|never ?mind(?: that)?|forget it|cancel|stop)(?:,? thanks)?"
NUMBER = r"(?:the )?(?:option |number |#)?(?P<number>[0-9]{1,3}|first|second|third|last)(?: one)?"

_ORDINALS = {"first": 1, "second": 2, "third": 3}
# Any other full stop may be part of a title, a date or an abbreviation.
_BREAK = (
    r"(?:(?:(?<= is wrong)|(?<= is right)|(?<= is correct))[.,;!] "
    r"|[.;!] (?=(?:find|book|cancel|add task|done|accept|decline|what|why)\b))"
    r'(?=[^"]*(?:"[^"]*"[^"]*)*$)'
)
# "No, Thursday" asks for Thursday.
_POLITE = rf"(?:no, (?!thanks|{YES}$))?(?:(?:ok|okay|so|and|also|actually|hey),? )?(?:please,? )?"
_REQUEST = r"(?P<request>(?:can|could|would|will) you (?:please )?(?!reach\b))?"


class Sentence(NamedTuple):
    words: str
    question: bool


def sentences(line: str) -> list[Sentence]:
    """Without courtesies or closing punctuation. "Can you book it?" is not a question."""
    line = " ".join(line.translate(str.maketrans("‘’“”\ufeff", "''\"\" ")).split())
    found = []
    for part in filter(None, re.split(_BREAK, line, flags=re.IGNORECASE)):
        bare = part.rstrip(".?! ") or part
        match = re.fullmatch(rf"{_POLITE}{_REQUEST}(?P<words>.+?)(?:,? please)?", bare, re.I)
        assert match
        found.append(Sentence(match["words"], "?" in part[len(bare) :] and not match["request"]))
    return found


def number_in(match: re.Match[str], count: int) -> int:
    """The value of a match of `NUMBER`, in a list of `count` items."""
    word = match["number"].casefold()
    return int(word) if word.isdecimal() else _ORDINALS.get(word, count)
