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
    # A choice that ties within rounding may gain that much at every step, and so a lot round a
    # loop. Paying a larger bonus for each step bounds that gain, and draws the policy toward it.
    for bonus in (0, 4 * NOISE, 0):
        for _round in range(MAX_ROUNDS):
            moves, used = np.zeros((count, count + 1)), np.isin(choice_of, picked)
            np.add.at(moves, (row[choice_of[used]], column[used]), weight[used])
            values = _accumulate(moves, prize[picked] + bonus)
            if not np.isfinite(values).all():
                return
            if not bonus:
                lower[groups], exits[groups] = values, choices[picked]
            q, best = q_values(values)
            better = q[best] > q[picked] * (1 + NOISE)
            if not better.any():
                break
            picked = np.where(better, best, picked)
        else:
            return
        alone = np.count_nonzero(q >= q[picked][row] * (1 - NOISE)) == count
        if bonus or alone:
            upper[groups] = np.minimum(upper[groups], values + inherited + NOISE * count)
        if alone and not bonus:
            return


def _ranges(
    first: Integers, items: NDArray[np.integer]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Everything in these items' compressed rows, and the place in `items` that each is from."""
    sizes = first[items + 1] - first[items]
    origin = np.arange(len(items)).repeat(sizes)
    return np.arange(len(origin)) + (first[items] - sizes.cumsum() + sizes)[origin], origin


def _accumulate(moves: Floats, gains: Floats) -> Floats:
    """The expected total of the gains until the chain leaves, by the last column of `moves`."""
    with np.errstate(all="ignore"):  # Underflow shows in the result.
        for state in reversed(range(len(moves))):
            moves[state, state] = 0
            onward = moves[state].sum()
            moves[state] /= onward
            gains[state] /= onward
            sources = np.flatnonzero(moves[:state, state])
            through = moves[sources, state, None]
            moves[sources] += through * moves[state]
            gains[sources] += through[:, 0] * gains[state]
            moves[sources, state] = 0
        for state in range(len(moves)):
            gains[state] += moves[state, :state] @ gains[:state]
    return gains
