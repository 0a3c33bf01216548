import json
import random
import re

import pytest
from small_problems import FERRY

from paribus.learners import mdp


def value(text, criterion=None):
    return mdp.solve(mdp.parse_ppddl(text).model, criterion or mdp.MaxProbability()).value


def edited(old, new):
    assert old in FERRY
    return FERRY.replace(old, new, 1)


def test_a_problem_is_grounded_to_what_can_change():
    model, warnings, has_goal = mdp.parse_ppddl(FERRY)
    assert model.variables == ("at east", "at west", "searched", "toll")
    assert [a.name for a in model.actions] == ["ferry west east", "search", "bridge west east"]
    assert (warnings, has_goal) == ([], True)
    assert value(FERRY) == pytest.approx(0.8)
    assert value(FERRY, mdp.MaxReward(horizon=2)) == pytest.approx(0.5 * 10 + 0.5 * (6 - 1))


@pytest.mark.parametrize(
    "content",
    [
        FERRY.encode("utf-8-sig"),
        FERRY.replace("\n", "\r\n").encode(),
        FERRY.replace("\n", "\r").encode(),
        FERRY.upper().encode(),
        FERRY.replace(" ", " \t\u00a0").encode(),
        ("; Håkan\n" + FERRY).encode("latin-1"),
        (
            FERRY[FERRY.index("(define (problem") :] + FERRY[: FERRY.index("(define (problem")]
        ).encode(),
    ],
    ids=["bom", "crlf", "cr", "upper", "blanks", "latin-1-comment", "problem-first"],
)
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "p.pddl").write_bytes(content)
    assert mdp.read_ppddl(tmp_path / "p.pddl") == mdp.parse_ppddl(FERRY)


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("?to - bank", "?to -bank", "ppddl:7: read -bank as - bank"),
        ("(not (searched))", "(not searched)", "ppddl:11: read searched as (searched)"),
        (":typing", ":telepathy", "ppddl:3: ignored the unknown requirement :telepathy"),
        ("(:types bank)", "", "the type bank is not declared"),
        ("(:domain river)", "(:domain lake)", "does not name the domain river"),
        ("(and (searched)", "(and (searched) (at north)", "ppddl:12: north is not declared"),
        ("(decrease (reward) 1)", "(increase (total-cost) 1)", "total-cost is not declared"),
        ("(and (searched)", "(and (searched) (not (toll))", "both add and delete (toll)"),
        (":action bridge", ":action ferry", "a second action is named ferry"),
    ],
)
def test_irregularities_are_forgiven_with_a_warning(old, new, warning):
    (given,) = mdp.parse_ppddl(edited(old, new)).warnings
    assert warning in given
    assert value(edited(old, new)) == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(toll))))\n", "(toll)))\n", "ppddl:10: a parenthesis opened here is never closed"),
        ("10))", "10)))", "ppddl:22: unexpected ')'"),
        (".5 (toll)", ".5 (tol)", "ppddl:12: (tol …) is not a declared predicate"),
        (".5 (toll)", ".5 (toll) .6 (and)", "ppddl:12: the probabilities add up to 1.1"),
        (".5 (toll)", "0,5 (toll)", "ppddl:12: expected a number such as 0.25 or 1/4, not 0,5"),
        (".5 (toll)", "1/0 (toll)", "ppddl:12: expected a number"),
        (".5 (toll)", "(toll)", "ppddl:12: probabilistic takes pairs"),
        ("probabilistic .5", "oneof", "ppddl:12: oneof gives no probabilities"),
        ("3/5 (at ?to)", "3/5 (at ?there)", "ppddl:9: ?there is not a parameter"),
        ("(:goal (at east))", "(:goal (at))", "ppddl:21: at takes 1 argument, not 0"),
        ("(:goal (at east))", "(:goal (at eats))", "ppddl:21: eats is not a declared object"),
        ("(not (searched))", "(< (reward) 1)", "ppddl:11: actions change reward"),
        (":action search", ":derived search", "ppddl:10: (:derived …) is not supported"),
        ("(at west)", "(at \x1b[2Jwest)", "ppddl:20: unexpected character U+001B"),
        ("(at west)", "(when (toll) (at west))", "ppddl:20: when cannot stand in :init"),
        ("(:goal-reward 10)", "(:metric maximize (reward west))", "function without arguments"),
        ("(at west)", "(" * 200, "ppddl:20: nested more than 100 deep"),
        (FERRY[FERRY.index("(define (problem") :], "", "no (define (problem …) …) in ppddl"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_read_gives_file_line_and_cause(old, new, message):
    with pytest.raises(mdp.PPDDLError, match=re.escape(message)):
        mdp.parse_ppddl(edited(old, new))


@pytest.mark.parametrize(
    ("metric", "expected"), [("maximize (reward)", 6), ("minimize (reward)", 0)]
)
def test_only_the_metric_counts_and_the_goal_reward_follows_it(metric, expected):
    text = edited("(decrease (reward) 1)", "(increase (total-cost) 1)")
    text = text.replace("(:goal-reward 10)", f"(:goal-reward 10) (:metric {metric})")
    assert value(text, mdp.MaxReward(horizon=1)) == pytest.approx(expected)


def test_an_action_with_thousands_of_effects_is_not_searched_for_conflicts():
    objects = " ".join(f"o{i}" for i in range(2000))
    (warning,) = mdp.parse_ppddl(
        "(define (domain d) (:predicates (p ?x)) (:action a :effect (forall (?x)"
        "(and (when (p ?x) (not (p ?x))) (when (not (p ?x)) (p ?x))))))"
        f"(define (problem p) (:domain d) (:objects {objects}))"
    ).warnings
    assert "too many effects" in warning


def test_quantifiers_subtypes_and_numeric_functions():
    text = """(define (domain lamps)
      (:types spot flood - lamp switch) (:constants main - switch)
      (:predicates (on ?x - (either lamp switch)) (wired ?a ?b - lamp))
      (:functions (odds ?l - lamp) (total-cost) - number)
      (:action power :effect (on main))
      (:action light :parameters (?l - lamp)
        :precondition (and (on main) (> (odds ?l) 0)
          (imply (exists (?m - lamp) (wired ?m ?l))
                 (forall (?m - lamp) (or (not (wired ?m ?l)) (= ?m ?l) (on ?m)))))
        :effect (and (increase (total-cost) (* 2 (odds ?l)))
                     (probabilistic (odds ?l) (on ?l)))))
    (define (problem two) (:domain lamps) (:objects a - spot b c - flood)
      (:init (wired a b) (= (odds a) 0.5) (= (odds b) 1/4) (= (odds c) 0) (= (total-cost) 0))
      (:goal (on b)) (:goal-reward 100) (:metric minimize (total-cost)))"""
    assert value(text, mdp.MaxProbability(3)) == pytest.approx(0.125)
    assert value(text, mdp.MaxReward(horizon=3)) == pytest.approx(-1 + 0.5 * (-0.5 + 25))


@pytest.mark.parametrize(
    "action",
    [
        "(:action a :parameters (?a ?b ?c ?d ?e ?f) :effect (p ?a))",
        "(:action a :effect (forall (?a ?b ?c ?d ?e ?f) (p ?a)))",
        "(:action a :parameters (?a) :effect (forall (?b ?c ?d ?e) (increase (reward) 1)))",
        f"(:action a :precondition (and {'(exists (?a ?b ?c ?d) (and))' * 50}))",
    ],
)
def test_grounding_stops_at_its_limit(action):
    objects = " ".join(f"o{i}" for i in range(50))
    with pytest.raises(mdp.PPDDLError, match="limit of"):
        mdp.parse_ppddl(
            f"(define (domain d) (:predicates (p ?x)) {action})"
            f"(define (problem p) (:domain d) (:objects {objects}))"
        )


def test_a_mangled_file_is_solved_or_refused():
    tokens = re.findall(r"[()]|[^\s()]+", FERRY.partition("\n")[2])
    extras = "() forall exists when or imply = - (either) :metric (reward) / {0} ? 1e999 ((x))"
    outcomes = set()
    for seed in range(1500):
        rng, mangled = random.Random(seed), list(tokens)
        words = [i for i, token in enumerate(tokens) if token not in "()" or seed % 8 == 0]
        for place in rng.sample(words, rng.randint(1, 2)):
            word = rng.choice([tokens[rng.choice(words)], rng.choice(extras.split())])
            mangled[place] = rng.choice(["", word, word, f"({word})", f"{word} {tokens[place]}"])
        try:
            outcomes.add(round(value(" ".join(mangled)), 6))
        except mdp.PPDDLError as error:
            assert re.match(r"ppddl:1: |no \(define", str(error))
    assert {0, 0.8} <= outcomes


def test_the_goal_probabilities_of_the_competition_problems(data):
    for case in json.loads((data / "ppddl/expected.json").read_text()):
        if case["states"] < 10**6:
            model = mdp.read_ppddl(*(data / "ppddl" / case[k] for k in ("domain", "problem"))).model
            policy = mdp.solve(model, mdp.MaxProbability(), whole=False)
            assert policy.value == pytest.approx(case["value"], abs=1e-6), case
            assert len(policy.values) == case["states"], case


def test_the_rewards_of_the_sysadmin_problems(data):
    for case in json.loads((data / "ppddl/expected_rewards.json").read_text()):
        model = mdp.read_ppddl(*(data / "ppddl" / case[k] for k in ("domain", "problem"))).model
        policy = mdp.solve(
            model.without_goal(), mdp.MaxReward(case["discount"], case.get("horizon"))
        )
        assert policy.value == pytest.approx(case["value"], abs=case["tolerance"]), case
