from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from paribus.learners.scheduling.intervals import (
    Interval,
    intersect,
    local_days,
    merge,
    subtract,
    weekly_spans,
)
from paribus.learners.scheduling.slots import free_slots, varied

ZERO = datetime(2027, 3, 1, tzinfo=UTC)
PARIS = ZoneInfo("Europe/Paris")


def span(start, end):
    return Interval(ZERO + timedelta(minutes=start), ZERO + timedelta(minutes=end))


def minutes(spans):
    offset = lambda instant: int((instant - ZERO).total_seconds() // 60)  # noqa: E731
    return {minute for start, end in spans for minute in range(offset(start), offset(end))}


spans = st.lists(st.builds(span, st.integers(0, 300), st.integers(0, 300)), max_size=6)


@given(spans, spans)
def test_set_operations_agree_with_sets_of_minutes(some, others):
    assert minutes(merge(some)) == minutes(some)
    assert minutes(intersect(some, others)) == minutes(some) & minutes(others)
    assert minutes(subtract(some, others)) == minutes(some) - minutes(others)
    assert intersect(some, others) == merge(intersect(some, others))


@given(spans, st.integers(5, 90), st.integers(0, 100))
def test_slots_are_free_and_cover_every_free_half_hour(taken, length, earliest):
    slots = free_slots([span(0, 300)], taken, length, UTC, span(earliest, 0).start)
    free = set(range(earliest, 300)) - minutes(taken)
    assert all(minutes([slot]) <= free and slot.minutes == length for slot in slots)
    grid = [span(start, start + length) for start in range(0, 300, 30)]
    assert {slot for slot in grid if minutes([slot]) <= free} <= set(slots)
    assert slots == sorted(set(slots))


def test_a_gap_off_the_grid_is_still_offered():
    assert free_slots([span(0, 120)], [span(0, 43), span(88, 120)], 45, UTC, ZERO) == [span(43, 88)]


def test_half_hours_are_local():
    (first, *_) = free_slots([span(0, 120)], [], 30, ZoneInfo("Asia/Kathmandu"), span(1, 0).start)
    assert first == span(15, 45)


def test_working_hours_keep_their_wall_time_when_the_clocks_change():
    days = local_days(date(2027, 3, 27), date(2027, 3, 29), PARIS)
    saturday, sunday = weekly_spans({5: [(540, 600)], 6: [(540, 600)]}, days, PARIS)
    assert (saturday.start.hour, sunday.start.hour, days.minutes) == (8, 7, 47 * 60)


def test_offers_prefer_other_days_then_other_parts_of_a_day():
    ranked = [span(start, start + 60) for start in (540, 570, 600, 840, 1440 + 540)]
    assert varied(ranked, 2, UTC) == [0, 4]
    assert varied(ranked, 3, UTC) == [0, 3, 4]
    assert varied(ranked, 9, UTC) == [0, 2, 3, 4]
