"""Pairing with colleagues' assistants, and the two letters that pass between them.

A letter states its sender's whole position on one meeting, so only the newest ever matters.
"""

from typing import Annotated, Literal

from pydantic import Field

from ...config.settings import Address
from .agenda import Minutes
from .base import Command, Event, Instant, Line, Query, Record, Reply

MAX_TIMES = 20
MAX_GUESTS = 30
MAX_TITLE = 200

MeetingId = Annotated[str, Field(pattern=r"^[0-9a-f]{16,32}@paribus$")]
Count = Annotated[int, Field(ge=0, le=1_000_000)]
Verdict = Literal["held", "accepted", "refused"]


class Call(Record):
    """From the organiser. With nothing agreed, proposed or asked, the meeting is off."""

    kind: Literal["call"] = "call"
    meeting: MeetingId
    step: Count = Field(description="Grows with each call.")
    title: Line = Field(max_length=MAX_TITLE)
    minutes: Minutes
    guests: tuple[Address, ...] = Field(max_length=MAX_GUESTS)
    agreed: Instant | None = Field(None, description="The start at which the meeting stands.")
    revision: Count = Field(0, description="How often it has moved.")
    proposal: Instant | None = Field(None, description="A start to hold and confirm.")
    hold_until: Instant | None = None
    reminders: Count = 0
    times: tuple[Instant, ...] = Field((), max_length=MAX_TIMES, description="Starts to rank.")


class Rank(Record):
    start: Instant
    rank: int | None = Field(ge=1, le=MAX_TIMES, description="1 is best. Null: not possible.")


class Stance(Record):
    """From a guest, in answer to the call with this `step`."""

    kind: Literal["stance"] = "stance"
    meeting: MeetingId
    step: Count
    ranks: tuple[Rank, ...] | None = Field(None, max_length=MAX_TIMES)
    proposal: Verdict | None = None
    agreed: Literal["booked", "refused"] | None = None
    left: bool = Field(False, description="She will not come at any time.")


Letter = Annotated[Call | Stance, Field(discriminator="kind")]


class SendLetter(Command[Reply]):
    """Send a letter until the peer has it, or a newer one on the same meeting replaces it."""

    topic = "peers/send"
    internal = True
    peer: Address
    letter: Letter


class SentLetter(Record):
    at: Instant
    peer: str
    letter: Letter


class SentLetters(Reply):
    letters: list[SentLetter]


class ListSentLetters(Query[SentLetters]):
    topic = "peers/sent"
    internal = True
    key: str
    since: Instant
    whom: str


class PairingCode(Reply):
    code: str


class GetPairingCode(Command[PairingCode]):
    """Ask for the code that colleagues need to pair with you. It holds your public key."""

    topic = "peers/code"


class Pair(Command[Reply]):
    """Pair with a colleague. This grants answering her assistant with ranks."""

    topic = "peers/pair"
    code: str = Field(max_length=2000)


class Unpair(Command[Reply]):
    """Stop reading a colleague's letters, and sending her any."""

    topic = "peers/unpair"
    address: Address


class PeerState(Record):
    address: str
    heard: bool = Field(description="Whether anything has come from her assistant.")
    undelivered: int = Field(description="Letters that it has not acknowledged.")


class Peers(Reply):
    peers: list[PeerState]
    dropped: dict[str, int] = Field(description="Packets dropped since the start, by cause.")


class ListPeers(Query[Peers]):
    """Ask who is paired."""

    topic = "peers/list"


class PairingChanged(Event):
    address: str
    paired: bool
