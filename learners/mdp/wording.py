"""A policy in words: its value, and numbered steps from the initial state."""

from collections.abc import Iterable
from random import Random

from .effects import Effect, most_outcomes, successors
from .formulas import holds
from .model import MaxProbability, Model
from .policy import Policy
from .simulation import sample

SHOWN_OUTCOMES = 4
SHOWN_ATOMS = 24
# With more outcomes than this, an action is shown with an example.
LISTED_OUTCOMES = 2048
# A value is shown as 0 if it is within its error of 0, and that is no more than this.
NEGLIGIBLE = 1e-9

State = frozenset[str]


def describe_value(policy: Policy) -> str:
    criterion = policy.criterion
    reaching = isinstance(criterion, MaxProbability)
    measure = "Probability of reaching the goal" if reaching else "Expected reward"
    if criterion.horizon is not None:
        unit = "step" if criterion.horizon == 1 else "steps"
        measure += f" {'within' if reaching else 'over'} {criterion.horizon:,} {unit}"
    if not isinstance(criterion, MaxProbability) and criterion.discount < 1:
        measure += f", discounted by {criterion.discount}"
    value = 0 if abs(policy.value) <= policy.error <= NEGLIGIBLE else policy.value
    return f"{measure}: {value:.7g}" + (f" ± {policy.error:.1e}" if policy.error else "")


def describe_steps(model: Model, policy: Policy, limit: int) -> list[str]:
    """Up to `limit` situations, likeliest outcome first, each with its action and what follows."""
    effects = {action.name: action.effect for action in model.actions}
    start = max(model.initial_states, key=model.initial_states.__getitem__)
    horizon, others = policy.criterion.horizon, len(model.initial_states) - 1
    which = f"one of {others + 1:,} initial states" if others else "the initial state"
    lines = [f"True in {which}: {_atoms(start) or 'nothing'}"]
    if policy.action(start) is None:
        return [*lines, f"Nothing to do: {_ending(model, start, horizon)}."]
    numbers: dict[tuple[State, int | None], int] = {}
    steps: list[tuple[State, int | None, str, list[tuple[str, State]], int]] = []
    pending, rng = [(start, horizon)], Random(0)
    while pending and len(numbers) < limit:
        state, left = situation = pending.pop()
        if situation not in numbers and (name := policy.action(state, left)):
            numbers[situation] = len(numbers) + 1
            outcomes, hidden = _outcomes(effects[name], state, rng)
            left = left and left - 1
            steps.append((state, left, name, outcomes, hidden))
            pending += [(after, left) for _, after in reversed(outcomes)]
    for place, (state, left, name, outcomes, hidden) in enumerate(steps, 1):
        results = []
        for odds, after in outcomes:
            onward = "…" if policy.action(after, left) else _ending(model, after, left)
            results.append(f"{odds}{_changes(state, after)} → {numbers.get((after, left), onward)}")
        results += [f"and {hidden} less likely"] * bool(hidden)
        lines += [f"{place:>3}. ({name})", *(f"       {result}" for result in results)]
    return lines


def _outcomes(effect: Effect, state: State, rng: Random) -> tuple[list[tuple[str, State]], int]:
    if most_outcomes(effect) > LISTED_OUTCOMES:
        return [("for example ", sample(effect, state, rng)[0])], 0
    ranked = sorted(successors(effect, state).items(), key=lambda item: -item[1])
    shown = [(f"{100 * p:.4g}%: " * (len(ranked) > 1), s) for s, p in ranked[:SHOWN_OUTCOMES]]
    return shown, len(ranked) - len(shown)


def _ending(model: Model, state: State, steps_left: int | None) -> str:
    if holds(model.goal, state):
        return "goal reached"
    return "no steps left" if steps_left == 0 else "dead end"


def _changes(before: State, after: State) -> str:
    changes = f"{_atoms(after - before, '+')} {_atoms(before - after, '-')}"
    return changes.strip() or "no change"


def _atoms(names: Iterable[str], sign: str = "") -> str:
    atoms = [f"{sign}({name})" for name in sorted(names)]
    more = [f"and {len(atoms) - SHOWN_ATOMS} more"] * (len(atoms) > SHOWN_ATOMS)
    return " ".join(atoms[:SHOWN_ATOMS] + more)
