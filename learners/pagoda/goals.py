"""Goal-directed learning: what it is worth to predict a feature (chapter 4 and section 9.1)."""

from collections.abc import Collection

import numpy as np

from .evaluation import ACTION
from .features import Ints
from .theory import Theory


def hypothetical_instances(theory: Theory, goals: Collection[str]) -> Ints:
    """Figure 4.2: how often each rule would have applied had the agent chosen these features.

    The thesis's printed examples do not always follow the figure. This does.
    """
    language, contexts = theory.language, theory.structure.contexts
    chosen = sum(
        language.fields[language.columns[name]] for name in {*goals, ACTION} & {*language.columns}
    )
    utilities = theory.distributions() @ theory.goal.numbers
    past = theory.counts.sum(axis=1)
    used = np.flatnonzero(past).tolist()
    instances: Ints = np.zeros_like(past)
    for rule in used:
        own = contexts[rule]
        substitutes = [
            other
            for other in used
            if not own & ~contexts[other] & ~chosen and (own ^ contexts[other]) & chosen
        ]
        instances[max([rule, *substitutes], key=utilities.__getitem__)] += past[rule]
    return instances


def plan_utility(theory: Theory, goals: Collection[str]) -> float:
    """The expected utility of a single-step plan that may choose these features (4.2)."""
    instances = hypothetical_instances(theory, goals)
    total = float(instances @ theory.distributions() @ theory.goal.numbers)
    return total / max(1.0, float(instances.sum()))


def goal_value(theory: Theory, candidate: str, goals: Collection[str] = ()) -> float:
    """Equation 4.4: the utility a tick that predicting one more feature would add."""
    return plan_utility(theory, [*goals, candidate]) - plan_utility(theory, goals)
