from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from thesis_nets import FIGURE_7_1

from paribus.learners.cpnet.drawing import as_dot, as_tree
from paribus.learners.cpnet.net import CPNet, CPNetError, Rule
from paribus.learners.cpnet.notation import read_net, read_outcomes, write_net
from paribus.learners.cpnet.oracle import random_net

DINNER = "main: fish, meat\nwine: white, red\n\nmain: fish > meat\nwine: white > red if main=fish\n"
PIECES = ["a", "B", "if", "and", "09:00", *' ,;>=<#:"\\&é']
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)


def test_random_nets_survive_both_forms():
    for seed in range(40):
        net = random_net(Random(seed), 6, max_values=4, missing=0.3)
        assert read_net(write_net(net)) == net == CPNet.from_json(net.to_json())


@settings(max_examples=300)
@given(st.lists(NAMES, min_size=5, max_size=5, unique=True))
def test_any_printable_names_survive(names):
    parent, child, *values = names
    net = CPNet({parent: values, child: values}, [Rule(child, tuple(values), {parent: values[0]})])
    assert read_net(write_net(net)) == net


def test_case_blanks_comments_and_order_do_not_matter():
    typed = (
        "WINE :white>Red  WHEN Fish # of course\r\n main:fish ,meat,\r\n"
        "wine:\twhite; red\r\nMain: fish > meat"
    )
    assert read_net(typed) == read_net(DINNER)
    assert write_net(read_net(typed)) == DINNER


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("wine: white > rose", "no value 'rose'"),
        ("beer: pale > dark", "no variable 'beer'"),
        ("wine: red > white if", "a rule looks like"),
        ("wine: red > white if wine=red", "itself"),
        ("wine: red < white", "not a name"),
        ("wine: dry, sweet", "twice"),
        ("wine red white", "expected"),
        ("tea: \x1b[2J, green", "control character"),
    ],
)
def test_a_mistake_is_reported_with_its_line(line, cause):
    with pytest.raises(CPNetError) as error:
        read_net(DINNER + line)
    assert str(error.value).startswith("line 6") and cause in str(error.value)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, "\n", "wine", "main", "red", "fish", "\0"]), max_size=12))
def test_damaged_files_are_read_or_refused(pieces):
    with suppress(CPNetError):
        net = read_net(DINNER + "".join(pieces))
        assert read_net(write_net(net)) == net


def test_empty_rows_among_outcomes_are_passed_over():
    outcomes = read_outcomes("fish,RED\n,\n;;\n", read_net(DINNER))
    assert outcomes == [{"main": "fish", "wine": "red"}]


def test_the_limit_on_rows_is_for_the_whole_net(monkeypatch):
    monkeypatch.setattr("paribus.learners.cpnet.net.MAX_ROWS", 1)
    with pytest.raises(CPNetError, match="with that of 'wine', the tables have over 1 rows"):
        read_net(DINNER)


def test_a_long_chain_is_read_but_not_drawn_as_a_tree():
    lines = [f"v{i}: a{i}, b{i}\nv{i}: a{i} > b{i} if a{i - 1}" for i in range(1, 1100)]
    net = read_net("\n".join(["v0: a0, b0", *lines]))
    assert len(net.edges) == 1099
    with pytest.raises(CPNetError, match="too deep"):
        as_tree(net)


def test_the_tree_shows_a_shared_child_once():
    lines = as_tree(FIGURE_7_1).splitlines()
    assert lines[2:6] == [
        "x2",
        "│   1 > 0",
        "└── x3 (depends on x1, x2)",
        "        0 > 1 if x1=0, x2=1",
    ]
    assert sum("x3" in line for line in lines) == 1


def test_cycles_are_drawn_and_dot_labels_are_escaped():
    rules = [Rule('a"', ("0", "1"), {"b\\": "0"}), Rule("b\\", ("0", "1"), {'a"': "0"})]
    net = CPNet({'a"': "01", "b\\": "01"}, rules)
    assert "└── b\\" in as_tree(net)
    dot = as_dot(net)
    assert r'label="a\"\n0 > 1 if b\\=0\l"' in dot and "n0 -> n1" in dot and "n1 -> n0" in dot
