"""A RALPH world as an environment service. Its ralph asks the PAGODA skill what to do."""

from datetime import datetime
from random import Random
from typing import Any

from pydantic import Field

from ...config.refusal import Refusal
from ...daemon.messages.base import Command, Failure, Record, Reply
from ...daemon.messages.pagoda import (
    ChooseAction,
    ChosenAction,
    DeclareSubject,
    FeatureRange,
    LearnedTheory,
    Observe,
    Reading,
)
from ...daemon.outputs import Answer, Defer, Delegate, Outputs
from ...daemon.service import Context, Service, handles
from .world import Layout, World

SUBJECT = "ralph"
_RUN = "run"


class OpenWorld(Command[LearnedTheory]):
    """Lay out a new world, with a ralph who knows nothing."""

    topic = "ralph/open"
    layout: Layout
    seed: int = 0
    guided: bool = Field(False, description="Lead ralph to its first bite, as the thesis does.")
    settings: dict[str, Any] = Field({}, description="The agent's.")


class Tick(Record):
    action: str
    utility: int
    predicted: Reading | None = Field(description="None if ralph was led.")


class Ticks(Reply):
    ticks: list[Tick]


class RunTicks(Command[Ticks]):
    """Let time pass. The text of the reply is a picture of the world."""

    topic = "ralph/run"
    count: int = Field(ge=1, le=1000)


class Ralph:
    """The world follows from its seed and the actions, so only those are stored."""

    def __init__(self, context: Context) -> None:
        self.opening = context.store.table("opening", OpenWorld)
        self.history = context.store.table("ticks", Tick)
        self.running = context.store.table("running", tuple[int, int])  # first tick, and how many
        self.world: World | None = None
        self.guided = False
        self.replay()

    def replay(self) -> None:
        if opening := self.opening.get(SUBJECT):
            self.world, self.guided = World(opening.layout, Random(opening.seed)), opening.guided
            for tick in self.history.values():
                self.guided &= self.world.step(tick.action) <= 0


@handles
def open_world(ralph: Ralph, command: OpenWorld, now: datetime) -> Outputs:
    if _RUN in ralph.running:
        raise Refusal("The world is running.")
    for key, _ in ralph.history.items():
        ralph.history.delete(key)
    ralph.opening.put(SUBJECT, command)
    ralph.replay()
    layout = command.layout
    goal, *features = (FeatureRange(**f.to_json()) for f in (layout.utility, *layout.sensors))
    yield Delegate(
        DeclareSubject(
            subject=SUBJECT,
            features=tuple(features),
            goal=goal,
            actions=layout.actions,
            settings=command.settings,
            seed=command.seed,
            afresh=True,
        )
    )


@handles
def run(ralph: Ralph, command: RunTicks, now: datetime) -> Outputs:
    if ralph.world is None or _RUN in ralph.running:
        raise Refusal("The world is running." if ralph.world else "No world is open.")
    ralph.running.put(_RUN, (len(ralph.history), command.count))
    yield Defer(_RUN)
    yield from _carry_on(ralph, ralph.world)


@handles
def obey(
    ralph: Ralph, reply: ChosenAction | Failure, now: datetime, request: ChooseAction
) -> Outputs:
    if isinstance(reply, Failure):
        ralph.running.delete(_RUN)
        yield Answer(_RUN, reply)
    elif ralph.world:
        yield _step(ralph, ralph.world, str(reply.action), reply.outcome)
        yield from _carry_on(ralph, ralph.world)


def _carry_on(ralph: Ralph, world: World) -> Outputs:
    first, count = ralph.running.get(_RUN) or (0, 0)
    while len(ralph.history) < first + count:
        led = world.guide() if ralph.guided else None
        if led is None:
            yield ChooseAction(subject=SUBJECT, situation=dict(world.senses()))
            return
        yield _step(ralph, world, led, None)
    ralph.running.delete(_RUN)
    ticks = [ralph.history.get(str(number)) for number in range(first, first + count)]
    yield Answer(_RUN, Ticks(ticks=list(filter(None, ticks)), text=world.picture()))


def _step(ralph: Ralph, world: World, action: str, predicted: Reading | None) -> Observe:
    before = world.senses()
    utility = world.step(action)
    ralph.guided &= utility <= 0
    tick = Tick(action=action, utility=utility, predicted=predicted)
    ralph.history.put(str(len(ralph.history)), tick)
    return Observe(
        subject=SUBJECT,
        situation=dict(before),
        action=action,
        outcome=utility,
        after=dict(world.senses()),
    )


SERVICE = Service("ralph", Ralph, [open_world, run, obey])
