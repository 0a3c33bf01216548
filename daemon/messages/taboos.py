"""Habits: what never happens in the calendar, offered as firm rules."""

from pydantic import Field

from .base import Command, Record, Reply


class Habit(Record):
    number: int = Field(description="It stays the same for as long as the offer stands.")
    rule: str = Field(description="The firm rule, in words.")
    expected: float = Field(description="The meetings that chance alone would have put there.")


class Habits(Reply):
    habits: list[Habit]
    doubts: list[str] = Field(description="Faults in the calendars. Nothing new is offered then.")


class ReviewHabits(Command[Habits]):
    """Look through the last year again, and list the habits that await an answer."""

    topic = "agenda/habits"


class AnswerHabit(Command[Reply]):
    """Make a habit a firm rule, or have it never offered again."""

    topic = "agenda/answer-habit"
    number: int = Field(ge=1, le=10**9)
    accept: bool
