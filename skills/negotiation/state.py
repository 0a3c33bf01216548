"""What the organiser's assistant keeps: each negotiation, and what it knows of each colleague."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from ...daemon.messages.learning import SeenTransition
from ...daemon.messages.negotiation import Brief, Candidate, SentMail
from ...daemon.service import Context
from ...learners.scheduling.agreement import Acquaintance
from ...learners.scheduling.intervals import Interval, lasting
from ...learners.scheduling.wording import Wording
from .model import Step

Stage = Literal[
    "surveying",  # the organiser's agenda is asked for its free times
    "choosing",
    "ranking",  # the peers are asked for ranks
    "holding",  # the organiser's agenda is asked to hold a time, before anyone else hears of it
    "confirming",  # everyone with an assistant is asked to hold and confirm it
    "booking",  # it is agreed, and the organiser's agenda is asked to book it
    "inviting",  # the others are asked by mail
    "closed",
]


@dataclass
class Vigil:
    """Waiting for one person: the situation as it is for her, and the step taken in it."""

    state: frozenset[str]
    step: Step = "wait"
    reminders: int = 0


@dataclass
class Search:
    """One attempt to find a time. The user's asking again starts another."""

    candidates: list[Candidate] = field(default_factory=list)
    # By person and start. None: not possible.
    gains: dict[str, dict[datetime, float | None]] = field(default_factory=dict)
    offered: list[datetime] = field(default_factory=list)
    counters: list[datetime] = field(default_factory=list)
    refused: list[datetime] = field(default_factory=list)
    polled: datetime | None = None
    polls: int = 0
    proposals: int = 0
    rounds: int = 0  # the polls, and the proposals that went to the guests
    invitations: int = 0
    reminders: int = 0
    silent: list[str] = field(default_factory=list)  # once for each question that lapsed
    widened: bool = False
    obstacle: str = ""  # to the organiser's grants


@dataclass
class Negotiation:
    """Changed in place, and put back in its table before the handler ends."""

    brief: Brief
    search: Search = field(default_factory=Search)
    stage: Stage = "surveying"
    awaited: dict[str, Vigil] = field(default_factory=dict)
    times: tuple[datetime, ...] = ()
    proposal: datetime | None = None
    choices: tuple[datetime, ...] = ()  # for the organiser: the proposal, and others as good
    deadline: datetime | None = None  # for those awaited; a proposal is held until then
    agreed: datetime | None = None
    revision: int = 0
    step: int = 0
    called: dict[str, int] = field(default_factory=dict)  # the step that each last got
    invited: datetime | None = None
    fallbacks: tuple[datetime, ...] = ()  # named in the invitation, in case its time does not suit
    drafted: bool = False  # no mail server: the user sends the mails herself
    cancelled: bool = False
    progress: str = ""

    @property
    def uid(self) -> str:
        return self.brief.meeting

    @property
    def guests(self) -> tuple[str, ...]:
        return self.brief.peers + self.brief.mailed

    def at(self, start: datetime) -> Interval:
        return lasting(start, self.brief.minutes)


class Desk:
    def __init__(self, context: Context) -> None:
        self.settings, self.new_id, store = context.settings, context.new_id, context.store
        self.me, self.zone = self.settings.me, self.settings.zone
        self.words = Wording(self.zone, self.settings.twelve_hour)
        self.negotiations = store.table("negotiations", Negotiation)
        self.acquaintances = store.table("acquaintances", Acquaintance)
        self.debts = store.table("debts", float)
        self.mails = store.table("mails", SentMail)
        # By the name of a model: its policy, or an empty one while the planner works on it.
        self.policies = store.table("policies", dict[str, Any])
        self.unreported = store.table("unreported", list[SeenTransition])
