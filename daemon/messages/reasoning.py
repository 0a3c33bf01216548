"""Why a time will not do, and what would happen otherwise. Neither changes anything."""

from typing import Literal

from pydantic import Field

from .agenda import Minutes, People, Span
from .base import Instant, Line, Query, Record, Reply

_POSSIBLE = "Null if the solver's time ran out, so that it is not known."


class Cause(Record):
    kind: Literal["event", "task", "rule", "hours"]
    name: str


class Explanation(Reply):
    start: Instant
    end: Instant
    possible: bool | None = Field(description=_POSSIBLE)
    conflict: list[Cause] = Field([], description="Together they forbid it.")
    minimal: bool = Field(True, description="False if time ran out, so that smaller sets may do.")
    ways_out: list[list[Cause]] = Field([], description="Sets to move or drop, cheapest first.")
    doubts: list[str] = Field([], description="Why time that looks free may not be.")


class WhyNot(Query[Explanation]):
    """Ask whether a meeting could be honoured and, if not, what forbids it."""

    topic = "agenda/why-not"
    text: Line = Field("", description="Everyday words: `wednesday at 3 for an hour`.")
    start: Instant | None = Field(None, description="In place of a time in `text`.")
    minutes: Minutes | None = Field(None, description="Unless `text` gives a length.")
    title: Line = ""
    people: People = Field((), description="Mail addresses.")
    location: Line = ""
    offered: tuple[Instant, ...] = Field((), max_length=500, description="Starts, best first.")
    near: Span | None = Field(None, description="Bare weekdays and hours lie in this period.")


class Consequences(Reply):
    hours_unplaced: dict[int, float] = Field(
        description="By task number, those that would not fit."
    )
    blocks_moved: int
    proved: bool = Field(description="False if the solver's time ran out, so that more may fit.")
    possible: bool | None = Field(None, description=f"For `about`. {_POSSIBLE}")


class WhatIf(Query[Consequences]):
    """Ask what would follow from a change."""

    topic = "agenda/what-if"
    text: Line = Field(
        min_length=1, description="`I skip the seminar and the report takes 2h less`."
    )
    about: WhyNot | None = Field(None, description="A meeting to judge under the change.")
