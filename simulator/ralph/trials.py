"""An agent in a world without the bus between them, for experiments over many seeds."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple, Protocol

import numpy as np

from ...learners.pagoda.agent import Agent, Situation
from ...learners.pagoda.features import Value
from ...learners.pagoda.settings import DEFAULT, Settings
from .world import FORWARD, MUNCH, Layout, World


class Step(NamedTuple):
    senses: Situation
    utility: int
    action: str
    after: Situation


class Actor(Protocol):
    def act(self, situation: Situation, random: Random, /) -> Value: ...

    def observe(
        self, senses: Situation, utility: int, action: str, after: Situation, /
    ) -> None: ...


def new_agent(layout: Layout, settings: Settings = DEFAULT) -> Agent:
    return Agent(layout.sensors, layout.utility, layout.actions, settings)


def life(
    layout: Layout, seed: int, actor: Actor | None = None, guided: bool = False
) -> Iterator[Step]:
    """Endless steps, each already observed by the actor. Without one, it is a random walk."""
    world, random = World(layout, Random(seed)), Random(f"ralph {seed}")
    senses: Situation = world.senses()
    while True:
        action = world.guide() if guided else None
        if action is None:
            action = str(actor.act(senses, random)) if actor else random.choice(layout.actions)
        step = Step(senses, world.step(action), action, world.senses())
        if actor:
            actor.observe(*step)
        guided, senses = guided and step.utility <= 0, step.after
        yield step


def predictions(agent: Agent, steps: Sequence[Step], balanced: bool = False) -> list[Value]:
    """What the agent's theory says of Δu at steps from other lives, without their memories."""
    row = agent.theory.language.row
    rows = np.array([row({**step.senses, "action": step.action}) for step in steps])
    return [agent.goal.values[code] for code in agent.learner.classify(rows, balanced)]


def has_small_food_theory(agent: Agent) -> bool:
    """Whether the theory is the three rules of section 7.2.1.

    A range may include readings that cannot occur, as "at least 11" does for a smell of 20.
    """
    rules = {tuple(value for value, _ in rule.outcomes): rule.when for rule in agent.theory.rules()}
    if len(agent.theory.rules()) != 3 or rules.keys() != {(-10,), (-11,), (90,)}:
        return False
    impossible: dict[str, set[Value]] = {"vision": {"nasty"}, "food-smell": set(range(11, 20))}
    tests = {
        outcome: {name: set(values) - impossible.get(name, set()) for name, values in when.items()}
        for (outcome,), when in rules.items()
    }
    return tests == {
        -10: {},
        -11: {"vision": {"wall"}, "distance": {1}, "action": {FORWARD}},
        90: {"food-smell": {20}, "action": {MUNCH}},
    }
