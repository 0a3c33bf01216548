"""Frameless action values and their one-step revision (Zanuttini 2011, 5.3, 5.5, 5.8)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from .conflicts import clash, conflicts
from .effects import (
    NOTHING,
    Chance,
    Effect,
    Reward,
    Together,
    When,
    expected_reward,
    parts_of,
    read,
    when,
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

_T = TypeVar("_T")

# A weighted sum of restrictions of an F-value, each to some literals.
Mixture = list[tuple[float, frozenset[Literal]]]


class _Clause(NamedTuple):
    condition: Formula
    effect: Effect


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
        table = self._rules.backup(action.effect, self._rules.as_next(self._next), variables)
        self._table = table.copy() if np.may_share_memory(table, self._next) else table
        self._magnification = 1.0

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
        for name, p in forecast.items():
            if name not in rules.primed or not 0 <= p <= 1:
                raise PlanningError(f"a forecast gives variables a probability, not {name!r}: {p}")
            true, false = (rules.restrict(table, [Literal(name, v)]) for v in (True, False))
            table = p * true + (1 - p) * false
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
        kept, old_parts, new_parts = _difference(
            parts_of(self.action.effect), parts_of(action.effect)
        )
        shared, removed, added = _difference(_clauses(old_parts), _clauses(new_parts))
        Model(
            self.variables, [Action(action.name, Together(tuple(new_parts)), action.precondition)]
        ).check()
        kept += [when(*clause) for clause in shared]
        for changed in (removed, added):
            effects = [when(*clause) for clause in changed]
            for place, effect in enumerate(effects):
                if found := clash(effect, kept + effects[:place]) or next(
                    iter(conflicts(effect)), None
                ):
                    raise Irrevisable(f"the revised effect conflicts on {found.variable!r}")
        steps = [_reweigh(clause, added) for clause in removed]
        magnification = self._magnification
        for step in steps:
            magnification *= sum(abs(weight) for weight, _ in step.mixture)
        if magnification > MAX_MAGNIFICATION:
            raise Irrevisable("rounding errors would grow too large: compute the F-value afresh")
        rules = self._rules
        axes = {rules.current[name] for part in new_parts for name in read(part)}
        _check_size(
            self._table.size.bit_length() - 1 + sum(self._table.shape[a] == 1 for a in axes)
        )
        for condition, effect in added:
            outcomes = _outcomes(effect)
            if outcomes is None:
                self._table = rules.backup(when(condition, effect), self._table, self.variables, ())
            else:
                mixture = [(p, literals) for literals, p in outcomes.items()]
                steps.append(_Step(condition, mixture, expected_reward(effect, ())))
        # Each step multiplies by an element of a commutative algebra, so their order is free.
        for step in steps:
            self._apply(step)
        self.action, self._magnification = action, magnification

    def _apply(self, step: _Step) -> None:
        """Replace F by the mixture where the condition holds: in place, if that is a term."""
        rules, tests = self._rules, conjuncts(step.condition)
        fixed = {rules.current[t.variable]: t.value for t in tests if isinstance(t, Literal)}
        if len(fixed) < len(tests):
            mixed = sum(w * rules.restrict(self._table, literals) for w, literals in step.mixture)
            self._table = np.where(rules.truth(step.condition), mixed + step.reward, self._table)
            return
        shape = list(self._table.shape)
        for name in mentioned(step.condition):
            shape[rules.current[name]] = 2
        if tuple(shape) != self._table.shape:
            self._table = np.broadcast_to(self._table, shape).copy()
        region = rules.fix(self._table, fixed)
        terms = [w * rules.restrict(region, literals) for w, literals in step.mixture if literals]
        region *= sum(weight for weight, literals in step.mixture if not literals)
        if terms or step.reward:
            region += sum(terms, start=np.float64(step.reward))


def _check_size(axes: int) -> None:
    if 2**axes > MAX_ENTRIES or axes > MAX_VARIABLES:
        reason = f"the F-value would have 2^{axes} entries"
        raise TooLarge(reason, 8 * 2.0 ** min(axes, 99), 8 * MAX_ENTRIES)


def _difference(old: Iterable[_T], new: Iterable[_T]) -> tuple[list[_T], list[_T], list[_T]]:
    """What is in both, in the old alone and in the new alone, counting repeats."""
    both, gone, fresh = [], [], list(new)
    for item in old:
        try:
            fresh.remove(item)
            both.append(item)
        except ValueError:
            gone.append(item)
    return both, gone, fresh


def _clauses(effects: Iterable[Effect], condition: Formula = TRUE) -> Iterator[_Clause]:
    for effect in effects:
        if isinstance(effect, Together):
            yield from _clauses(effect.parts, condition)
        elif isinstance(effect, When):
            yield from _clauses([effect.effect], all_of((condition, effect.condition)))
        else:
            yield _Clause(condition, effect)


def _outcomes(effect: Effect) -> dict[frozenset[Literal], float] | None:
    """The probability of each set of literals, unless an outcome has conditions or chances."""
    found: dict[frozenset[Literal], float] = {}
    for p, outcome in effect.outcomes if isinstance(effect, Chance) else [(1.0, effect)]:
        if not all(isinstance(part, Literal | Reward) for part in parts_of(outcome)):
            return None
        found[outcome.literals] = found.get(outcome.literals, 0.0) + p
    return found


def _reweigh(old: _Clause, added: list[_Clause]) -> _Step:
    """The step that turns a clause into its new version, which is taken out of `added`."""
    before, none = _outcomes(old.effect), frozenset[Literal]()
    if before is None:
        raise Irrevisable("only outcomes made of literals and rewards can be revised or removed")
    new: Effect = NOTHING
    after = {none: 1.0}
    for clause in added:
        outcomes = _outcomes(clause.effect) if clause.condition == old.condition else None
        if outcomes and outcomes.keys() <= before.keys():
            added.remove(clause)
            new, after = clause.effect, outcomes
            break
    reward = expected_reward(new, ()) - expected_reward(old.effect, ())
    if before == after or before.keys() == {none}:
        return _Step(old.condition, [(1.0, none)], reward)
    if certain := frozenset.intersection(*before).difference(frozenset.intersection(*after)):
        raise Irrevisable(
            f"a deterministic effect cannot be removed: the F-value has lost the states in which "
            f"{min(certain).variable!r} is not {str(min(certain).value).lower()}"
        )
    if len(before) != 2 or not after.keys() <= before.keys():
        raise Irrevisable("probabilities can be revised between two outcomes only")
    first, second = sorted(before, key=len, reverse=True)
    if len(dict(first | second)) < len(first | second):
        raise Irrevisable("probabilities cannot be revised between outcomes that contradict")
    p, q, new_p, new_q = before[first], before[second], after.get(first, 0), after.get(second, 0)
    if not second:  # Proposition 5.14
        return _Step(old.condition, [(1 - new_q / q, first), (new_q / q, none)], reward)
    alpha = new_p * q / p + p * new_q / q  # Proposition 5.16
    mixture = [(new_p / p, first), (new_q / q, second), (-alpha, first | second)]
    return _Step(old.condition, mixture, reward)
