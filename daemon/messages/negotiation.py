"""Agreeing on meetings with colleagues. docs/negotiation.md is the guide."""

from typing import Literal

from pydantic import Field

from ...config.settings import Address
from .agenda import Minutes, People
from .base import Command, Day, Event, Instant, Line, Query, Record, Reply
from .mail import SendMail
from .peers import Call, MeetingId, SentLetter, Stance

_WHICH = "Its number, its uid, or part of its title."


class Arrangement(Reply):
    number: str | None = Field(None, description="Null for a dry run.")
    uid: str | None = None


class ArrangeMeeting(Command[Arrangement]):
    """Agree on a time with colleagues: with their assistants if paired, otherwise by mail."""

    topic = "agenda/meeting/arrange"
    text: Line = Field("", description="Everyday words: `an hour next week with a@example.org`.")
    minutes: Minutes | None = None
    from_day: Day | None = Field(None, description="The first local date.")
    to_day: Day | None = Field(None, description="The local date after the last.")
    title: Line = Field("", description="The guests see it.")
    people: People = Field((), description="Mail addresses.")
    dry_run: bool = Field(False, description="Only say what would be sent, and to whom.")


class MoveMeeting(Command[Arrangement]):
    """Look for another time. The meeting stays where it is until everyone has agreed."""

    topic = "agenda/meeting/move"
    which: Line = Field(min_length=1, description=_WHICH)
    text: Line = Field("", description="When, in words. By default, within the same dates.")
    dry_run: bool = Field(False, description="Only say what would be sent, and to whom.")


class AnswerMeeting(Command[Arrangement]):
    """Confirm or turn down a proposed time, or a peer's request past its daily budget."""

    topic = "agenda/meeting/answer"
    which: Line = Field("", description=f"{_WHICH} By default, the only one that waits.")
    accept: bool
    option: int | None = Field(None, ge=1, description="One of the times that were listed.")


class LeaveMeeting(Command[Reply]):
    """Cancel a meeting that you organise, or withdraw from another's. The others are told."""

    topic = "agenda/meeting/cancel"
    which: Line = Field(min_length=1, description=_WHICH)


class MeetingState(Record):
    number: str
    uid: str
    title: str
    organiser: str
    start: Instant | None = Field(description="Where it is booked, if it is.")
    proposal: Instant | None = Field(description="A start that is held for it.")
    needs_answer: bool
    options: list[Instant] = Field(description="The starts that `option` chooses from.")


class Meetings(Reply):
    meetings: list[MeetingState]


class ListMeetings(Query[Meetings]):
    """Ask for the coming meetings that were agreed with colleagues, and those being agreed."""

    topic = "agenda/meetings"


class SentMail(Record):
    at: Instant
    mail: SendMail


class Shared(Reply):
    letters: list[SentLetter] = Field(description="As they were encrypted, oldest first.")
    mails: list[SentMail]


class ListShared(Query[Shared]):
    """Ask exactly what was sent to colleagues to arrange meetings."""

    topic = "negotiation/shared"
    whom: Line = Field("", description="An address, or part of one. By default, everyone.")
    days: int = Field(7, ge=1, le=60)


class NegotiationEnded(Event):
    """A meeting that you organise was agreed, or the search ended. A later refusal reopens it."""

    topic = "event/negotiation-ended"
    uid: str
    outcome: Literal["agreed", "unanswered", "no time", "cancelled"]
    start: Instant | None = Field(description="Where the meeting now stands.")
    rounds: int = Field(description="Requests for ranks, plus times proposed.")
    reminders: int


class Brief(Record):
    meeting: MeetingId
    title: Line
    minutes: Minutes
    peers: tuple[Address, ...]
    mailed: tuple[Address, ...]


class Negotiate(Command[Reply]):
    """From the agenda: find a time for this meeting, or another time."""

    topic = "negotiation/open"
    internal = True
    brief: Brief


class Candidate(Record):
    start: Instant
    score: float
    # How far it lies outside the dates that the user asked for.
    hours_outside: float = 0


class Candidates(Reply):
    candidates: list[Candidate]


class Survey(Query[Candidates]):
    """From the negotiation: at which times the organiser could meet, and how gladly."""

    topic = "agenda/meeting/survey"
    internal = True
    meeting: MeetingId
    also: tuple[Instant, ...] = ()


class Attend(Command[Reply]):
    """A call has come, from a peer or from the user's own negotiation service."""

    topic = "agenda/meeting/call"
    internal = True
    organiser: Address
    call: Call
    obstacle: Line = Field("", description="Why no grant may confirm the proposal.")
    choices: tuple[Instant, ...] = Field((), description="The proposal, and others about as good.")


class TakeStance(Command[Reply]):
    """A stance has come, from a peer or from the user's own agenda."""

    topic = "negotiation/stance"
    internal = True
    guest: Address
    stance: Stance
    instead: Instant | None = Field(None, description="The organiser took another of the choices.")


class NoteProgress(Command[Reply]):
    """From the negotiation: how things stand, for the organiser's list."""

    topic = "agenda/meeting/progress"
    internal = True
    meeting: MeetingId
    progress: str
    alternatives: tuple[Instant, ...] = ()
    announce: bool = False
