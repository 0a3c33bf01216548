from dataclasses import replace
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from habitual import watched
from hypothesis import given, settings
from hypothesis import strategies as st

from paribus.learners.cpnet.dominance import dominates
from paribus.learners.cpnet.utility.claims import Claim, Correction
from paribus.learners.cpnet.utility.corrections import corrected
from paribus.learners.cpnet.utility.export import explain, orient
from paribus.simulator.users.habits import ATTRIBUTES, CONTEXTS

VARIABLES = (*ATTRIBUTES, *CONTEXTS)
EVERY_SLOT = np.array(list(product(*(range(len(v.values)) for v in ATTRIBUTES))))


@cache
def learner_of(seed):
    return watched(seed, 70)[1]


@st.composite
def corrections(draw):
    attribute = draw(st.sampled_from(ATTRIBUTES))
    better, *worse = draw(st.permutations(range(len(attribute.values))))
    condition = draw(st.sampled_from([(None, ()), ("kind", (1,)), ("word:lunch", (1,))]))
    kind = draw(st.sampled_from(["pinned", "stated", "corrected", "dropped"]))
    return Correction(Claim(attribute.name, (better,), tuple(worse[:2]), *condition), kind)


def score(utility, outcome):
    codes = {v.name: v.values.index(outcome.get(v.name, v.values[0])) for v in VARIABLES}
    codes["word:lunch"] = int(outcome.get("word:lunch") == "yes")
    return utility.scores(np.array([[codes[v.name] for v in ATTRIBUTES]]), codes)[0]


@settings(max_examples=30)
@given(st.integers(0, 3), st.lists(corrections(), max_size=3), st.randoms(use_true_random=True))
def test_a_slot_that_the_net_dominates_never_ranks_higher(seed, laid_down, random):
    learner = learner_of(seed)
    laid_down = list({c.claim.attribute: c for c in laid_down}.values())
    utility = corrected(learner.utility, laid_down, ())
    net = explain(learner.belief, learner.choices, utility, laid_down).net
    assert net.is_acyclic
    swaps = 0
    for _ in range(15):
        start = outcome = {name: random.choice(values) for name, values in net.variables.items()}
        while better := list(net.improvements(outcome)):
            improved = outcome | dict([random.choice(better)])
            assert score(utility, improved) > score(utility, outcome)
            outcome, swaps = improved, swaps + 1
        assert not dominates(net, start, outcome)
    assert swaps


def test_margins_are_the_least_gain_over_every_slot_and_context():
    utility = learner_of(0).utility
    later, earlier = (EVERY_SLOT[EVERY_SLOT[:, 1] == value] for value in (4, 1))
    gains = [
        utility.scores(later, context) - utility.scores(earlier, context)
        for context in ({"kind": 2, "length": length} for length in range(3))
    ]
    assert utility.margins("time", {"kind": (2,)})[4, 1] == pytest.approx(np.min(gains))


def test_dependencies_among_all_attributes_are_oriented_without_a_cycle():
    belief = learner_of(1).belief
    pairs = list(combinations(belief.layout.columns, 2))
    found = orient(replace(belief, needed=dict.fromkeys(pairs, 0.99)), [("gap", "weekday")])
    children = {name: sum(one.parent == name for one in found) for name in belief.layout.columns}
    assert sorted(children.values()) == list(range(6))  # a tournament with no cycle
    assert ("gap", "weekday") in [(one.parent, one.child) for one in found]


def test_a_rule_counts_the_choices_that_could_go_either_way():
    learner = learner_of(2)
    habit = next(h for h in explain(learner.belief, learner.choices).habits if not h.when)
    column, claim = learner.belief.layout.columns[habit.claim.attribute], habit.claim
    taken = [
        choice.options[choice.chosen, column]
        for choice in learner.choices
        if all({*choice.options[:, column]} & {*side} for side in (claim.better, claim.worse))
    ]
    assert habit.support.agreeing == sum(value in claim.better for value in taken)
    assert habit.support.tested == sum(value in claim.better + claim.worse for value in taken)


@given(corrections())
def test_a_correction_holds_whatever_was_learned(correction):
    claim = correction.claim
    utility = corrected(learner_of(3).utility, [correction], ())
    when = {"kind": (0,), "length": (0,)} | claim.condition
    if correction.kind == "dropped":
        row = utility.tables[claim.attribute,]
        row = row + (utility.links(claim.attribute)[claim.parent][1] if claim.parent else 0)
        assert row[[*claim.better]].max() <= row[[*claim.worse]].min() + 1e-9
    else:
        assert utility.margins(claim.attribute, when)[np.ix_(claim.better, claim.worse)].min() > 0.4
