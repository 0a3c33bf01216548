"""Random factored models, and their solution by plain enumeration."""

from itertools import product

import numpy as np

from paribus.learners import mdp
from paribus.learners.mdp.effects import Chance, Together, When, apply, distribution


def names(count):
    return [f"x{i}" for i in range(1, count + 1)]


def state(bits):
    """The thesis's notation: state("101") has x1 and x3 true."""
    return frozenset(f"x{i}" for i, bit in enumerate(bits, 1) if bit == "1")


def expected_reward(effect, state):
    if isinstance(effect, Together):
        return sum(expected_reward(part, state) for part in effect.parts)
    if isinstance(effect, Chance):
        return sum(p * expected_reward(branch, state) for p, branch in effect.outcomes)
    if isinstance(effect, When):
        return expected_reward(effect.effect, state) if mdp.holds(effect.condition, state) else 0.0
    return effect.amount if isinstance(effect, mdp.Reward) else 0.0


def all_states(variables):
    return [mdp.StateCodes(variables).decode(code) for code in range(2 ** len(variables))]


def random_literal(rng, variables):
    return mdp.Literal(rng.choice(variables), rng.random() < 0.5)


def random_formula(rng, variables, depth=2):
    if not depth or rng.random() < 0.4:
        return random_literal(rng, variables)
    join = rng.choice([mdp.all_of, mdp.all_of, mdp.any_of])
    return join([random_formula(rng, variables, depth - 1) for _ in range(2)])


def random_effect(rng, variables, depth=3):
    """Nested, with rewards, and free to conflict with itself."""
    kind = rng.random()
    if not depth or kind < 0.1:
        if rng.random() < 0.25:
            return mdp.Reward(rng.randint(-5, 5))
        return random_literal(rng, variables)
    below = [random_effect(rng, variables, depth - 1) for _ in range(3)]
    if kind < 0.35:
        return mdp.when(random_formula(rng, variables), below[0])
    if kind < 0.65:
        weights = rng.choice([(0.3,), (0.5, 0.5), (0.2, 0.7), (0.1, 0.3, 0.6)])
        return mdp.chance(zip(weights, below, strict=False))
    return mdp.together(below)


def random_model(rng, count, actions=3, goal=True):
    variables = names(count)
    return mdp.Model(
        variables,
        [
            mdp.Action(
                f"a{i}",
                mdp.together(random_effect(rng, variables) for _ in range(2)),
                random_formula(rng, variables, 1) if rng.random() < 0.6 else mdp.TRUE,
            )
            for i in range(actions)
        ],
        mdp.chance([(0.5, mdp.Literal(variables[0]))]),
        mdp.term({name: rng.random() < 0.7 for name in variables[-2:]}) if goal else mdp.FALSE,
        3.0,
    )


def matrices(model):
    """T[a, s, s'], R[a, s] (minus infinity where impossible), and the goal states."""
    states, codes = all_states(model.variables), mdp.StateCodes(model.variables)
    goal = np.array([mdp.holds(model.goal, s) for s in states])
    moves = np.zeros((len(model.actions), len(states), len(states)))
    rewards = np.full(moves.shape[:2], -np.inf)
    for (a, action), (i, s) in product(enumerate(model.actions), enumerate(states)):
        if mdp.holds(action.precondition, s) and not goal[i]:
            rewards[a, i] = expected_reward(action.effect, s)
            for target, p in mdp.successors(action.effect, s).items():
                moves[a, i, codes.encode(target)] = p
    return moves, rewards, goal


def brute_force(model, criterion, policy=None):
    """The value of every state: optimal, or under the policy."""
    moves, rewards, goal = matrices(model)
    reaching = isinstance(criterion, mdp.MaxProbability)
    discount, prize = (1, 1) if reaching else (criterion.discount, model.goal_reward)
    if reaching:
        rewards[np.isfinite(rewards)] = 0
    values, states = np.zeros(len(goal)), np.arange(len(goal))
    for step in range(100_000 if criterion.horizon is None else criterion.horizon):
        q = rewards + moves @ np.where(goal, prize, discount * values)
        if policy:
            choices = policy.choices[min(step, len(policy.choices) - 1)]
            q = np.where(choices >= 0, q[choices, states], -np.inf)[None]
        before, values = values, np.nan_to_num(q.max(axis=0), neginf=0)
        if criterion.horizon is None and np.abs(values - before).max() < 1e-13:
            break
    return values + goal * reaching


def f_value_by_definition(action, values, variables, current, others):
    """Definition 5.4."""
    codes = mdp.StateCodes(variables)
    return expected_reward(action.effect, current) + sum(
        p * values[codes.encode(apply(literals, others))]
        for literals, p in distribution(action.effect, current).items()
    )
