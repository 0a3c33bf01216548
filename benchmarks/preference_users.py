"""Learning simulated people's habits, beside baselines that get the same attributes.

    python benchmarks/preference_users.py [picks] [questions] [drift] [--people N]

A pick is among 20 random slots, and one in ten is wrong. Regret is 0 for her best slot and 1 for
a random one, over 100 fresh sets of slots. Each baseline's settings are chosen for each amount of
evidence, on other people. Errors are standard errors over people, by bootstrap for the multiples.
"""

import argparse

import numpy as np
from preference_baselines import boosted, cell, counts, grid, logit

from paribus.learners.cpnet.utility.choices import Choice
from paribus.learners.cpnet.utility.export import explain
from paribus.learners.cpnet.utility.layout import Layout
from paribus.learners.cpnet.utility.learner import Learner
from paribus.learners.cpnet.utility.questions import best_question
from paribus.simulator.users.habits import ATTRIBUTES, CONTEXTS, Habits, random_options, regret

LAYOUT = Layout(ATTRIBUTES, CONTEXTS)
AMOUNTS = (10, 20, 40, 80, 160)
TUNING_SEEDS = range(1000, 1010)
BASELINES = {
    "Counts": (counts, grid(smoothing=[1.0, 3.0])),
    "Logit": (logit, grid(main=[0.5, 2.0], pair=[0.03, 0.1, 0.3, 1.0])),
    "LightGBM": (
        boosted,
        grid(num_leaves=[4, 12], num_iterations=[40, 120], min_data_in_leaf=[3, 20]),
    ),
}


class Subject:
    """One person, and the slots on which learners are judged."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.habits = Habits(self.random)
        self.tests = [random_options(self.random) for _ in range(100)]

    def truth(self):
        """Her utilities as they are now."""
        return [self.habits.utilities(*test) for test in self.tests]

    def regret(self, score, truth):
        chosen = (score(*test).argmax() for test in self.tests)
        return np.mean(list(map(regret, truth, chosen, strict=True)))

    def pick(self, at):
        options, context = random_options(self.random)
        return Choice(options, self.habits.pick(options, context), context, at)

    def answer(self, options, context, at):
        return Choice(options, self.habits.prefer(options, context), context, at)

    def random_pair(self, at):
        return self.answer(*random_options(self.random, 2), at)


def record(seed, observe):
    """A person, her choices, and the truth after each amount of them."""
    subject, choices, truths = Subject(seed), [], {}
    for at in range(1, AMOUNTS[-1] + 1):
        choices.append(observe(subject, at))
        if at in AMOUNTS:
            truths[at] = subject.truth()
    return subject, choices, truths


def baseline_curves(records, observe):
    """For each baseline, regret as [person, amount]."""
    others = [record(seed, observe) for seed in TUNING_SEEDS]

    def regrets(people, fit, settings, n):
        return [s.regret(fit(LAYOUT, c[:n], **settings), truths[n]) for s, c, truths in people]

    curves = {
        "Earliest": [
            [s.regret(lambda o, _: np.zeros(len(o)), truths[n]) for s, _, truths in records]
            for n in AMOUNTS
        ]
    }
    for name, (fit, choices) in BASELINES.items():
        best = [min(choices, key=lambda s: sum(regrets(others, fit, s, n))) for n in AMOUNTS]
        curves[name] = [regrets(records, fit, *pair) for pair in zip(best, AMOUNTS, strict=True)]
    return {name: np.transpose(curve) for name, curve in curves.items()}


def our_curve(records, inspect=lambda subject, learner: None):
    curve = []
    for subject, choices, truths in records:
        learner, row = Learner(LAYOUT), []
        for choice in choices:
            learner.learn(choice)
            if choice.at in AMOUNTS:
                row.append(subject.regret(learner.utility.scores, truths[choice.at]))
                inspect(subject, learner)
        curve.append(row)
    return np.array(curve)


def multiple(ours, amount, curves):
    """How many times `amount` the best of `curves` needs to match `ours`, in words."""

    def needed(people):
        best = np.min([curve[people].mean(axis=0) for curve in curves.values()], axis=0)
        return np.exp(np.interp(-ours[people].mean(), -best, np.log(AMOUNTS))) / amount

    random, everyone = np.random.default_rng(0), np.arange(len(ours))
    error = np.std([needed(random.choice(everyone, len(ours))) for _ in range(500)])
    if needed(everyone) > 0.999 * AMOUNTS[-1] / amount:
        return f"over {AMOUNTS[-1] / amount:.0f}x"
    return f"{needed(everyone):.2f}x ± {error:.2f}"


def table(title, curves):
    print(f"{title:18}" + "".join(f"{n:<16}" for n in AMOUNTS))
    for name, curve in curves.items():
        print(f"  {name:16}" + "".join(f"{cell(column):16}" for column in curve.T))


def share(hits):
    return f"{np.mean(hits):.1%} ± {np.std(hits) / len(hits) ** 0.5:.1%} of {len(hits)}"


def picks(seeds):
    records, true, shown = [record(seed, Subject.pick) for seed in seeds], [], []

    def inspect(subject, learner):
        found = explain(learner.belief, learner.choices).dependencies
        real = subject.habits.dependencies
        true.extend({one.parent, one.child} in real for one in found if not one.tentative)
        if len(learner.choices) == 80:
            shown.extend(any({one.parent, one.child} == pair for one in found) for pair in real)

    ours, curves = our_curve(records, inspect), baseline_curves(records, Subject.pick)
    table("Regret by picks", {"Paribus": ours, **curves})
    print(f"To match 40 picks, the best baseline needs {multiple(ours[:, 2], 40, curves)}")
    print(f"Dependencies shown as confident that are true: {share(true)}")
    print(f"True dependencies shown after 80 picks: {share(shown)}\n")


def questions(seeds):
    ours = []
    for seed in seeds:
        subject, learner, row = Subject(seed), Learner(LAYOUT), []
        for at in range(1, 41):
            pools = [random_options(subject.random) for _ in range(4)]
            question = best_question(learner.belief, pools, subject.random)
            options, context = pools[question.pool]
            learner.learn(subject.answer(options[question.options], context, at))
            if at in AMOUNTS:
                row.append(subject.regret(learner.utility.scores, subject.truth()))
        ours.append(row)
    ours = np.array(ours)
    records = [record(seed, Subject.random_pair) for seed in seeds]
    curves = {"Our learner": our_curve(records), **baseline_curves(records, Subject.random_pair)}
    table("Our questions", {"Paribus": ours})
    table("Random pairs", curves)
    print(f"To match 20 of our questions, random pairs need {multiple(ours[:, 1], 20, curves)}\n")


def drift(seeds):
    rows = []
    for seed in seeds:
        subject, learners, row = Subject(seed), [Learner(LAYOUT), Learner(LAYOUT, False)], []
        for at in range(1, 121):
            choice = subject.pick(at)
            for learner in learners:
                learner.learn(choice)
            if at in (100, 120):
                row += [subject.regret(one.utility.scores, subject.truth()) for one in learners]
            if at == 100:
                subject.habits.change()
        rows.append(row)
    before, fixed_before, after, fixed_after = np.transpose(rows)
    ratio = after.mean() / fixed_after.mean()
    error = np.std(after - ratio * fixed_after) / len(rows) ** 0.5 / fixed_after.mean()
    print(f"{'Change of habits':18}{'after 100 picks':18}20 picks after the change")
    print(f"  {'Paribus':16}{cell(before):18}{cell(after)}")
    print(f"  {'Never forgets':16}{cell(fixed_before):18}{cell(fixed_after)}")
    print(f"Regret after the change is {ratio:.2f} ± {error:.2f} times as much\n")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (picks, questions, drift)}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--people", type=int, default=80)
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](range(arguments.people))
