import pytest
from calendar_files import write_calendar
from habitual import AFTERNOON, PARIS, meetings

from paribus.learners.cpnet.notation import read_net


@pytest.fixture
def taught(paribus, tmp_path):
    events = [
        (*(f"{edge.astimezone(PARIS):%Y%m%dT%H%M%S}" for edge in (e.start, e.end)), e.title)
        for e in meetings("Sync", (1, 3), AFTERNOON)
    ]
    paribus("calendar", "add", "work", write_calendar(tmp_path / "work.ics", *events))
    return paribus


def test_the_chat_lists_corrects_and_explains(taught):
    said = taught.chat(
        "2 is wrong",
        "What have you learned?",
        "2 is wrong. never before 9:30",
        "pin 1",
        "I prefer mornings for interviews",
        "what is my best time for an interview?",
        "do I prefer mornings or afternoons for interviews?",
        "find 30 min next week",
        "why 1 over 2?",
        "1",
        "friday at 10 would have been better",
    )
    for expected in (
        'Ask "what have you learned?" first',
        "Dropped 2",
        "New firm rule",
        "Pinned 1",
        "Your best time for “interview” meetings",
        "For “interview” meetings: morning, over afternoon",
        "ranks above",
        "Noted: Fri 5 March 10:00 over",
    ):
        assert expected in said


def test_rules_are_corrected_by_number_and_the_net_can_be_saved(taught):
    assert read_net(taught("prefs", "net", "--as", "file")).is_acyclic
    first = taught.json("prefs")["rules"][0]["sentence"]
    assert first in taught("prefs", "forget", 1)
    assert taught.json("prefs")["rules"][-1]["status"] == "dropped"
    assert "no preference 9" in taught.fails("prefs", "pin", 9)


def test_teach_takes_answers_as_they_are_typed_until_the_input_ends(paribus):
    assert "Took 3 answers" in paribus("teach", input="\ufeff B\r\nwhat\nDon’t care\nskip\n")
    assert paribus.json("prefs")["choices"] == 2


def test_the_chat_teaches_too(paribus):
    assert paribus.chat("teach", "a", "2", "stop").count("which would you take?") == 3
    assert paribus.json("prefs")["choices"] == 2
