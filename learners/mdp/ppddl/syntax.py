"""PPDDL text as nested lists that remember where they were written."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from ..errors import PlanningError

MAX_CHARACTERS = 8_000_000
MAX_DEPTH = 100

type Warn = Callable[[str], None]

_TOKEN = re.compile(r"[()]|[^\s()]+")
_LINE_END = re.compile(r"\r\n?|\n")


class PPDDLError(PlanningError):
    """A file that cannot be read: `file:line: cause`."""


class Form(list["Form | str"]):
    """A parenthesised list. Its words are in lower case."""

    __slots__ = ("file", "line")

    def __init__(self, file: str, line: int, items: Sequence[Form | str] = ()) -> None:
        super().__init__(items)
        self.file, self.line = file, line

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""

    def at(self, message: str) -> str:
        return f"{self.file}:{self.line}: {message}"

    def error(self, message: str) -> PPDDLError:
        return PPDDLError(self.at(message))

    def arguments(self, count: int) -> list[Form | str]:
        if len(self) != count + 1:
            raise self.error(
                f"{self.head} takes {count} argument{'s' * (count != 1)}, not {len(self) - 1}"
            )
        return self[1:]

    def word(self, item: Form | str) -> str:
        if isinstance(item, Form):
            raise item.error(f"expected a name in ({self.head} …), not ({item.head} …)")
        return item

    def form(self, item: Form | str) -> Form:
        if isinstance(item, str):
            raise self.error(f"expected something in parentheses, not {item}")
        return item


def parse(text: str, file: str) -> list[Form]:
    if len(text) > MAX_CHARACTERS:
        raise PPDDLError(f"{file}: longer than the limit of {MAX_CHARACTERS:,} characters")
    top = current = Form(file, 1)
    enclosing: list[Form] = []
    for number, line in enumerate(_LINE_END.split(text.lower()), 1):
        # Files joined end to end keep their byte order marks.
        tokens = _TOKEN.findall(line.partition(";")[0].replace("\ufeff", " "))
        joined = "".join(tokens)
        if "\ufffd" in joined or "\0" in joined:
            raise Form(file, number).error("this is not UTF-8 text: save the file as UTF-8")
        if not joined.isprintable():
            odd = next(character for character in joined if not character.isprintable())
            raise Form(file, number).error(f"unexpected character U+{ord(odd):04X}")
        for token in tokens:
            if token == "(":
                enclosing.append(current)
                current = Form(file, number)
                enclosing[-1].append(current)
                if len(enclosing) > MAX_DEPTH:
                    raise current.error(f"nested more than {MAX_DEPTH} deep")
            elif not enclosing:
                raise Form(file, number).error(f"unexpected {token[:40]!r} outside (define …)")
            elif token == ")":
                current = enclosing.pop()
            else:
                current.append(token)
    if enclosing:
        raise _unclosed(current).error("a parenthesis opened here is never closed")
    return [top.form(item) for item in top]


def _unclosed(form: Form) -> Form:
    """The likeliest culprit: a section that has swallowed the next one, or the innermost list."""
    for item in form:
        if isinstance(item, Form) and item.head.startswith(":") and _swallows(item):
            return item
    return form


def _swallows(form: Form) -> bool:
    inner = (item for item in form if isinstance(item, Form))
    return any(item.head.startswith(":") or _swallows(item) for item in inner)


def typed_list(form: Form, start: int, warn: Warn) -> list[tuple[str, tuple[str, ...]]]:
    """`a b - t c` as each name with its types, of which `either` gives several."""
    typed: list[tuple[str, tuple[str, ...]]] = []
    waiting: list[str] = []
    items = iter(form[start:])
    for item in items:
        word = form.word(item)
        if not word.startswith("-"):
            waiting.append(word)
            continue
        kind = word[1:] or next(items, None)
        if word != "-":
            warn(form.at(f"read {word} as - {kind}"))
        if isinstance(kind, Form) and kind.head == "either":
            kinds = tuple(kind.word(option) for option in kind[1:])
        elif isinstance(kind, str):
            kinds = (kind,)
        else:
            raise form.error("expected a type after -")
        typed += [(name, kinds) for name in waiting]
        waiting = []
    return typed + [(name, ("object",)) for name in waiting]
