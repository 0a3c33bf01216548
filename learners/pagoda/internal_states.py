"""Internal states: invented predicates for what the sensors hide (appendix C).

Departures: the thesis relaxes time contiguity when two outcomes contradict each other, which
needs a deterministic world. Here the learner may test memories whenever they are worth a
surcharge, and Dichotomize then names what it found. The thesis also looks back a fixed number of
ticks, so its ralph forgets that it holds food. `find_latch` looks for a state that lasts.
"""

from collections.abc import Collection
from itertools import product
from typing import NamedTuple

import numpy as np

from .features import Context, Ints
from .focus import MOST_BANDS
from .frame import Frame, Latch
from .theory import Theory

FEWEST_CASES = 3  # of a hidden state being on, and off, when it mattered


class InternalState(NamedTuple):
    name: str
    definition: Context  # over memories alone


def dichotomize(
    theory: Theory, memories: Collection[int]
) -> dict[int, tuple[Context, InternalState]]:
    """Section C.1: split each rule that tests memories into its present part and a predicate.

    Rules that remember the same thing share the predicate.
    """
    past = sum(theory.language.fields[column] for column in memories)
    present = theory.language.anything & ~past
    states: dict[Context, InternalState] = {}
    split = {}
    for rule, context in enumerate(theory.structure.contexts):
        if past & ~context and theory.counts[rule].any():
            invented = InternalState(f"p{len(states) + 1}", context | present)
            split[rule] = context | past, states.setdefault(context | present, invented)
    return split


def describe(theory: Theory, frame: Frame) -> str:
    """The theory in words, followed by the definitions of its internal states."""
    words, split = theory.language.words, dichotomize(theory, [*frame.copies, *frame.trends])
    lines = []
    for rule in theory.used():
        condition = None
        if rule in split:
            present, state = split[rule]
            condition = " and ".join(filter(None, (words(present), state.name)))
        lines.append(theory.sentence(rule, condition))
    states = dict.fromkeys(state for _, state in split.values())
    lines += [f"{state.name} holds when {words(state.definition)}." for state in states]
    if latch := frame.latch:
        tests = (frame.action, latch.action), (latch.sensor, latch.reading)
        on = " and ".join(frame.language.features[c].words(1 << code) for c, code in tests)
        off = frame.goal.words(1 << latch.outcome)
        lines.append(f"The hidden state turns on when {on}, and off when {off}.")
    return "\n".join(lines)


def hidden_states(frame: Frame, ticks: Ints, latch: Latch) -> Ints:
    """What the hidden state was at the start of each of these consecutive ticks."""
    clock = np.arange(1, len(ticks) + 1)
    sets = (ticks[:, frame.action] == latch.action) & (ticks[:, latch.sensor] == latch.reading)
    clears = ticks[:, frame.outcome] == latch.outcome
    on = np.maximum.accumulate(clock * sets) > np.maximum.accumulate(clock * clears)
    return np.concatenate([[0], on[:-1]])


def find_latch(frame: Frame, ticks: Ints, theory: Theory) -> Latch | None:
    """A hidden state that tells exactly when an action has an outcome the theory is unsure of."""
    actions, outcomes = ticks[:, frame.action], ticks[:, frame.outcome]
    inconsistent = theory.counts[np.count_nonzero(theory.counts, axis=1) > 1]
    readings = {sensor: np.unique(ticks[:, sensor]).tolist() for sensor in frame.sensors}
    for outcome in np.flatnonzero(inconsistent.any(axis=0)).tolist():
        happened = outcomes == outcome
        if happened.sum() < FEWEST_CASES or len(np.unique(actions[happened])) > 1:
            continue
        tried = actions == actions[happened][0]
        if (tried & ~happened).sum() < FEWEST_CASES:
            continue
        for sensor, seen in readings.items():
            for action, reading in product(
                np.unique(actions).tolist(), seen * (len(seen) <= MOST_BANDS)
            ):
                latch = Latch(action, sensor, reading, outcome)
                if (hidden_states(frame, ticks, latch) == happened)[tried].all():
                    return latch
    return None
