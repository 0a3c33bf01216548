"""Policy iteration for a few states on which sweeps would converge too slowly.

A policy is evaluated by eliminating one state at a time. That needs no subtraction, so it stays
accurate even when the way out of a loop has a probability of one in a billion.
"""

import numpy as np
from numpy.typing import NDArray

from ..iteration import EPSILON, Integers
from ..rbab import Floats
from .graph import Graph

MAX_GROUPS = 2000
MAX_ROUNDS = 100
NOISE = 16 * EPSILON


def close_bounds(
    graph: Graph, states: Integers, leader: Integers, lower: Floats, upper: Floats, exits: Integers
) -> None:
    """Tighten the bounds of these states' groups, taking those of all other states as they are.

    End components must be merged into groups, so that every policy leaves in the end.
    """
    groups = np.unique(leader[states])
    count = len(groups)
    place = np.full(graph.size, count)
    place[groups] = np.arange(count)
    choices, owner = _ranges(graph.first_choice, states)
    branches, choice_of = _ranges(graph.first_branch, choices)
    row, to = place[leader[states[owner]]], leader[graph.target[branches]]
    column = place[to]
    weight = graph.probability[branches] * (column != row[choice_of])
    leaving = np.bincount(choice_of, weight)
    weight /= np.where(leaving > 0, leaving, 1)[choice_of]
    prize = np.bincount(choice_of, weight * lower[to] * (column == count)).astype(np.float64)
    prize[leaving == 0] = -1
    inherited = (upper - lower)[to[column == count]].max()

    def q_values(values: Floats) -> tuple[Floats, NDArray[np.intp]]:
        q: Floats = prize + np.bincount(choice_of, weight * np.append(values, 0)[column])
        return q, np.lexsort((q, row))[np.bincount(row).cumsum() - 1]

    _, picked = q_values(lower[groups])
    for _round in range(MAX_ROUNDS):
        moves, used = np.zeros((count, count + 1)), np.isin(choice_of, picked)
        np.add.at(moves, (row[choice_of[used]], column[used]), weight[used])
        totals = _accumulate(moves, np.column_stack((prize[picked], np.ones(count))))
        if not np.isfinite(totals).all():
            return
        values, steps = totals.T
        lower[groups], exits[groups] = values, choices[picked]
        q, best = q_values(values)
        better = q[best] > q[picked] * (1 + NOISE)
        if not better.any():
            # A choice that ties within rounding might gain that much at every step.
            ties = np.count_nonzero(q >= q[picked][row] * (1 - NOISE)) > count
            doubt = inherited + NOISE * (steps.max() if ties else count)
            upper[groups] = np.minimum(upper[groups], values + doubt)
            return
        picked = np.where(better, best, picked)


def _ranges(
    first: Integers, items: NDArray[np.integer]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Everything in these items' compressed rows, and the place in `items` that each is from."""
    sizes = first[items + 1] - first[items]
    origin = np.arange(len(items)).repeat(sizes)
    return np.arange(len(origin)) + (first[items] - sizes.cumsum() + sizes)[origin], origin


def _accumulate(moves: Floats, gains: Floats) -> Floats:
    """The expected total of each column of gains until the chain leaves, by its last column."""
    with np.errstate(all="ignore"):  # Underflow shows in the result.
        for state in reversed(range(len(moves))):
            moves[state, state] = 0
            onward = moves[state].sum()
            moves[state] /= onward
            gains[state] /= onward
            sources = np.flatnonzero(moves[:state, state])
            through = moves[sources, state, None]
            moves[sources] += through * moves[state]
            gains[sources] += through * gains[state]
            moves[sources, state] = 0
        for state in range(len(moves)):
            gains[state] += moves[state, :state] @ gains[:state]
    return gains
