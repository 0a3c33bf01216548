"""Random lifted PPDDL against an interpreter that shares no code with the planner."""

import itertools
import random
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest

from paribus.learners import linear, mdp

TYPES = "(:types car bike - vehicle vehicle place ghost)"
MEMBERS = {
    "car": ["c"],
    "bike": ["b"],
    "vehicle": ["c", "b"],
    "place": ["home"],
    "ghost": [],
    "object": ["c", "b", "home"],
    "(either bike place)": ["b", "home"],
}
ARITIES = {"p": 0, "q": 0, "r": 1, "s": 1, "fixed": 2}
GOAL_REWARD = 7


class Generator:
    def __init__(self, seed):
        self.rng = random.Random(seed)

    def term(self, scope):
        return self.rng.choice([*scope, *scope, "home"])

    def atom(self, scope, names="p q r r s s"):
        name = self.rng.choice(names.split())
        return (name, *(self.term(scope) for _ in range(ARITIES[name])))

    def quantified(self, head, body, scope, depth):
        variable, kind = self.rng.choice(["?x", "?z"]), self.rng.choice(list(MEMBERS))
        return (head, (variable, "-", kind), body([*scope, variable], depth - 1))

    def condition(self, scope, depth):
        heads = ["atom", "atom", "and", "and", "or", "imply", "not", "=", "forall", "exists"]
        head = self.rng.choice(heads) if depth else "atom"
        if head == "atom":
            return self.atom(scope, "p q r s fixed")
        if head == "=":
            return ("=", self.term(scope), self.term(scope))
        if head in ("forall", "exists"):
            return self.quantified(head, self.condition, scope, depth)
        return (head, *(self.condition(scope, depth - 1) for _ in range(1 + (head != "not"))))

    def effect(self, scope, depth, head=None):
        rng = self.rng
        inner = ["and", "when", "forall", "probabilistic", "probabilistic"] * bool(depth)
        match head or rng.choice(["add", "not", "increase", *inner]):
            case "add":
                return self.atom(scope)
            case "not":
                return ("not", self.atom(scope))
            case "increase":
                return (rng.choice(["increase", "decrease"]), ("reward",), rng.choice(["1", "2.5"]))
            case "and":
                return ("and", *(self.effect(scope, depth - 1) for _ in range(3)))
            case "when":
                return ("when", self.condition(scope, 1), self.effect(scope, depth - 1))
            case "forall":
                return self.quantified("forall", self.effect, scope, depth)
        odds = rng.choice([["1/3"], ["0", "1"], [".5", "0.5"], ["0.01", "3/4"], ["0.999"]])
        pairs = [(p, self.effect(scope, depth - 1)) for p in odds]
        return ("probabilistic", *itertools.chain(*pairs))

    def problem(self):
        rng, objects, actions = self.rng, MEMBERS["object"], []
        for _ in range(3):
            kinds = {name: rng.choice(list(MEMBERS)) for name in ["?x", "?y"][: rng.randint(0, 2)]}
            actions.append((kinds, self.condition(kinds, 2), self.effect(kinds, 3, "and")))
        facts = [self.atom(objects, "p q r s fixed fixed") for _ in range(7)]
        drawn = ("probabilistic", "0.3", self.atom(objects), "1/2", self.atom(objects, "fixed q"))
        goal = ("and", self.atom(objects), ("not", self.atom(objects)), self.condition(objects, 1))
        return actions, ("and", *facts, drawn), goal


def text(form):
    return form if isinstance(form, str) else f"({' '.join(map(text, form))})"


def as_ppddl(actions, initial, goal):
    schemas = "\n".join(
        f"(:action a{number} :parameters ({' '.join(f'{v} - {k}' for v, k in kinds.items())})"
        f" :precondition {text(precondition)} :effect {text(effect)})"
        for number, (kinds, precondition, effect) in enumerate(actions)
    )
    return f"""(define (domain d) {TYPES} (:constants home - place)
      (:predicates (p) (q) (r ?a) (s ?a) (fixed ?a ?b)) {schemas})
      (define (problem e) (:domain d) (:objects c - car b - bike) {text((":init", *initial[1:]))}
      (:goal {text(goal)}) (:goal-reward {GOAL_REWARD}))"""


def ground(atom, names):
    return tuple(names.get(word, word) for word in atom)


def is_true(form, state, names):
    match form:
        case ("and" | "or" as head, *parts):
            return (all if head == "and" else any)(is_true(p, state, names) for p in parts)
        case ("not", part):
            return not is_true(part, state, names)
        case ("imply", cause, result):
            return is_true(result, state, names) or not is_true(cause, state, names)
        case ("=", *terms):
            return len(set(ground(terms, names))) == 1
        case ("forall" | "exists" as head, (variable, _, kind), body):
            cases = (is_true(body, state, names | {variable: o}) for o in MEMBERS[kind])
            return (all if head == "forall" else any)(cases)
    return ground(form, names) in state


def outcomes(form, state, names):
    """The probability of each (atoms added, atoms deleted, reward)."""
    none = frozenset()
    found = {(none, none, 0): 1}
    match form:
        case ("when", condition, effect):
            return outcomes(effect, state, names) if is_true(condition, state, names) else found
        case ("increase" | "decrease" as head, _, amount):
            return {(none, none, float(amount) * (1 if head == "increase" else -1)): 1}
        case ("probabilistic", *pairs):
            mixed = defaultdict(int, {(none, none, 0): 1 - sum(map(Fraction, pairs[::2]))})
            for odds, effect in zip(pairs[::2], pairs[1::2], strict=True):
                for outcome, p in outcomes(effect, state, names).items():
                    mixed[outcome] += Fraction(odds) * p
            return {outcome: p for outcome, p in mixed.items() if p}
        case ("not", atom):
            return {(none, frozenset([ground(atom, names)]), 0): 1}
        case ("and", *effects):
            parts = [outcomes(effect, state, names) for effect in effects]
        case ("forall", (variable, _, kind), body):
            parts = [outcomes(body, state, names | {variable: o}) for o in MEMBERS[kind]]
        case _:
            return {(frozenset([ground(form, names)]), none, 0): 1}
    for part in parts:
        before, found = found, defaultdict(int)
        for (one, p), (other, q) in itertools.product(before.items(), part.items()):
            found[one[0] | other[0], one[1] | other[1], one[2] + other[2]] += p * q
    return found


class Enumerated:
    """Each choice as (state, action's name, expected reward, row of the transition matrix)."""

    def __init__(self, actions, initial, goal):
        self.start = [(added, float(p)) for (added, _, _), p in outcomes(initial, (), {}).items()]
        states, listed = [state for state, _ in self.start], []
        for place, state in enumerate(states):
            for number, (kinds, precondition, effect) in enumerate(actions):
                for objects in itertools.product(*(MEMBERS[kind] for kind in kinds.values())):
                    names = dict(zip(kinds, objects, strict=True))
                    if is_true(precondition, state, names) and not is_true(goal, state, {}):
                        reward, row = 0, defaultdict(float)
                        for (added, deleted, earned), p in outcomes(effect, state, names).items():
                            if (after := state - deleted | added) not in states:
                                states.append(after)
                            row[states.index(after)] += p
                            reward += p * earned
                        listed.append((place, " ".join([f"a{number}", *objects]), reward, row))
        self.states, self.goal = states, np.array([is_true(goal, s, {}) for s in states], float)
        self.choices = [
            (place, name, float(reward), np.bincount([*row], [*row.values()], len(states)))
            for place, name, reward, row in listed
        ]

    def value(self, criterion, policy=None):
        """The optimum, or with no horizon the value of this policy."""
        reaching = isinstance(criterion, mdp.MaxProbability)
        discount, count = 1 if reaching else criterion.discount, len(self.states)
        rows = [
            (place, row @ self.goal if reaching else reward + GOAL_REWARD * row @ self.goal, row)
            for place, name, reward, row in self.choices
            if not policy or name == policy.action(self.atoms(place, policy))
        ]
        values = np.zeros(count)
        if criterion.horizon is None and rows:
            program, live = linear.Program(), {place for place, _, _ in rows}
            for place in range(count):
                most = np.inf if place in live else 0
                program.variable(1, 0 if reaching else -most, most)
            for place, gain, row in rows:  # Scaled, to tighten the solver's tolerance.
                weights = 1e3 * ((np.arange(count) == place) - discount * row)
                program.require(dict(enumerate(weights)), at_least=1e3 * gain)
            values = np.array(program.minimise().values)
        for _ in range(criterion.horizon or 0):
            best = {}
            for place, gain, row in rows:
                best[place] = max(best.get(place, -np.inf), gain + discount * row @ values)
            values = np.array([best.get(place, 0) for place in range(count)])
        values = values + self.goal * reaching
        return sum(p * values[self.states.index(state)] for state, p in self.start)

    def atoms(self, place, policy):
        return {" ".join(atom) for atom in self.states[place]}.intersection(policy.variables)


@pytest.mark.parametrize("seed", range(25))
def test_values_and_policies_agree_with_the_interpreter(seed):
    actions, initial, goal = Generator(seed).problem()
    model = mdp.parse_ppddl(as_ppddl(actions, initial, goal)).model
    rewards = [mdp.MaxReward(0.9), mdp.MaxReward(1, 3), mdp.MaxReward(0.5, 2), mdp.MaxReward(0)]
    goals = [mdp.MaxProbability(horizon) for horizon in (None, 0, 4)]
    for version, aim, criteria in (
        (model, goal, rewards + goals),
        (model.without_goal(), ("or",), rewards[:2]),
    ):
        truth = Enumerated(actions, initial, aim)
        for criterion in criteria:
            best = pytest.approx(truth.value(criterion), abs=1e-5)
            for engine in ("rbab", "reachable"):
                policy = mdp.solve(version, criterion, whole=False, engine=engine)
                assert policy.value == best, (criterion, engine)
                if criterion.horizon is None:
                    assert truth.value(criterion, policy) == best, (criterion, engine)
