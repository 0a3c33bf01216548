"""Internal states: invented predicates for what the sensors hide (appendix C).

Departure: the thesis relaxes time contiguity when two outcomes contradict each other, which
needs a deterministic world. Here the learner may test memories whenever they are worth a
surcharge, and Dichotomize then names what it found.
"""

from collections.abc import Collection
from typing import NamedTuple

from .features import Context
from .theory import Theory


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


def describe(theory: Theory, memories: Collection[int]) -> str:
    """The theory in words, followed by the definitions of its internal states."""
    words, split = theory.language.words, dichotomize(theory, memories)
    lines = []
    for rule in theory.used():
        condition = None
        if rule in split:
            present, state = split[rule]
            condition = " and ".join(filter(None, (words(present), state.name)))
        lines.append(theory.sentence(rule, condition))
    states = dict.fromkeys(state for _, state in split.values())
    return "\n".join(lines + [f"{s.name} holds when {words(s.definition)}." for s in states])
