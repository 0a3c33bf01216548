"""How many times fewer steps than flat R-max the operator learner needs to act well.

A problem has 10 variables and 6 random operators, each with 4 cases of 2 to 4 effects that set
2 to 4 variables together. A step earns 1 in states that satisfy a random term of 4 literals.
Both learners know the reward and nothing of the actions. They start from a random state every
50 steps. A policy's value is computed exactly, as the mean over all states at discount 0.95.

A learner is done once a policy of its own reaches 95% of the optimal value. Paribus has fixed
settings. R-max gets, for each problem, the best of its thresholds, and may count either its
optimistic policy or the greedy one for what it has seen.
"""

import argparse
import json
import random
import statistics
import sys

import numba
import numpy as np

from paribus.learners.actions.agent import Agent, Step
from paribus.learners.mdp import (
    Action,
    Budget,
    MaxReward,
    Model,
    Reward,
    StateCodes,
    holds,
    solve,
    successors,
    term,
    when,
)
from paribus.simulator.random_actions import random_operator

VARIABLES = [f"x{number}" for number in range(1, 11)]
STATES, ACTIONS, OUTCOMES = 2 ** len(VARIABLES), 6, 4
DISCOUNT, EPISODE, TARGET = 0.95, 50, 0.95
THRESHOLDS = (5, 10, 3, 2, 20, 50, 1)  # the likely winners first, to cut the others short
VISITS, BATCH = 3, 10  # Paribus's threshold, and the steps between its updates
MAX_STEPS = 500_000
CODES = StateCodes(VARIABLES)


@numba.njit
def iterate(targets, chances, rewards, fixed, values, tolerance):
    """Value iteration in place. `fixed` overrules a Q-value unless it is NaN."""
    policy = np.zeros(len(values), np.int64)
    change = np.inf
    while change > tolerance:
        change = 0.0
        for state in range(len(values)):
            best = -np.inf
            for action in range(targets.shape[1]):
                q = fixed[state, action]
                if np.isnan(q):
                    q = rewards[state]
                    for k in range(targets.shape[2]):
                        after = targets[state, action, k]
                        q += DISCOUNT * chances[state, action, k] * values[after]
                if q > best:
                    best, policy[state] = q, action
            change = max(change, abs(best - values[state]))
            values[state] = best
    return policy


class Problem:
    def __init__(self, seed):
        self.seed = seed
        rng = random.Random(seed)
        goal = term({name: rng.random() < 0.5 for name in rng.sample(VARIABLES, 4)})
        self.blank = Model(
            VARIABLES, [Action(f"a{number}", when(goal, Reward(1))) for number in range(ACTIONS)]
        )
        self.rewards = np.array([float(holds(goal, CODES.decode(s))) for s in range(STATES)])
        self.targets = np.zeros((STATES, ACTIONS, OUTCOMES), np.int64)
        self.chances = np.zeros(self.targets.shape)
        for action in range(ACTIONS):
            effect = random_operator("hidden", VARIABLES, rng).to_action().effect
            for state in range(STATES):
                for k, (after, p) in enumerate(successors(effect, CODES.decode(state)).items()):
                    self.targets[state, action, k] = CODES.encode(after)
                    self.chances[state, action, k] = p
        self.optimum = self._mean_value(self.targets, self.chances)
        aimless = self.targets.reshape(STATES, 1, -1), self.chances.reshape(STATES, 1, -1) / ACTIONS
        self.at_random = self._mean_value(*aimless) / self.optimum

    def _mean_value(self, targets, chances):
        values = np.zeros(STATES)
        iterate(targets, chances, self.rewards, np.full(targets.shape[:2], np.nan), values, 1e-5)
        return values.mean()

    def solved_by(self, policy):
        chosen = np.arange(STATES)[:, None], np.asarray(policy)[:, None]
        return self._mean_value(self.targets[chosen], self.chances[chosen]) >= TARGET * self.optimum

    def steps_needed(self, learner, limit):
        """Looks every 2% of the steps so far, and at least `BATCH` apart. None past `limit`."""
        rng, look = random.Random(f"steps-{self.seed}"), BATCH
        for step in range(limit):
            if step % EPISODE == 0:
                state = rng.randrange(STATES)
            action = learner.act(state)
            (after,) = rng.choices(self.targets[state, action], self.chances[state, action])
            learner.observe(state, action, int(after))
            state = int(after)
            if step + 1 == look:
                if any(map(self.solved_by, learner.policies())):
                    return look
                look += BATCH * max(1, look // (50 * BATCH))
        return None


class FlatRmax:
    """Brafman and Tennenholtz's R-max, except that it goes on counting after the threshold."""

    def __init__(self, problem, threshold):
        self.rewards, self.threshold = problem.rewards, threshold
        self.targets = np.zeros((STATES, ACTIONS, OUTCOMES), np.int64)
        self.counts, self.chances = np.zeros(self.targets.shape), np.zeros(self.targets.shape)
        self.tries = np.zeros((STATES, ACTIONS))
        self.values, self.greedy_values = np.full(STATES, 1 / (1 - DISCOUNT)), np.zeros(STATES)
        self.policy = None

    def act(self, state):
        if self.tries[state].min() < self.threshold:  # no plan beats an unknown action
            return int(self.tries[state].argmin())
        if self.policy is None:
            self.policy = self._plan(self.threshold, 1 / (1 - DISCOUNT), self.values)
        return self.policy[state]

    def observe(self, state, action, after):
        pair = state, action
        k = ((self.targets[pair] == after) | (self.counts[pair] == 0)).argmax()
        self.targets[*pair, k] = after
        self.counts[*pair, k] += 1
        self.tries[pair] += 1
        self.chances[pair] = self.counts[pair] / self.tries[pair]
        if self.tries[pair] == self.threshold:
            self.policy = None

    def policies(self):
        self.policy = self._plan(self.threshold, 1 / (1 - DISCOUNT), self.values)
        return self.policy, self._plan(1, 0.0, self.greedy_values)

    def _plan(self, threshold, unknown_value, values):
        fixed = np.where(self.tries < threshold, unknown_value, np.nan)
        return iterate(self.targets, self.chances, self.rewards, fixed, values, 1e-3)


class Paribus:
    def __init__(self, problem):
        self.agent = Agent(problem.blank, MaxReward(DISCOUNT), visits=VISITS)
        self.steps, self.greedy = [], None

    def act(self, state):
        return self.agent.policy.choices[0, state]

    def observe(self, state, action, after):
        self.steps.append(Step(CODES.decode(state), f"a{action}", CODES.decode(after)))
        if len(self.steps) == BATCH:
            self.agent.learn(self.steps)
            self.steps = []

    def policies(self):
        self.greedy = solve(self.agent.model, MaxReward(DISCOUNT), Budget(1e-3), start=self.greedy)
        return self.agent.policy.choices[0], self.greedy.choices[0]


def compare(seed):
    problem = Problem(seed)
    ours = problem.steps_needed(Paribus(problem), MAX_STEPS // 50)
    flat, best = MAX_STEPS, None
    for threshold in THRESHOLDS:
        # A setting is abandoned once it is behind the best so far.
        if steps := problem.steps_needed(FlatRmax(problem, threshold), flat):
            flat, best = steps, threshold
    return {
        "seed": seed,
        "steps": ours,
        "rmax_steps": flat,
        "rmax_threshold": best,
        "speedup": flat / ours if ours else 0.0,
        "random_policy_share": problem.at_random,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--seed", type=int, default=0, help="the first of five seeds")
    options = parser.parse_args()
    problems = []
    for seed in range(options.seed, options.seed + 5):
        problems.append(compare(seed))
        print(
            "Seed {seed}: {steps} steps against {rmax_steps} (threshold {rmax_threshold}), "
            "{speedup:.1f}x. Random actions earn {random_policy_share:.0%} of the optimum.".format(
                **problems[-1]
            ),
            file=sys.stderr if options.json else sys.stdout,
        )
    speedup = statistics.median(problem["speedup"] for problem in problems)
    if options.json:
        print(json.dumps({"speedup": speedup, "problems": problems}))
    else:
        print(f"Median: {speedup:.1f} times fewer steps.")


if __name__ == "__main__":
    main()
