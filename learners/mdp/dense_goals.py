"""The maximum probability of reaching a goal, by backups over every state.

States of value 0 and 1 are found exactly. For the rest, iteration from below gives a lower
bound. The value is the least fixed point, so any U that a sweep raises nowhere is an upper bound.
A guess just above the lower bound is raised until it is one.
"""

import numpy as np

from .budget import Budget
from .dense import DenseBackups
from .iteration import EPSILON, Integers, Mask, Result
from .rbab import Floats

# Rounding changes a value by less than this factor.
NOISE = 1 + 64 * EPSILON
# Once the lower bound has stopped, the upper one gets as many sweeps again, and these.
GRACE_SWEEPS = 1000


def goal_probability(backups: DenseBackups, budget: Budget) -> Result:
    """The model must have no rewards."""
    choices = np.full(len(backups.goal), -1, dtype=np.int32)
    hopeful = sure = _attract(backups, np.ones_like(backups.goal), choices)
    while not np.array_equal(smaller := _attract(backups, sure, choices), sure):
        sure = smaller
    unknown = hopeful & ~sure
    lower, upper = sure.astype(np.float64), hopeful.astype(np.float64)
    greedy, error = np.empty_like(choices), 0.5 * bool(unknown.any())
    guess: Floats | None = None
    last_gain, settled = 0, False
    for sweep in range(1, budget.sweeps + 1):
        if error <= budget.tolerance or sweep > 2 * last_gain + GRACE_SWEEPS:
            break
        raised = np.where(unknown, backups.sweep(lower, 1.0, greedy), lower)
        # A choice changes only for a real gain, or it might circle among equally good states.
        gained = raised > lower * NOISE
        choices[gained] = greedy[gained]
        last_gain = sweep if gained.any() else last_gain
        change = float((raised - lower).max())
        lower = np.where(gained, raised, lower)
        if guess is None and change <= budget.tolerance / 16:
            guess = np.minimum(lower + budget.tolerance * unknown, 1)
        if guess is not None and not settled:  # Plain sweeps prove nothing, but cost less.
            raised = np.where(unknown, backups.sweep(guess, 1.0), guess)
            settled, guess = bool((raised <= guess * NOISE).all()), np.maximum(guess, raised)
        elif guess is not None and guess is not upper and not _raise(backups, guess, unknown):
            upper = guess
        error = float((upper - lower).max()) / 2
        budget.progress(f"Sweep {sweep:,}, change {change:.1e}")
    return Result((lower + upper) / 2, choices[None], error)


def _raise(backups: DenseBackups, guess: Floats, unknown: Mask) -> bool:
    """Raise the guess wherever an action might beat it, and say whether one might.

    A gain too small to see can add up round a loop. So an action must fall short by more than
    rounding, or else lead to no higher value at all, which is an exact test.
    """
    before, beaten = guess.copy(), False
    for q, highest in zip(backups.q_values(before), backups.q_values(before, True), strict=True):
        if (doubted := unknown & (np.minimum(q * NOISE, highest) > before)).any():
            np.maximum(guess, np.minimum(q * NOISE**2, highest), out=guess, where=doubted)
            beaten = True
    return beaten


def _attract(backups: DenseBackups, within: Mask, choices: Integers) -> Mask:
    """States that can reach the goal by actions that never leave `within`, and such an action."""
    safe = [q == 0 for q in backups.q_values((~within).astype(np.float64))]
    reached = backups.goal.copy()
    while True:
        before = reached.astype(np.float64)
        for action, q in enumerate(backups.q_values(before)):
            new = (q > 0) & safe[action] & within & ~reached
            choices[new] = action
            reached |= new
        if reached.sum() == before.sum():
            return reached
