import json
import subprocess
import sys

import pytest
from installed import Paribus
from small_problems import FERRY

from paribus.learners import mdp


@pytest.fixture
def plan(tmp_path, monkeypatch):
    """The command, with no home."""
    monkeypatch.setenv("PARIBUS_HOME", str(tmp_path / "absent"))
    monkeypatch.chdir(tmp_path)
    cut = FERRY.index("(define (problem")
    for name, text in {"both": FERRY, "domain": FERRY[:cut], "problem": FERRY[cut:]}.items():
        (tmp_path / name).write_text(text)
    return Paribus(tmp_path / "absent")


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        ("both --criterion maxprob", 0.8),
        ("both both", 0.8),
        ("domain problem --criterion maxprob --horizon 1", 0.6),
        ("domain problem --criterion reward --horizon 2", 7.5),
        ("domain problem --criterion reward --discount 0.9", 0.9 * 7.5),
        ("domain problem --criterion reward --horizon 2 --ignore-goal", -0.5),
    ],
)
def test_the_value_at_the_initial_state(plan, arguments, value):
    assert plan.json("plan", *arguments.split())["value"] == pytest.approx(value, abs=1e-6)


def test_the_policy_is_printed_saved_and_simulated(plan, tmp_path):
    text = plan("plan", "both", "--save", "policy.json", "--simulate", 50)
    assert "Probability of reaching the goal: 0.8\n" in text
    assert "1. (search)\n       50%: +(searched) +(toll) → 2\n" in text
    assert "40%: -(at west) → dead end" in text
    assert "Simulated runs: 50." in text
    policy = mdp.Policy.from_json(json.loads((tmp_path / "policy.json").read_text()))
    assert policy.action({"at west", "searched"}) == "ferry west east"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing", "missing: No such file"),
        ("domain", "give a problem file too"),
        ("both --criterion reward --discount 1", "a discount below 1 or a horizon"),
        ("both --criterion reward --discount nan", "expected a number"),
        ("both --criterion maxprob --discount 0.9", "not to maxprob"),
        ("both --criterion maxprob --ignore-goal", "maxprob needs a goal"),
        ("both --horizon -1", "the horizon must be"),
        ("both --tolerance 0", "the tolerance must be"),
        ("both --save both", "would overwrite"),
        ("both --save nowhere/policy.json", "no folder nowhere"),
    ],
)
def test_mistakes_end_in_one_line(plan, arguments, cause):
    assert cause in plan.fails("plan", *arguments.split())


def test_a_small_problem_loads_neither_numba_nor_pydantic(plan):
    command = [sys.executable, "-X", "importtime", "-m", "paribus.cli", "plan", "both"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "numpy" in imports
    assert "numba" not in imports
    assert "pydantic" not in imports


def test_maximising_rewards_where_there_are_none_gives_a_warning(plan, tmp_path):
    (tmp_path / "free").write_text(FERRY.replace("(decrease (reward) 1)", ""))
    (warning,) = plan.json("plan", "free", "--ignore-goal")["warnings"]
    assert "no rewards" in warning
