from contextlib import suppress
from datetime import UTC

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paribus.learners.scheduling.taste.statements import Unclear, read_statement
from paribus.learners.scheduling.taste.vocabulary import claimed
from paribus.learners.scheduling.wording import Wording


def echo(text):
    return "; ".join(claimed(claim, Wording(UTC)) for claim in read_statement(text))


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("I prefer mornings for one-to-ones", "For one-to-ones: morning over other times"),
        ("\ufeffi  PREFER Mornings for 1:1s.\r\n", "For one-to-ones: morning over other times"),
        (
            "I like interviews in the afternoon",
            "For “interview” meetings: afternoon over other times",
        ),
        ("I prefer Tuesdays to Fridays", "Tuesday over Friday"),
        ("I prefer mornings rather than afternoons", "Morning over afternoon"),
        ("I prefer early mornings", "Morning (05:00–10:00) over other times"),
        ("I prefer to meet from 2 to 4", "Afternoon (14:00–16:00) over other times"),
        ("I prefer 10am to 3pm", "10:00–11:00 over 15:00–16:00"),
        (
            "I prefer meetings before 11 with Boss@example.org",
            "With boss@example.org: before 11:00 over after 11:00",
        ),
        ("I prefer meetings after 10", "After 10:00 over before 10:00"),
        ("I like to keep Fridays free", "Other days over Friday"),
        ("I prefer mornings for deep work", "Other times over morning"),
        ("I prefer no meetings on Mondays", "Other days over Monday"),
        ("I don’t like Mondays", "Other days over Monday"),
        ("I hate Friday afternoons", "On Fridays: other times over afternoon"),
        ("I prefer mornings on Fridays", "On Fridays: morning over other times"),
        ("I prefer Tuesday afternoons", "Afternoon over other times; Tuesday over other days"),
        ("I prefer Mondays and Wednesdays", "Monday or Wednesday over other days"),
        ("I like back-to-back meetings", "Next to another meeting over apart from other meetings"),
        (
            "I prefer light days for long meetings",
            "For meetings of over an hour: a quiet day over a busy or full day",
        ),
    ],
)
def test_statements_are_read(text, reading):
    assert echo(text) == reading


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("I prefer tea", "no time or day"),
        ("I prefer mornings except on Mondays", '"except"'),
        ("I prefer mornings next week", '"next"'),
        ("I prefer mornings over Tuesdays", "like with like"),
        ("I prefer Monday over Monday", "nothing against"),
        ("I prefer 27:00", "not a time"),
        ("I prefer mornings with a@example.org and b@example.org", "one person at a time"),
    ],
)
def test_what_is_not_understood_is_refused_with_its_cause(text, cause):
    with pytest.raises(Unclear, match=cause):
        read_statement(text)


WORDS = (
    "I prefer",
    "I hate",
    "over",
    "to",
    "on",
    "for",
    "from",
    "after",
    "before",
    "-",
    "mornings",
)
WORDS += ("friday", "weekdays", "24", "0", "12am", "9:75", "noon", "1:1", "a@b", "٣", "group")


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=8))
def test_any_text_gives_claims_that_can_be_worded_or_a_refusal(words):
    with suppress(Unclear):
        for claim in read_statement(" ".join(words)):
            assert claim.better and claim.worse and not {*claim.better} & {*claim.worse}
            assert " over " in claimed(claim, Wording(UTC))
