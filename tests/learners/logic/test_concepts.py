import json
import random
from itertools import combinations

import pytest
from boolean import GENERATORS, TERNARY, invariant

from paribus.learners.logic.concepts import ConceptLearner, never_together
from paribus.learners.logic.formulas import models
from paribus.learners.logic.lattice import co_clone
from paribus.learners.logic.relations import LogicError, Relation, bits, mask_of


def taught(positives, negatives, biases=None):
    learner = ConceptLearner(len(positives[0]), biases)
    for example in positives + negatives:
        learner.learn(bits(example), example in positives)
    return learner


def test_example_9_18_the_bias_weakens_on_collapse():
    assert [bias.name for bias in taught(["10"], []).biases] == ["IBF"]
    hypotheses = taught(["10"], ["11"]).hypotheses()
    assert {name: list(map(str, formula)) for name, formula in hypotheses.items()} == {
        "IR0": ["¬x2"],
        "ID": ["x1 ≠ x2"],
    }


def test_example_9_7_a_monotone_bias_collapses_and_keeps_its_state():
    learner = taught(["01", "10"], [], ["IS0"])
    with pytest.raises(LogicError, match="every bias collapses on 11"):
        learner.learn(bits("11"), False)
    assert learner.predict(bits("11")) is True


def test_example_9_21_it_does_not_know_what_would_be_informative():
    learner = taught(["110"], ["000"], ["IS0"])
    assert learner.predict(bits("010")) is None
    assert learner.predict(bits("111")) is True
    assert learner.predict(bits("000")) is False


def test_biases_and_answers_are_those_of_the_version_space():
    rng = random.Random(3)
    concepts = {n: [r.tuples for r in TERNARY if invariant(n, r)] for n in GENERATORS}
    for target in rng.sample(TERNARY, 12):
        learner, spaces = ConceptLearner(3), concepts
        for example in rng.sample(range(8), 8):
            label = example in target.tuples
            learner.learn(example, label)
            spaces = {n: [c for c in cs if (example in c) == label] for n, cs in spaces.items()}
            alive = [co_clone(name) for name, space in spaces.items() if space]
            strongest = {b.name for b in alive if not any(other < b for other in alive)}
            assert {bias.name for bias in learner.biases} == strongest
            query = rng.randrange(8)
            votes = {query in concept for name in strongest for concept in spaces[name]}
            assert learner.predict(query) == (votes.pop() if len(votes) == 1 else None)
            for name, formula in learner.hypotheses().items():
                assert Relation(3, frozenset(models(formula, 3))).tuples in spaces[name]


def test_it_generalises_a_simple_concept_on_thirty_variables():
    rng = random.Random(0)
    learner = ConceptLearner(30)

    def concept(example):
        return not (example >> 3 & example >> 17 & 1)

    for example in (rng.getrandbits(30) for _ in range(80)):
        learner.learn(example, concept(example))
    assert list(map(str, learner.hypotheses()["IS1^2"])) == ["¬x4 ∨ ¬x18"]


def test_contradictions_and_misfits_are_refused():
    with pytest.raises(LogicError, match="both positive and negative"):
        taught(["10"], []).learn(bits("10"), False)
    with pytest.raises(LogicError, match="does not fit"):
        ConceptLearner(2).predict(4)
    with pytest.raises(LogicError, match="not a saved"):
        ConceptLearner.from_json({"variables": 2})


def test_it_survives_json():
    learner = taught(["100", "010"], ["110"])
    copy = ConceptLearner.from_json(json.loads(json.dumps(learner.to_json())))
    assert copy.hypotheses() == learner.hypotheses()


def test_never_together_lists_the_prime_negative_clauses_by_length():
    rng = random.Random(2)
    for _ in range(30):
        positives = rng.sample(range(64), rng.randint(1, 8))
        absent = [
            frozenset(term)
            for size in range(7)
            for term in combinations(range(6), size)
            if not any(mask_of(term) & ~row == 0 for row in positives)
        ]
        least = {t for t in absent if not any(other < t for other in absent) and not {0, 1} <= t}
        levels = list(never_together(positives, [[0, 1], [2], [3], [4], [5]]))
        assert [set(level) for level in levels] == [
            {term for term in least if len(term) == size} for size in range(1, 6)
        ]
