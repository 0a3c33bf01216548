"""Seeing, correcting and teaching what Paribus has learned about when you like to meet."""

from typing import Any, Literal

from pydantic import Field

from ...config.settings import ZoneName
from .agenda import Minutes, People, Span
from .base import Command, Event, Instant, Line, Query, Record, Reply


class LearnedRule(Record):
    number: int
    sentence: str
    status: Literal["confident", "tentative", "pinned", "stated", "corrected", "dropped", "lapsed"]
    confidence: float = Field(description="The probability that it holds.")
    agreeing: int = Field(description="The choices that followed it,")
    tested: int = Field(description="of those that could go either way.")
    by_chance: float = Field(description="How many would have followed it by chance.")


class LearnedDependency(Record):
    parent: str
    child: str
    probability: float
    mutual: bool = Field(description="Each sways the other; the net shows one direction.")


class LearnedPreferences(Reply):
    rules: list[LearnedRule]
    dependencies: list[LearnedDependency]
    net: dict[str, Any] = Field(description="The CP-net, in its JSON form.")
    meetings: int = Field(description="How many past meetings it has learned from.")
    choices: int = Field(description="How many picks, answers and pieces of feedback.")


class GetPreferences(Query[LearnedPreferences]):
    """Ask what has been learned. The numbers hold until you ask again."""

    topic = "agenda/preferences"


class CorrectPreference(Command[Reply]):
    """Overrule a learned rule, for good. `restore` takes a correction away."""

    topic = "agenda/correct-preference"
    number: int = Field(description="From the last `agenda/preferences`.")
    action: Literal["drop", "reverse", "pin", "restore"]


class StatePreference(Command[Reply]):
    """Say what you prefer. It holds unless you keep choosing otherwise."""

    topic = "agenda/state-preference"
    text: Line = Field(min_length=1, description="`I prefer mornings for one-to-ones`.")


class GiveFeedback(Command[Reply]):
    """Say that another time would have been better, or just that one was bad. Nothing moves."""

    topic = "agenda/feedback"
    better: Instant | None = Field(None, description="The start that you would have preferred.")
    text: Line = Field("", description="In place of `better`: `friday at 10`, `tuesday morning`.")
    than: Instant | None = Field(None, description="By default, the start of the last booking.")
    minutes: Minutes | None = Field(None, description="By default, as for the meeting at `than`.")
    title: Line = ""
    people: People = ()


class PreferencesChanged(Event):
    """You corrected or taught something, so rankings may differ."""

    topic = "event/preferences-changed"


class Comparison(Reply):
    verdict: Literal["dominates", "incomparable", "likely", "equal", "unknown"]
    winner: Literal[1, 2] | None = Field(
        description="The side that is preferred, if that is known."
    )


class ComparePreferences(Query[Comparison]):
    """Ask which of two kinds of time you prefer."""

    topic = "agenda/compare"
    text: Line = Field(description="`Monday morning or Tuesday afternoon for interviews`.")


class GetBestTime(Query[Reply]):
    """Ask when you best like a kind of meeting, whatever is free."""

    topic = "agenda/best-time"
    text: Line = Field("", description="`for an interview`, `with colleague@example.org`.")


class ExplainOrder(Query[Reply]):
    """Ask why one start ranks above another for a meeting."""

    topic = "agenda/why-over"
    first: Instant
    second: Instant
    minutes: Minutes
    title: Line = ""
    people: People = ()
    other_zone: ZoneName | None = None


class PreferenceQuestion(Reply):
    key: str | None = Field(None, description="None if no answer would change anything.")
    options: list[Span] = Field([], description="Free times, lettered from `a` in `text`.")
    title: str = ""
    people: list[str] = []


class NextPreferenceQuestion(Command[PreferenceQuestion]):
    """Get the question that is open, or else the one whose answer is worth most."""

    topic = "agenda/question"


class PreferenceQuestionPosed(Event):
    """A question is being held for you. Answer it with `agenda/answer-question`."""

    topic = "event/preference-question"
    question: PreferenceQuestion


class AnswerPreferenceQuestion(Command[Reply]):
    """Answer the open question. Nothing is booked."""

    topic = "agenda/answer-question"
    answer: Literal["a", "b", "c", "d", "dont-care", "skip"]
    key: Line | None = Field(None, description="Refuse the answer unless this question is open.")


class BacktestScore(Record):
    method: str
    mean_reciprocal_rank: float
    standard_error: float
    first: float = Field(description="The share of meetings whose time it ranked first.")
    top_five: float


class BacktestResult(Reply):
    meetings: int
    scores: list[BacktestScore]


class Backtest(Command[BacktestResult]):
    """Replay your calendar, predicting each meeting before learning from it. Nothing changes."""

    topic = "agenda/backtest"
    meetings: int = Field(500, ge=10, le=5000, description="How many of the latest to replay.")
