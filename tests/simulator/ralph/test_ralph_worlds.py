import json
from itertools import islice
from random import Random
from statistics import fmean

import pytest
from gymnasium.utils.env_checker import check_env
from pytest import approx

from paribus.simulator.ralph.environment import RalphEnvironment
from paribus.simulator.ralph.trials import life
from paribus.simulator.ralph.world import WORLDS, Creature, Layout, World, layout_of

NORTH, EAST, SOUTH, WEST = range(4)


def arranged(food=(), nasties=(), **layout):
    """A 5×5 world with ralph in its north-west corner, facing east."""
    world = World(Layout(nasties=len(nasties), **layout), Random(0))
    world.ralph = Creature((0, 0), EAST)
    world.food = dict.fromkeys(food, world.layout.portions)
    world.nasties = [Creature(*nasty) for nasty in nasties]
    return world


@pytest.mark.parametrize("name", WORLDS)
def test_gymnasium_accepts_the_world(name):
    check_env(RalphEnvironment(layout_of(name), "ansi"), skip_render_check=True)
    environment = RalphEnvironment(layout_of(name), "ansi")
    environment.reset(seed=1)
    assert "*" in environment.render()


def test_a_cupcake_is_seen_smelled_and_eaten_in_three_munches():
    world = arranged(food=[(2, 0)])
    senses = {"vision": "food", "distance": 2, "food-smell": 5, "nasty-smell": 0, "Δu": -10}
    assert world.senses() == senses
    assert [world.step(action) for action in ["move-forward"] * 2] == [-10, -10]
    assert world.senses()["food-smell"] == 20
    assert [world.step("munch") for _ in range(4)] == [90, 90, 90, -10]
    assert len(world.food) == 1
    assert [world.step(action) for action in ("turn-left", "move-forward")] == [-10, -11]


def test_nasties_bite_even_as_they_are_zapped_and_come_back_elsewhere():
    world = arranged(nasties=[((1, 0), WEST), ((0, 1), NORTH)])
    assert world.senses()["nasty-smell"] == 20
    assert [world.step(action) for action in ("munch", "move-forward", "zap")] == [-110, -111, -260]
    assert len(world.nasties) == 2 and not world.nasty_at((1, 0))


def test_food_must_be_grasped_and_is_then_out_of_sight():
    world = arranged(food=[(0, 0)], grasping=True, portions=1)
    assert world.senses() == {"vision": "food", "distance": 0, "Δu": -10}
    assert [world.step(action) for action in ("munch", "grasp")] == [-10, -10]
    assert world.senses()["vision"] == "wall"
    assert [world.step(action) for action in ("turn-left", "munch", "munch")] == [-10, 90, -10]


@pytest.mark.parametrize(
    ("layout", "level", "tolerance"),
    [
        (layout_of("small-food", 3), -8.805, 0.3),
        (layout_of("nasties"), -19.7, 2),
    ],
)
def test_a_random_walk_earns_what_an_independent_model_computed(layout, level, tolerance):
    utilities = [s.utility for seed in range(150) for s in islice(life(layout, seed), 100)]
    assert fmean(utilities) == approx(level, abs=tolerance)
    assert set(utilities) <= set(layout.utility.values)


def test_a_nasty_that_sees_all_round_turns_and_comes_to_bite():
    world = arranged(nasties=[((2, 2), SOUTH)], sight="all-round")
    assert [world.step("munch") for _ in range(10)][-2:] == [-60, -60]


def test_the_command_traces_each_tick_and_repeats_for_a_seed(paribus, tmp_path):
    options = "simulate", "ralph", "--world", "nasties", "--size", 6, "--ticks", 120, "--seed", 4
    said = paribus(*options, "--trace", tmp_path / "one")
    assert "Otherwise: Δu is" in said and "accuracy" in said and "utility a tick" in said
    summary = json.loads(paribus(*options, "--trace", tmp_path / "two", "--json"))
    assert (tmp_path / "one").read_text() == (tmp_path / "two").read_text()
    ticks = [json.loads(line) for line in (tmp_path / "one").read_text().splitlines()]
    world = World(layout_of("nasties", 6), Random(4))
    assert [tick["utility"] for tick in ticks] == [world.step(tick["action"]) for tick in ticks]
    assert len(ticks) == 120 and summary["utility"] == approx(fmean(t["utility"] for t in ticks))


def test_settings_change_the_layout_and_the_agent(paribus, tmp_path):
    path = tmp_path / "world.toml"
    path.write_bytes(b'\xef\xbb\xbf[layout]\r\ncupcakes = 9\r\n[agent]\r\nprior = "huffman"\r\n')
    options = "--agent", "thesis", "--guided", "--ticks", 12, "--live", "--speed", 10_000
    result = paribus.run("simulate", "ralph", "--settings", path, *options)
    assert result.returncode == 0 and result.stderr.count("*") >= 7 and "90" in result.stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[layout]\nwalls = 99", "no room"),
        ("[layout]\nwals = 1", "'wals'"),
        ("[layout]\nsight = 'x'", "sight"),
        ("[agent]\ndiscount = 2", "discount"),
        ("[agent]\ngoals = ['hearing']", "hearing"),
        ("size = 3", "neither"),
        ("[layout", "world.toml"),
    ],
)
def test_bad_settings_are_refused_in_one_line(paribus, tmp_path, text, cause):
    (tmp_path / "world.toml").write_text(text)
    result = paribus.run("simulate", "ralph", "--settings", tmp_path / "world.toml")
    assert result.returncode and cause in result.stderr and result.stderr.count("\n") == 1


def test_the_experiments_run_and_a_narrow_bias_learns_colours_faster(paribus, monkeypatch):
    figures = json.loads(paribus("simulate", "pagoda", "--section", "5.8", "--seeds", 3, "--json"))
    right = {name: curve[-1] for name, curve in figures[0]["curves"].items()}
    assert right["location"] > right["all six"] > right["texture"]
    monkeypatch.setattr("paribus.simulator.ralph.experiments.OBSERVATIONS", 10)
    said = paribus("simulate", "pagoda", "--section", "7.2", "--seeds", 1)
    assert "7.2.2 Priors, nasties: accuracy" in said and "7.2.3 Goals" in said
