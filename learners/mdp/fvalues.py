"""Frameless action values and their one-step revision (Zanuttini 2011, 5.3, 5.5, 5.8)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from .conflicts import clash, conflicts
from .effects import (
    Chance,
    Effect,
    Reward,
    Together,
    When,
    parts_of,
    read,
    written,
)
from .errors import Irrevisable, PlanningError, TooLarge
from .formulas import TRUE, Formula, Literal, all_of, conjuncts, mentioned
from .model import Action, Model, StateCodes
from .rbab import MAX_VARIABLES, Floats, Rules

MAX_ENTRIES = 2**25
# Undoing a probability close to 1 divides by its complement and so magnifies rounding errors.
# This is the most that a sequence of revisions may magnify them.
MAX_MAGNIFICATION = 1e6


# A weighted sum of restrictions of an F-value, each to some literals.
Mixture = dict[frozenset[Literal], float]

NO_CHANGE = frozenset[Literal]()


class _Step(NamedTuple):
    condition: Formula
    mixture: Mixture
    reward: float


class FValue:
    """F(s, μ'): an action's value in s if the variables it leaves alone end up as in μ'.

    `next_values` is listed by state code. As in Definition 5.4 there is no discount: pass γV.
    """

    def __init__(self, variables: Sequence[str], action: Action, next_values: Floats) -> None:
        Model(variables, [action]).check()
        _check_size(len(variables) + len(read(action.effect)))
        if np.shape(next_values) != (2 ** len(variables),):
            raise PlanningError(f"expected a value for each of {2 ** len(variables):,} states")
        self.variables = tuple(variables)
        self.action = action
        self._rules = Rules(variables)
        self._next = np.array(next_values, dtype=np.float64)
        self._contested = [conflict.variable for conflict in conflicts(action.effect)]
        function = self._rules.as_next(self._next)
        table = self._rules.backup(action.effect, function, variables, self._contested)
        self._table = table.copy() if np.may_share_memory(table, self._next) else table
        self._magnification = 1.0

    @property
    def entries(self) -> int:
        return self._table.size

    def at(self, state: Iterable[str], others: Iterable[str]) -> float:
        """F(state, others), each given as its true variables."""
        count, codes = len(self.variables), StateCodes(self.variables)
        code = codes.encode(state) << count | codes.encode(others)
        places = enumerate(reversed(self._table.shape))
        return float(self._table[tuple((code >> bit) % size for bit, size in places)[::-1]])

    def q_values(self, forecast: Mapping[str, float] | None = None) -> Floats:
        """Q(s) = F(s, s) (Proposition 5.6) by state code, whatever the precondition.

        A forecast (5.8) gives the probability that some variables are true in the next state.
        """
        rules, forecast = self._rules, forecast or {}
        # F has averaged out what the action says of a variable, and a forecast overrules that.
        overruled = not written(self.action.effect).isdisjoint(forecast)
        table = rules.as_next(self._next) if overruled else self._table
        table = rules.foresee(table, forecast)
        return rules.by_state(
            rules.backup(self.action.effect, table) if overruled else rules.identify(table)
        )

    def revise(self, action: Action) -> None:
        """Become the F-value of a new version of the action, from the old F-value alone.

        The new version may add effects (Proposition 5.12), change rewards, and change the
        probability of one outcome (5.14) or of two compatible alternatives (5.16), outcomes
        being sets of literals with a reward. Otherwise `Irrevisable` says why, and nothing
        changes.
        """
        rules = self._rules
        old, new = parts_of(self.action.effect), parts_of(action.effect)
        kept, old_parts, new_parts = _difference(old, new)
        removed, added = _clauses(old_parts), _clauses(new_parts)
        if len(removed) + len(added) > 2:
            shared, removed, added = _difference(removed, added)
            kept += shared
        if self._contested:  # No revision adds a conflict, so the first version tells.
            _refuse_conflicts(removed, kept)
        clauses = kept + added
        steps = [_reweigh(clause, added) for clause in removed]
        # A reweighed clause has no new literal or condition, so it needs no checks of its own.
        if added or action.precondition is not self.action.precondition:
            self._admit(action, added)
            _refuse_conflicts(added, _difference(clauses, added)[1] if steps else kept)
        magnification = self._magnification
        for step in steps:
            magnification *= sum([abs(weight) for weight in step.mixture.values()])
        if magnification > MAX_MAGNIFICATION:
            raise Irrevisable("rounding errors would grow too large: compute the F-value afresh")
        # What goes must go first, as it may contradict what comes.
        for step in steps:
            self._apply(step)
        for clause in added:
            if outcomes := _outcomes(clause.effect):
                self._apply(_Step(clause.condition, *outcomes))
            else:
                self._table = rules.backup(clause, self._table, self.variables, ())
        self.action, self._magnification = action, magnification

    def _admit(self, action: Action, added: list[When]) -> None:
        """Refuse unknown variables, and conditions that would make the table too large."""
        shape, current = self._table.shape, self._rules.current
        tested: set[str] = set()
        used = set() if action.precondition is TRUE else mentioned(action.precondition)
        for clause in added:
            tested |= read(clause)
            used |= written(clause.effect)
        if not current.keys() >= tested | used:
            Model(self.variables, [action]).check()
        new_axes = sum([shape[current[name]] == 1 for name in tested])
        _check_size(self._table.size.bit_length() - 1 + new_axes)

    def _apply(self, step: _Step) -> None:
        """Replace F by the mixture where the condition holds: in place, if that is a term."""
        rules, table, tests = self._rules, self._table, conjuncts(step.condition)
        fixed = {rules.current[t.variable]: t.value for t in tests if isinstance(t, Literal)}
        in_place = len(fixed) == len(tests)
        if in_place and (new_axes := [axis for axis in fixed if table.shape[axis] == 1]):
            shape = list(table.shape)
            for axis in new_axes:
                shape[axis] = 2
            self._table = np.empty(shape)
            self._table[...] = table
        region = rules.fix(self._table, fixed) if in_place else table
        # The more literals a term fixes the smaller it is, so the full size is reached last.
        *others, last = sorted(step.mixture, key=len, reverse=True)
        terms = [rules.restrict(region, literals) * step.mixture[literals] for literals in others]
        if step.reward or not terms:
            terms.insert(0, np.array(step.reward))
        total = reduce(np.add, terms)
        if not in_place:
            mixed = total + step.mixture[last] * rules.restrict(region, last)
            self._table = np.where(rules.truth(step.condition), mixed, table)
        elif last:
            np.add(total, rules.restrict(region, last) * step.mixture[last], out=region)
        else:
            region *= step.mixture[last]
            region += total


def _check_size(axes: int) -> None:
    if 2**axes > MAX_ENTRIES or axes > MAX_VARIABLES:
        reason = f"the F-value would have 2^{axes} entries"
        raise TooLarge(reason, 8 * 2.0 ** min(axes, 99), 8 * MAX_ENTRIES)


def _difference[T](old: Sequence[T], new: Sequence[T]) -> tuple[list[T], list[T], list[T]]:
    """What is in both, in the old alone and in the new alone, counting repeats."""
    # Comparing trees is slow, and most parts are the very same objects in the same places.
    both, gone, fresh = [], [], list(new)
    for item in old:
        if fresh and fresh[0] is item:
            both.append(fresh.pop(0))
        elif len(fresh) > 1 and fresh[1] is item:
            both.append(fresh.pop(1))
        else:
            gone.append(item)
    for item in list(gone):
        if item in fresh:
            gone.remove(item)
            fresh.remove(item)
            both.append(item)
    return both, gone, fresh


def _clauses(effects: Iterable[Effect], condition: Formula = TRUE) -> list[When]:
    """The effects as a flat list of literals, rewards and chances, each under its condition."""
    found = []
    for effect in effects:
        if isinstance(effect, Together):
            found += _clauses(effect.parts, condition)
        elif isinstance(effect, When) and condition is TRUE and isinstance(effect.effect, Chance):
            found.append(effect)
        elif isinstance(effect, When):
            both = effect.condition if condition is TRUE else all_of((condition, effect.condition))
            found += _clauses([effect.effect], both)
        else:
            found.append(When(condition, effect))
    return found


def _refuse_conflicts(changed: list[When], kept: list[Effect]) -> None:
    for place, clause in enumerate(changed):
        found = clash(clause, [*kept, *changed[:place]]) or next(iter(conflicts(clause)), None)
        if found:
            raise Irrevisable(f"the revised effect conflicts on {found.variable!r}")


def _outcomes(effect: Effect) -> tuple[Mixture, float] | None:
    """Each set of literals with its probability, and the expected reward; None if nested deeper."""
    found: Mixture = {}
    reward = 0.0
    for p, outcome in effect.outcomes if isinstance(effect, Chance) else [(1.0, effect)]:
        for part in parts_of(outcome):
            if isinstance(part, Reward):
                reward += p * part.amount
            elif not isinstance(part, Literal):
                return None
        literals = outcome.literals
        found[literals] = found.get(literals, 0.0) + p
    return found, reward


def _reweigh(old: When, added: list[When]) -> _Step:
    """The step that turns a clause into its new version, which is taken out of `added`."""
    if not (outcomes := _outcomes(old.effect)):
        raise Irrevisable("only outcomes made of literals and rewards can be revised or removed")
    before, reward = outcomes[0], -outcomes[1]
    after = {NO_CHANGE: 1.0}
    for place, clause in enumerate(added):
        outcomes = _outcomes(clause.effect) if clause.condition == old.condition else None
        if outcomes and outcomes[0].keys() <= before.keys():
            del added[place]
            after, reward = outcomes[0], reward + outcomes[1]
            break
    if before == after or before.keys() == {NO_CHANGE}:
        return _Step(old.condition, {NO_CHANGE: 1.0}, reward)
    if certain := frozenset.intersection(*before).difference(frozenset.intersection(*after)):
        raise Irrevisable(
            f"a deterministic effect cannot be removed: the F-value has lost the states in which "
            f"{min(certain).variable!r} is not {str(min(certain).value).lower()}"
        )
    if len(before) != 2 or not after.keys() <= before.keys():
        raise Irrevisable("probabilities can be revised between two outcomes only")
    first, second = sorted(before, key=len, reverse=True)
    both = first | second
    if len(dict(both)) < len(both):
        raise Irrevisable("probabilities cannot be revised between outcomes that contradict")
    p, q, new_p, new_q = before[first], before[second], after.get(first, 0), after.get(second, 0)
    if not second:  # Proposition 5.14
        return _Step(old.condition, {first: 1 - new_q / q, NO_CHANGE: new_q / q}, reward)
    alpha = new_p * q / p + p * new_q / q  # Proposition 5.16
    mixture = {first: new_p / p, second: new_q / q}
    mixture[both] = mixture.get(both, 0.0) - alpha
    return _Step(old.condition, mixture, reward)
