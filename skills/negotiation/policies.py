"""Policies from the planner, and the experience that revises them (Zanuttini 2011, 4.3).

There is one model for strangers, and one for each colleague with a history. Their policies are
fetched as soon as they are computed, so that no negotiation ever waits for the planner.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from ...daemon.messages.base import Failure, Message
from ...daemon.messages.learning import ReportTransitions, SeenTransition
from ...daemon.messages.peers import PairingChanged
from ...daemon.messages.planner import (
    GetPolicy,
    ModelForgotten,
    PolicyComputed,
    SubmitModel,
    WholePolicy,
)
from ...daemon.outputs import Outputs, Wake
from ...daemon.service import handles
from ...learners.scheduling.intervals import at_minute
from .model import DISCOUNT, MODEL, Step, fixed_step
from .state import Desk, Vigil
lazy from ...learners.mdp import Policy

GENERAL = "negotiation"
_STRENGTH = 3  # steps of experience that the first guess is worth, in each case
_TOLERANCE = 0.05
_BATCH, _MOST_UNREPORTED = 12, 200
_IDLE_MINUTE = 3 * 60


class Reflect(Message):
    pass


def _model_of(colleague: str) -> str:
    return f"{GENERAL} with {colleague}"


def next_step(desk: Desk, state: frozenset[str], colleagues: Iterable[str]) -> Step:
    """By the policy for the colleague with whom the prospects are worst."""
    forms = [desk.policies.get(_model_of(c)) or desk.policies.get(GENERAL) for c in colleagues]
    if not (forms and all(forms)):
        return fixed_step(state)
    policies = (Policy.from_json(form) for form in forms if form)
    action = min(policies, key=lambda policy: policy.value_of(state)).action(state)
    steps: tuple[Step, ...] = ("offer", "widen", "wait", "remind", "ask", "settle", "give up")
    return next((step for step in steps if step == action), fixed_step(state))


def ensure_policy(desk: Desk, name: str = GENERAL) -> Outputs:
    if name not in desk.policies:
        desk.policies.put(name, {})
        yield SubmitModel(name=name, model=MODEL, discount=DISCOUNT, tolerance=_TOLERANCE)


@handles
def prepare(desk: Desk, event: PairingChanged, now: datetime) -> Outputs:
    return ensure_policy(desk) if event.paired else ()


@handles
def fetch(desk: Desk, event: PolicyComputed, now: datetime) -> Outputs:
    if event.name in desk.policies:
        yield GetPolicy(name=event.name)


@handles
def adopt(desk: Desk, reply: WholePolicy, now: datetime, request: GetPolicy) -> None:
    desk.policies.put(request.name, reply.policy)


@handles
def try_again_later(desk: Desk, failure: Failure, now: datetime, request: SubmitModel) -> None:
    desk.policies.delete(request.name)


@handles
def forget(desk: Desk, event: ModelForgotten, now: datetime) -> None:
    desk.policies.delete(event.name)


def observe(
    desk: Desk, colleague: str, vigil: Vigil, after: frozenset[str], now: datetime
) -> Outputs:
    """Keep what a step of waiting led to, to be reported at night."""
    if colleague == desk.me:
        return
    seen = SeenTransition(state=sorted(vigil.state), action=vigil.step, next_state=sorted(after))
    kept = [*(desk.unreported.get(colleague) or ()), seen][-_MOST_UNREPORTED:]
    desk.unreported.put(colleague, kept)
    if _worth_reporting(kept):
        tomorrow = now.astimezone(desk.zone).date() + timedelta(days=1)
        yield Wake("reflect", at_minute(tomorrow, _IDLE_MINUTE, desk.zone), Reflect())


def _worth_reporting(transitions: list[SeenTransition]) -> bool:
    """Prompt answers are what the guess expects, so they wait until there are many."""
    return len(transitions) >= _BATCH or any("overdue" in seen.state for seen in transitions)


@handles
def reflect(desk: Desk, message: Reflect, now: datetime) -> Outputs:
    for colleague, transitions in desk.unreported.items():
        if _worth_reporting(transitions):
            desk.unreported.delete(colleague)
            name = _model_of(colleague)
            yield from ensure_policy(desk, name)
            yield ReportTransitions(name=name, transitions=transitions, strength=_STRENGTH)
