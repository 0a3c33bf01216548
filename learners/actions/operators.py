"""One action as it is learned, in the planner's terms: named variables, effect trees, PPDDL."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from ..mdp import Action, Case, Formula, Outcome, StateCodes, StripsOperator, any_of, term, together
from ..mdp.effects import NOTHING, Chance, Effect, Reward, When, children, parts_of
from ..mdp.formulas import FALSE, TRUE, Literal, assume, holds, mentioned
from .conditions import fit_cases
from .intervals import Distribution, LearningError, Term, check_states, next_states, projection
from .mixtures import MAX_EFFECTS

MAX_TRANSITIONS = 200_000  # distinct ones, for one action
MAX_CASES = 1_024
MAX_STRENGTH = 1e6
REFIT_GROWTH = 1.05

State = Iterable[str]  # its true variables


class LearnedAction:
    """What an action does, from a first guess and the transitions seen.

    Each case of the guess is worth `strength` transitions, unless the guess changes nothing,
    which stands for no idea. Its precondition and rewards are kept: an effect that it lacks
    earns the mean reward of its case.
    """

    def __init__(self, variables: Sequence[str], guess: Action, strength: float = 4) -> None:
        check_states(len(variables), ())
        if not 0 <= strength <= MAX_STRENGTH:
            raise LearningError(f"a guess's strength is 0 to {MAX_STRENGTH:,.0f}, not {strength}")
        self.guess = guess
        self.transitions: Counter[tuple[int, int]] = Counter()
        self._codes = StateCodes(variables)
        self._names = list(reversed(variables))  # by bit
        self._strength = strength if guess.effect.literals else 0
        parts = parts_of(guess.effect)
        self._payments = [part for part in parts if not part.literals]
        self._prior: dict[Term, dict[Term, float]] = {}
        self._rewards: dict[Term, dict[Term, float]] = {}
        self._read_guess(together(part for part in parts if part.literals))
        self.cases: dict[Term, Distribution] = dict(self._prior)
        self._fitted = 0  # how many transitions `cases` was fitted to

    def learn(self, transitions: Iterable[tuple[State, State]]) -> bool:
        """Count transitions, and say whether the action was fitted again.

        It is, once they have grown by a twentieth, or one of them was held impossible.
        """
        encode = self._codes.encode
        new = Counter((encode(before), encode(after)) for before, after in transitions)
        counts = self.transitions + new
        if len(counts) > MAX_TRANSITIONS:
            raise LearningError(f"more than {MAX_TRANSITIONS:,} distinct transitions")
        due = counts.total() > self._fitted * REFIT_GROWTH or any(
            after not in next_states(_under(self.cases, before), before) for before, after in new
        )
        if due:
            self.cases = fit_cases(counts, len(self._names), self._prior, self._strength)
            self._fitted = counts.total()
        self.transitions = counts
        return due

    @property
    def operator(self) -> StripsOperator:
        """The probabilistic STRIPS operator, without the rewards that depend on the state alone."""
        cases = []
        for condition, effects in self.cases.items():
            prior, rewards = (_under(old, condition.true) for old in (self._prior, self._rewards))
            mean = sum(prior[effect] * reward for effect, reward in rewards.items())
            outcomes = [
                Outcome(chance, self._values(effect), rewards.get(effect, mean))
                for effect, chance in effects.items()
            ]
            cases.append(Case(term(self._values(condition)), outcomes))
        return StripsOperator(self.guess.name, cases, self.guess.precondition)

    @property
    def action(self) -> Action:
        """What the planner takes, and `write_action` prints as PPDDL."""
        if not self.transitions:
            return self.guess
        action = self.operator.to_action()
        return replace(action, effect=together([action.effect, *self._payments]))

    def unknown(self, visits: int) -> Formula:
        """The states whose case has fewer than `visits` transitions with one of their literals.

        This is SLF-Rmax's test (6.8) for terms of size 1. Trying both values of each variable
        also tells apart the effects (6.7.1), and shows on which variables they depend.
        """
        doubts = []
        for condition in self.cases if visits else ():
            seen = projection(self.transitions, condition)
            if (total := sum(seen.values())) < visits:
                doubts.append(condition)
                continue
            for variable in range(len(self._names)):
                if not (condition.true | condition.false) >> variable & 1:
                    true = sum(count for (state, _), count in seen.items() if state >> variable & 1)
                    rare = [
                        v for v, count in ((True, true), (False, total - true)) if count < visits
                    ]
                    doubts += [condition.setting(variable, value) for value in rare]
        return any_of(term(self._values(doubt)) for doubt in doubts)

    def to_json(self) -> dict[str, Any]:
        """What was learned. States and masks are codes of `StateCodes`."""
        return {
            "transitions": [[*pair, count] for pair, count in self.transitions.items()],
            "fitted": self._fitted,
            "cases": [
                [list(condition), [[*effect, chance] for effect, chance in effects.items()]]
                for condition, effects in self.cases.items()
            ],
        }

    def restore(self, form: Mapping[str, Any]) -> None:
        """Take back `to_json`. Without its "cases", they are fitted to this guess."""
        try:
            counts = Counter({(int(s), int(t)): int(count) for s, t, count in form["transitions"]})
            if "cases" in form:
                self._fitted = int(form["fitted"])
                self.cases = {
                    Term(*condition): {Term(true, false): float(p) for true, false, p in effects}
                    for condition, effects in form["cases"]
                }
        except (KeyError, TypeError, ValueError) as error:
            raise LearningError(f"not a saved action: {error!r}") from None
        check_states(len(self._names), (state for pair in counts for state in pair))
        self.transitions = counts
        self.learn(())

    def _values(self, literals: Term) -> dict[str, bool]:
        return {self._names[bit]: value for bit, value in reversed(literals.literals)}

    def _read_guess(self, effect: Effect) -> None:
        """Turn an effect tree into cases, splitting on no more variables than it needs."""
        pending = [Term()]
        while pending:
            condition = pending.pop()
            name = next(_undecided(effect, self._values(condition)), None)
            if name is not None:
                bit = self._codes.bits[name]
                pending += [condition.setting(bit, value) for value in (False, True)]
                continue
            if len(self._prior) == MAX_CASES:
                raise LearningError(f"{self.guess.name!r} has more than {MAX_CASES:,} cases")
            chances: dict[Term, float] = {}
            earned: dict[Term, float] = {}
            for chance, literals, reward in _outcomes(effect, self._codes.decode(condition.true)):
                true = self._codes.encode(name for name, value in literals if value)
                false = self._codes.encode(name for name, value in literals if not value)
                changes = Term(true, false & ~true)  # setting wins, as in the planner
                chances[changes] = chances.get(changes, 0) + chance
                earned[changes] = earned.get(changes, 0) + chance * reward
            self._prior[condition] = chances
            self._rewards[condition] = {e: total / chances[e] for e, total in earned.items()}


def learn_operator(
    name: str, variables: Sequence[str], transitions: Iterable[tuple[State, State]]
) -> StripsOperator:
    """The operator that best explains pairs of a state and the next one."""
    learned = LearnedAction(variables, Action(name, NOTHING))
    learned.learn(transitions)
    return learned.operator


def _under(cases: Mapping[Term, Distribution], state: int) -> Distribution:
    return next(effects for condition, effects in cases.items() if condition.holds(state))


def _undecided(effect: Effect, values: Mapping[str, bool]) -> Iterator[str]:
    """Variables on which it still depends whether some part of the effect happens."""
    rest = assume(effect.condition, values) if isinstance(effect, When) else TRUE
    if rest != FALSE:
        yield from sorted(mentioned(rest))
        for child in children(effect):
            yield from _undecided(child, values)


def _outcomes(
    effect: Effect, state: frozenset[str]
) -> list[tuple[float, frozenset[Literal], float]]:
    """Each way in which the effect can turn out: its probability, literals and reward."""
    if isinstance(effect, Literal | Reward):
        return [(1.0, effect.literals, effect.amount if isinstance(effect, Reward) else 0.0)]
    if isinstance(effect, When):
        return _outcomes(effect.effect if holds(effect.condition, state) else NOTHING, state)
    if isinstance(effect, Chance):
        return [
            (weight * chance, literals, reward)
            for weight, branch in effect.outcomes
            for chance, literals, reward in _outcomes(branch, state)
        ]
    parts = [_outcomes(part, state) for part in effect.parts]
    if prod(map(len, parts)) > MAX_EFFECTS:
        raise LearningError(f"an action to learn has at most {MAX_EFFECTS} outcomes in a state")
    return [
        (
            prod(chance for chance, _, _ in drawn),
            frozenset[Literal]().union(*(literals for _, literals, _ in drawn)),
            sum(reward for _, _, reward in drawn),
        )
        for drawn in product(*parts)
    ]
