"""Reading an answer to "which would you take?", in `paribus teach` and in the chat."""

import re

DONT_CARE = r"(?:i )?(?:don['’]?t|do not)[ -](?:care|mind)|either|any|whichever|no preference"


def read_answer(line: str) -> str | None:
    """The `answer` field of `agenda/answer-question`, or None if the line is no answer."""
    line = line.strip("\ufeff \t\r\n.!)").lower()
    if re.fullmatch(DONT_CARE, line):
        return "dont-care"
    if line in ("1", "2", "3", "4"):
        return "abcd"[int(line) - 1]
    return line if line in ("a", "b", "c", "d", "skip") else None
