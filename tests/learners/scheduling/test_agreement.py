from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paribus.learners.scheduling import agreement
from paribus.learners.scheduling.intervals import lasting

MONDAY = datetime(2027, 3, 1, tzinfo=UTC)


def slot(day, hour):
    return lasting(MONDAY + timedelta(days=day, hours=hour), 60)


@given(st.lists(st.floats(-5, 5), min_size=1, max_size=20))
def test_ranks_and_their_gains_keep_the_order_of_scores(scores):
    gains = agreement.gains_from_ranks(agreement.ranks_of(scores))
    pairs = sorted(zip(scores, gains, strict=True))
    assert [gain for _, gain in pairs] == sorted(gains)


def test_indifference_casts_no_vote():
    assert agreement.gains_from_ranks(agreement.ranks_of([0, -0.001, -0.002])) == [0, 0, 0]


def test_a_compromise_beats_a_win_for_one_and_debts_tip_the_balance():
    lopsided, even = {"a": 2, "b": -2}, {"a": 0, "b": 0}
    assert agreement.welfare(even, {}) > agreement.welfare(lopsided, {})
    debts = agreement.debts_after(lopsided, {})
    assert agreement.welfare({"a": -2, "b": 2}, debts) > agreement.welfare(lopsided, debts)


def test_a_shortlist_spreads_out():
    slots = [slot(0, 9), slot(0, 9.5), slot(1, 9)]
    promise = dict(zip(slots, [1, 0.9, 0.8], strict=True))
    assert agreement.shortlist(slots, promise.get, 2) == [slots[0], slots[2]]


def test_a_few_answers_reveal_another_time_zone():
    known = agreement.Acquaintance()
    assert known.expects(slot(3, 10), UTC)[0] > 0.4
    known = known.after({slot(0, 9): None, slot(1, 11): None, slot(2, 20): 1.5}, UTC)
    assert known.expects(slot(3, 10), UTC)[0] < 0.2
    assert known.expects(slot(3, 17), UTC)[0] == pytest.approx(0.7, abs=0.1)
    assert known.expects(slot(9, 20), UTC)[1] > 0
