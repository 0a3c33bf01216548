from datetime import UTC

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paribus.learners.scheduling.phrases import Ambiguous, Unreadable, read_rules
from paribus.learners.scheduling.rules import Buffer, DailyCap, Never
from paribus.learners.scheduling.wording import Wording

RULES = {
    "never before 9:30": [Never(end=570)],
    "No meetings on Wednesdays.": [Never((2,))],
    "keep lunch 12:30-13:30 free": [Never(start=750, end=810)],
    "lunch 11:30-12:30": [Never(start=690, end=750)],
    "15 minutes between meetings": [Buffer(15)],
    "leave a 10 min buffer": [Buffer(10)],
    "at most 4 meetings a day": [DailyCap(4)],
    "fewer than four meetings per day": [DailyCap(3)],
    "no outside meetings after 17:00 on Fridays": [Never((4,), 1020, outsiders_only=True)],
    "never before 7 or after 8": [Never(end=420), Never(start=1200)],
    "only between 10 and 4": [Never(end=600), Never(start=960)],
    "on fridays only mornings": [Never((4,), 720)],
    "fridays are off": [Never((4,))],
    "weekdays only": [Never((5, 6))],
    "keep friday afternoons free": [Never((4,), 720)],
    "nothing between 22:00 and 07:00": [Never(end=420), Never(start=1320)],
    "no meetings before 10 except on fridays": [Never((0, 1, 2, 3, 5, 6), end=600)],
    "never before 9 on mondays or after 4 on fridays": [Never((0,), end=540), Never((4,), 960)],
    "never before 9:30 and no meetings on friday": [Never(end=570), Never((4,))],
    "don't book me before 10 mon-wed": [Never((0, 1, 2), end=600)],
}


@pytest.mark.parametrize("text", RULES)
def test_rules(text):
    assert list(read_rules(text)) == RULES[text]


@pytest.mark.parametrize(
    "text",
    [
        *("", "never", "mornings", "no meetings", "no meetings tomorrow", "never at 3"),
        *("no interviews on fridays", "no meetings with boss@example.org on fridays"),
        *("no meetings every other friday", "at most 4 meetings a week", "0 min between meetings"),
        *("never before 9 New York time", "no meetings longer than 1 hour"),
    ],
)
def test_a_rule_is_never_taken_without_one_of_its_conditions(text):
    with pytest.raises(Unreadable):
        read_rules(text)


@pytest.mark.parametrize("text", ["keep lunch free", "10 min buffer; no meetings after 10"])
def test_each_option_of_an_ambiguous_rule_is_another_rule(text):
    with pytest.raises(Ambiguous) as doubt:
        read_rules(text)
    assert len(set(map(read_rules, doubt.value.options))) == len(doubt.value.options)


NEVERS = st.builds(
    lambda days, ends, outsiders: Never(
        tuple(sorted(days)), 5 * min(ends), 5 * max(ends), outsiders
    ),
    st.sets(st.integers(0, 6), min_size=1),
    st.sets(st.integers(0, 288) | st.sampled_from([0, 288]), min_size=2, max_size=2),
    st.booleans(),
).filter(lambda rule: rule != Never())


@settings(max_examples=150)
@given(
    NEVERS | st.builds(Buffer, st.integers(1, 240)) | st.builds(DailyCap, st.integers(1, 30)),
    st.booleans(),
)
def test_every_rule_reads_back_from_its_wording(rule, twelve_hour):
    assert read_rules(Wording(UTC, twelve_hour).rule(rule)) == (rule,)
