import pytest

from paribus.learners.linear import Program


def knapsack(integer):
    program = Program()
    items = [program.variable(-value, upper=1, integer=integer) for value in (6, 10, 12)]
    program.require(dict(zip(items, (1, 2, 3), strict=True)), at_most=5)
    return program


@pytest.mark.parametrize(
    ("integer", "values", "objective"), [(True, [0, 1, 1], -22), (False, [1, 1, 2 / 3], -24)]
)
def test_finds_the_optimum(integer, values, objective):
    solution = knapsack(integer).minimise()
    assert solution.status == "optimal"
    assert solution.values == pytest.approx(values)
    assert solution.objective == solution.bound == pytest.approx(objective)


@pytest.mark.parametrize("integer", [True, False])
def test_tells_infeasible_from_unbounded(integer):
    program = Program()
    x, y = program.variable(-1, integer=integer), program.variable(upper=1)
    program.require({x: 1, y: 1}, at_least=1)
    assert program.minimise().status == "unbounded"
    program.equate({y: 1}, 2)
    assert program.minimise().status == "infeasible"


def test_a_time_out_is_not_infeasibility():
    assert knapsack(True).minimise(seconds=0).status in ("unknown", "feasible", "optimal")
    assert knapsack(True).minimise(seconds=0, start=[1, 0, 0]).objective <= -6


def test_a_program_without_variables():
    program = Program()
    assert program.minimise().found
    program.require({}, at_least=1)
    assert program.minimise().status == "infeasible"
