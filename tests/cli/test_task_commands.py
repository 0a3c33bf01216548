from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from paribus.config.refusal import Refusal
from paribus.daemon.messages.reasoning import WhatIf, WhyNot
from paribus.daemon.messages.tasks import AddTask, EditTask

TODO = """BEGIN:VCALENDAR
VERSION:2.0
PRODID:-//Example//EN
BEGIN:VTODO
UID:taxes@example.org
DTSTAMP:20270201T000000Z
SUMMARY:Taxes
DUE;VALUE=DATE:{due}
{more}END:VTODO
END:VCALENDAR
"""


def test_add_places_blocks_before_it_returns(paribus):
    paribus("task", "add", "Friday notes", "--hours", "1.25", "--due", "2027-03-01")
    (task,) = paribus.json("task", "list")
    assert task["title"] == "Friday notes"
    assert task["blocks"] == [{"start": "2027-03-01T08:00:00Z", "end": "2027-03-01T09:15:00Z"}]
    assert paribus.json("busy", "--from", "2027-03-01", "--to", "2027-03-02") == []
    for hours in "0", "-1", "nan", "1e9":
        assert "hours" in paribus.fails("task", "add", "x", "--hours", hours)
    assert "No open task" in paribus.fails("task", "done", "7")


def test_a_vtodo_follows_its_calendar_and_keeps_what_was_said_here(paribus, tmp_path):
    def publish(due, more=""):
        source.write_text(TODO.format(due=due, more=more))

    source = tmp_path / "todo.ics"
    publish("20270305")
    paribus("calendar", "add", "todo", source)
    (task,) = paribus.json("task", "list")
    assert (task["hours"], task["blocks"], task["due"]) == (None, [], "2027-03-05T23:00:00Z")

    paribus("task", "edit", "taxes", "--hours", "4")
    publish("20270302", "PERCENT-COMPLETE:50\nPRIORITY:1\n")
    paribus("sync")
    (task,) = paribus.json("task", "list")
    assert (task["hours_left"], task["priority"], task["due"]) == (
        2,
        "high",
        "2027-03-02T23:00:00Z",
    )
    assert task["blocks"] and not task["hours_unplaced"]

    publish("20270302", "STATUS:COMPLETED\n")
    paribus("sync")
    assert paribus.json("task", "list") == []


def test_a_conversation_about_a_deadline(paribus):
    said = paribus.chat(
        "book today at 2 for 2 hours",
        "todo: grant report by tuesday, high priority",
        "16 hours",
        "why not tuesday at 3?",
        "what if the report takes two hours less?",
        "the report is due friday",
        "done report",
        "tasks",
    )
    for expected in (
        "Added task 1. grant report: 16 hours, due Tuesday, high priority",
        'Tue 2 March 15:00 leaves 15.5 of the 16 hours that "grant report" needs by Tuesday.',
        "Tue 2 March 15:00–15:30 would be possible.",
        "due Friday",
        "No tasks.",
    ):
        assert expected in said


WORDS = 'i skip the report takes two hours less and is due friday rule 1 book at 3 none 0 9999 " ('


def test_no_words_break_a_handler(computer):
    computer.ask(AddTask(title="report", hours=3, due="2027-03-05"))

    @given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=7).map(" ".join))
    def say(text):
        for request in (
            WhatIf(text=text),
            WhatIf(text=f"I skip {text}"),
            WhyNot(text=text),
            EditTask(which="1", due=text),
            EditTask(which="1", earliest=text),
        ):
            with suppress(Refusal):
                computer.ask(request)
        assert not computer.parked()

    say()
