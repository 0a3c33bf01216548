import pytest
from installed import Paribus

from paribus.learners.cpnet.notation import read_net

VARIABLES = "main: fish, meat\nwine: white, red\n"
DINNER = VARIABLES + "main: fish > meat\nwine: white > red if fish\nwine: red > white if meat\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dinner").write_text(DINNER, encoding="utf-8-sig")
    (tmp_path / "variables").write_text(VARIABLES)
    return Paribus(tmp_path / "no home")


def test_compare_proves_its_verdict(run):
    result = run.json("cpnet", "compare", "dinner", "meat, white", "fish, red")
    assert result["verdict"] == "second"
    assert result["proof"][1] == {"main": "meat", "wine": "red"}
    assert "incomparable" in run("cpnet", "compare", "variables", "red", "white", "--given", "fish")


def test_best_rank_check_and_draw(run):
    assert run("cpnet", "best", "dinner", "--given", "meat") == "main=meat, wine=red\n"
    assert run("cpnet", "rank", "dinner", "meat, red", "fish, red").startswith("1. main=fish")
    assert "complete, tree-structured, consistent" in run("cpnet", "check", "dinner")
    assert "n0 -> n1" in run("cpnet", "draw", "dinner", "--dot")


def test_elicit_saves_the_answers_and_corrections(run, tmp_path):
    typed = "1\nfish\nwhat?\nwhite\n1\nnonsense\nwine: red > white if meat\n\n"
    run("cpnet", "elicit", "variables", "--save", "mine", input=typed)
    assert read_net((tmp_path / "mine").read_text()) == read_net(DINNER)
    assert "new file" in run.fails("cpnet", "elicit", "variables", "--save", "mine")


def test_elicit_asks_only_about_outcomes_that_exist(run, tmp_path):
    (tmp_path / "menu").write_text("fish, white\nfish, red\n")
    result = run.run("cpnet", "elicit", "variables", "--among", "menu", input="2\n")
    assert result.stderr.count("which") == 1 and result.stdout.endswith("\nwine: red > white\n")


def test_mistakes_get_one_line(run):
    assert "No such file" in run.fails("cpnet", "draw", "missing")
    assert "no value is given for 'wine'" in run.fails("cpnet", "compare", "dinner", "fish", "meat")
