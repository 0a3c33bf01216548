from datetime import UTC, datetime, timedelta

import pytest

from paribus.config.refusal import Refusal
from paribus.daemon.messages.agenda import Book, Suggest, Undo
from paribus.daemon.messages.rules import (
    AddFirmRule,
    FirmRulesChanged,
    GetFirmRules,
    RemoveFirmRule,
)

NINE_ON_TUESDAY = datetime(2027, 3, 2, 8, tzinfo=UTC)


def book(computer, *hours_later):
    for hours in hours_later:
        start = NINE_ON_TUESDAY + timedelta(hours=hours)
        computer.ask(Book(start=start, minutes=30, chosen=False))


def test_a_new_rule_reports_the_meetings_that_break_it(computer):
    book(computer, 0, 2, 24, 48)
    reply = computer.ask(AddFirmRule(text="never before 9:30"))
    assert (
        reply.text == "New firm rule: nothing before 09:30. Three meetings break it; I left them."
    )


@pytest.mark.parametrize("rule", ["15 minutes between meetings", "at most 2 meetings a day"])
def test_only_the_meeting_too_many_breaks_a_buffer_or_a_cap(computer, rule):
    book(computer, 0, 0.5, 3)
    assert computer.ask(AddFirmRule(text=rule)).text.endswith("One meeting breaks it; I left it.")


def test_suggestions_obey_rules_after_a_restart(computer):
    computer.ask(AddFirmRule(text="only between 10 and 12"))
    computer.restart()
    options = computer.ask(Suggest(text="an hour tomorrow", all=True)).options
    assert min(option.start for option in options) == NINE_ON_TUESDAY + timedelta(hours=1)
    assert max(option.end for option in options) == NINE_ON_TUESDAY + timedelta(hours=3)


def test_restating_a_limit_replaces_it_and_undo_brings_it_back(computer):
    changes = computer.follow(FirmRulesChanged)
    computer.ask(AddFirmRule(text="never before 10"))
    reply = computer.ask(AddFirmRule(text="never before 9"))
    assert reply.rules == ["nothing before 09:00"]
    assert "replaces: nothing before 10:00" in reply.text
    computer.ask(Undo())
    assert computer.ask(GetFirmRules()).rules == ["nothing before 10:00"]
    computer.ask(Undo())
    assert computer.ask(GetFirmRules()).rules == []
    assert len(changes) == 4


def test_a_rule_is_removed_by_number_or_in_words(computer):
    computer.ask(AddFirmRule(text="no meetings on Wednesdays; 10 min buffer; never after 5"))
    assert len(computer.ask(RemoveFirmRule(which="2")).rules) == 2
    assert computer.ask(RemoveFirmRule(which="nothing after 17:00")).rules == [
        "nothing on Wednesdays"
    ]
    with pytest.raises(Refusal, match="no firm rule"):
        computer.ask(RemoveFirmRule(which="2"))


def test_repeated_or_ambiguous_rules_change_nothing(computer):
    computer.ask(AddFirmRule(text="never before 9:30"))
    changes = computer.follow(FirmRulesChanged)
    assert "already" in computer.ask(AddFirmRule(text="no meetings before 9.30am")).text
    assert len(computer.ask(AddFirmRule(text="keep lunch free")).readings) == 3
    assert changes == []


def test_rules_that_leave_no_time_come_with_a_warning(computer):
    assert "cover all" in computer.ask(AddFirmRule(text="no meetings on weekdays")).text


def test_the_command_and_the_chat_share_the_rules(paribus):
    paribus("rule", "add", "never", "before", "9:30")
    assert "When is lunch?" in paribus.fails("rule", "add", "keep lunch free")
    said = paribus.chat("keep lunch free", "2", "at most 4 meetings a day", "rules", "remove 1")
    assert "Removed: nothing before 09:30." in said
    assert paribus.json("rule") == ["nothing between 12:30 and 13:30", "at most 4 meetings a day"]
