from itertools import permutations, product
from math import ceil, log2
from random import Random

import pytest
from thesis_nets import FIGURE_7_1, FIGURE_7_2, bits, boolean_net

from paribus.learners.cpnet.interview import Interview
from paribus.learners.cpnet.learning import (
    Catalogue,
    Preference,
    find_parent,
    learn_acyclic,
    learn_among,
    learn_tree,
)
from paribus.learners.cpnet.net import CPNetError, Rule
from paribus.learners.cpnet.oracle import Oracle, random_net


def targets(count, max_parents):
    """Boolean nets, complete or not. In every tenth, 10 of 1,000 variables matter."""
    for seed in range(count):
        random = Random(seed)
        size = 1000 if seed % 10 == 0 else random.randint(2, 14)
        relevant = 10 if size == 1000 else random.randint(1, size)
        net = random_net(
            random, size, relevant=relevant, max_parents=max_parents, missing=seed % 3 / 8
        )
        yield net, Oracle(net, random), len(net.edges) * ceil(log2(size))


def test_algorithm_3_is_exact_within_its_bounds():
    for net, oracle, searches in targets(300, max_parents=3):
        assert learn_acyclic(net.variables, oracle.member, oracle.equivalent) == net
        assert oracle.equivalence_queries <= len(net.rules) + len(net.edges) + 1
        assert oracle.membership_queries <= searches


def with_long_counterexamples(oracle):
    """Improves the better outcome further, in other variables than the swapped one."""

    def equivalent(hypothesis):
        if not (swap := oracle.equivalent(hypothesis)):
            return None
        better, worse = swap
        swapped = Preference.of(better, worse).variable
        for _ in range(3):
            better = better | dict(
                [f for f in oracle.net.improvements(better) if f[0] != swapped][:1]
            )
        return better, worse

    return equivalent


def test_algorithm_4_is_exact_within_its_bounds():
    for net, oracle, searches in targets(300, max_parents=1):
        assert learn_tree(net.variables, oracle.member, with_long_counterexamples(oracle)) == net
        assert oracle.equivalence_queries <= len(net.tables) + 1
        assert oracle.membership_queries <= 4 * len(net.tables) + searches


def test_trees_are_learned_from_membership_queries_alone():
    for net, oracle, searches in targets(200, max_parents=1):
        if len(net.variables) < 1000:
            assert learn_tree(net.variables, oracle.member) == net
            assert oracle.membership_queries <= 4 * len(net.variables) + searches


@pytest.mark.parametrize(("learn", "max_parents"), [(learn_acyclic, 2), (learn_tree, 1)])
def test_many_values_and_partial_rows_are_learned_exactly(learn, max_parents):
    for seed in range(60):
        net = random_net(Random(seed), 5, max_parents=max_parents, max_values=4, missing=0.2)
        oracle = Oracle(net, Random(seed))
        assert learn(net.variables, oracle.member, oracle.equivalent) == net


def test_the_parent_searches_of_examples_7_8_and_7_10():
    member = Oracle(FIGURE_7_1, Random(0)).member
    assert find_parent(member, Preference("x5", "1", "0"), bits("10111"), bits("00001")) == "x4"
    assert find_parent(member, Preference("x3", "1", "0"), bits("11111"), bits("01111")) == "x1"


def test_examples_7_9_and_7_10_expand_each_rule_by_its_own_context():
    script = iter([("11111", "11011"), ("10011", "10111"), ("01111", "01011")])
    tables = []

    def equivalent(net):
        tables.append({(r.order, *sorted(r.when.items())) for r in net.rules})
        return next((tuple(map(bits, pair)) for pair in script), None)

    learn_acyclic(FIGURE_7_1.variables, Oracle(FIGURE_7_1, Random(0)).member, equivalent)
    assert tables[2] == {(("1", "0"), ("x2", "1")), (("0", "1"), ("x2", "0"))}
    assert tables[3] == {
        (("1", "0"), ("x1", "1"), ("x2", "1")),
        (("0", "1"), ("x1", "1"), ("x2", "0")),
    }


def test_example_7_12_needs_one_counterexample():
    oracle, script = Oracle(FIGURE_7_2, Random(0)), iter([(bits("1001"), bits("1111")), None])
    assert learn_tree(FIGURE_7_2.variables, oracle.member, lambda net: next(script)) == FIGURE_7_2
    assert oracle.membership_queries <= 16


def test_the_two_readings_of_example_7_17():
    net = boolean_net(3, "x1: 1 > 0\nx2: 1 > 0\nx3: 1 > 0")
    outcomes = [bits("000"), bits("001"), bits("111")]
    catalogue = Catalogue(outcomes)
    oracle = Oracle(net, Random(0), catalogue)
    assert learn_among(outcomes, oracle.member) == {(2, 1), (1, 0), (2, 0)}
    learned = learn_acyclic(net.variables, oracle.member, oracle.equivalent, catalogue)
    assert learned == boolean_net(3, "x3: 1 > 0")


@pytest.mark.parametrize("seed", range(40))
def test_restricted_queries_stay_inside_the_catalogue_and_get_its_swaps_right(seed):
    random = Random(seed)
    net = random_net(random, 5, max_values=2 + seed % 2, missing=0.1)
    rows = [row for row in product(*net.variables.values()) if random.random() < 0.5]
    outcomes = [dict(zip(net.variables, row, strict=True)) for row in rows]
    catalogue = Catalogue(outcomes)
    oracle = Oracle(net, random, catalogue)

    def member(first, second):
        assert first in outcomes and second in outcomes
        return oracle.member(first, second)

    learned = learn_acyclic(net.variables, member, oracle.equivalent, catalogue)
    for first, second in permutations(outcomes, 2):
        if sum(first[name] != second[name] for name in first) == 1:
            preference = Preference.of(first, second)
            assert learned.prefers(*preference, first) == net.prefers(*preference, first)


def test_a_user_who_contradicts_herself_is_told_so():
    script = iter([(bits("10"), bits("00")), (bits("00"), bits("10"))])
    with pytest.raises(CPNetError, match="contradict"):
        learn_acyclic(boolean_net(2, "").variables, lambda a, b: True, lambda net: next(script))


def truthful(net, asked):
    def ask(name, one, other, context):
        asked.append((name, frozenset({one, other}), frozenset(context.items())))
        pairs = ((one, other), (other, one))
        return next((a for a, b in pairs if net.prefers(name, a, b, context)), None)

    return ask


@pytest.mark.parametrize("seed", range(30))
def test_an_interview_reaches_the_net_without_repeating_a_question(seed):
    net, asked = random_net(Random(seed), 4, max_parents=1 + seed % 2, max_values=3), []
    interview = Interview(net.variables, truthful(net, asked))
    learned = interview.begin()
    assert learned == net or not net.is_tree
    for rule in net.rules:
        learned = interview.correct(rule)
    assert learned == net
    assert len(asked) == len(set(asked))


@pytest.mark.parametrize("seed", range(30))
def test_an_interview_survives_random_answers_and_obeys_a_correction(seed):
    random = Random(seed)
    variables = dict.fromkeys("abc", "012")
    interview = Interview(variables, lambda name, one, other, _: random.choice([one, other, None]))
    interview.begin()
    net = interview.correct(Rule("a", ("2", "1", "0")))
    assert all(net.prefers("a", "2", "0", {"b": b, "c": c}) for b, c in product("012", repeat=2))
