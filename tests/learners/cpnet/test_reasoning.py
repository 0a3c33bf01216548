from itertools import pairwise, product
from random import Random

import pytest
from thesis_nets import FIGURE_2_2, FIGURE_7_1, bits, boolean_net

from paribus.learners.cpnet.dominance import (
    dominates,
    improving_cycle,
    improving_sequence,
    is_consistent,
)
from paribus.learners.cpnet.net import CPNet, CPNetError, Rule
from paribus.learners.cpnet.oracle import random_net
from paribus.learners.cpnet.ordering import best_outcomes, ordered


def every_outcome(net):
    return [dict(zip(net.variables, row, strict=True)) for row in product(*net.variables.values())]


def is_improvement(net, before, after):
    """Straight from the rules as written, without the tables."""
    changed = [name for name in before if before[name] != after[name]]
    if len(changed) != 1:
        return False
    (name,) = changed
    rules = [r for r in net.rules if r.variable == name and r.when.items() <= before.items()]
    above = {before[name]}
    for _ in net.variables[name]:
        above |= {a for rule in rules for a, b in pairwise(rule.order) if b in above}
    return after[name] in above


def brute_force(net):
    """The outcomes, and for each the indices of those that dominate it."""
    outcomes = every_outcome(net)
    above = [{j for j, b in enumerate(outcomes) if is_improvement(net, a, b)} for a in outcomes]
    for k in range(len(outcomes)):
        for better in above:
            if k in better:
                better |= above[k]
    return outcomes, above


def any_net(seed):
    """Every third has random parents, and so is often cyclic."""
    random = Random(seed)
    if seed % 3:
        return random_net(
            random, 4 + seed % 3 % 2, max_parents=3, max_values=1 + seed % 3, missing=seed % 4 / 10
        )
    variables = {name: "012"[: random.randint(2, 3)] for name in "abcd"}
    rules = []
    for name, values in variables.items():
        parent = random.choice([other for other in variables if other != name])
        rules += [
            Rule(name, tuple(random.sample(values, 2)), {parent: v}) for v in variables[parent]
        ]
    return CPNet(variables, rules)


@pytest.mark.parametrize("seed", range(60))
def test_every_query_agrees_with_brute_force(seed):
    net, random = any_net(seed), Random(seed)
    outcomes, above = brute_force(net)
    for _ in range(60):
        i, j = random.sample(range(len(outcomes)), 2)
        proof = improving_sequence(net, outcomes[i], outcomes[j])
        assert (proof is not None) == (j in above[i])
        if proof:
            assert (proof[0], proof[-1]) == (outcomes[i], outcomes[j])
            assert all(is_improvement(net, *step) for step in pairwise(proof))

    loop = improving_cycle(net)
    assert bool(loop) == any(i in better for i, better in enumerate(above))
    assert loop[:1] == loop[-1:] and all(is_improvement(net, *step) for step in pairwise(loop))
    assert sorted(map(outcomes.index, best_outcomes(net))) == [
        i for i, a in enumerate(above) if not a
    ]

    if net.is_acyclic:
        place = {outcomes.index(outcome): n for n, outcome in enumerate(ordered(net, outcomes))}
        assert all(place[j] < place[i] for i, better in enumerate(above) for j in better)
        given = dict([random.choice(list(outcomes[-1].items()))])
        allowed = {i for i, outcome in enumerate(outcomes) if given.items() <= outcome.items()}
        unbeaten = {i for i in allowed if not above[i] & allowed}
        assert set(map(outcomes.index, best_outcomes(net, given))) == unbeaten


def test_examples_2_14_to_2_16():
    net = FIGURE_2_2
    assert net.is_acyclic and not net.is_tree and not net.is_complete
    assert set(net.tables) == {"x1", "x2", "x4", "x5"}
    assert len(net.tables["x4"].rows) == 3
    assert dominates(net, bits("10001"), bits("10011"))
    assert dominates(net, bits("10011"), bits("10010"))
    assert len(improving_sequence(net, bits("10010"), bits("10001"))) == 3
    assert not dominates(net, bits("00000"), bits("11111"))
    assert not dominates(net, bits("11111"), bits("00000"))
    assert not dominates(net, bits("10001"), bits("00000"))


def test_examples_7_2_and_7_3():
    assert dominates(FIGURE_7_1, bits("11111"), bits("10001"))
    assert not dominates(FIGURE_7_1, bits("10001"), bits("11111"))
    assert not dominates(FIGURE_7_1, bits("00100"), bits("00000"))
    assert not dominates(FIGURE_7_1, bits("00000"), bits("00100"))
    assert dominates(FIGURE_7_1, bits("01011"), bits("01110"))


def test_a_cyclic_net_may_or_may_not_be_consistent():
    same = "x1: 0 > 1 if x2=0\nx1: 1 > 0 if x2=1\n"
    agreeing = boolean_net(2, same + "x2: 0 > 1 if x1=0\nx2: 1 > 0 if x1=1")
    chasing = boolean_net(2, same + "x2: 1 > 0 if x1=0\nx2: 0 > 1 if x1=1")
    assert is_consistent(agreeing) and list(best_outcomes(agreeing)) == [bits("00"), bits("11")]
    assert not is_consistent(chasing) and list(best_outcomes(chasing)) == []
    with pytest.raises(CPNetError, match="x1 → x2"):
        ordered(agreeing, [bits("00")])


def test_the_best_of_a_large_net_provably_beats_any_other_outcome():
    net = random_net(Random(1), 200, max_parents=3)
    (best,) = best_outcomes(net)
    other = dict.fromkeys(net.variables, "0")
    assert dominates(net, best, other) and not dominates(net, other, best)
    with pytest.raises(CPNetError, match="gave up"):
        improving_sequence(net, other, best, budget=1000)


def test_conflicting_rules_are_refused_with_their_context():
    with pytest.raises(CPNetError, match=r"conflict.*x1=0"):
        boolean_net(2, "x2: 0 > 1\nx2: 1 > 0 if x1=0")
