import random
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import pytest

from paribus.config.refusal import Refusal
from paribus.daemon.connectors.calendars.series import single_event
from paribus.daemon.messages.agenda import Book, Undo
from paribus.daemon.messages.notices import Noticed
from paribus.daemon.messages.rules import GetFirmRules
from paribus.daemon.messages.taboos import AnswerHabit, ReviewHabits
from paribus.daemon.messages.tasks import AddTask, FinishTask
from paribus.daemon.wire import Packet
from paribus.learners.scheduling.rules import Never
from paribus.simulator.planted_rules import Person

ZONE = ZoneInfo("Europe/Paris")
WEDNESDAYS = "nothing on Wednesdays"
FRIDAYS = "no outside meetings after 15:00 on Fridays"


def past_meetings():
    rules = [("", Never((2,))), ("", Never((4,), start=900, outsiders_only=True))]
    even = dict.fromkeys(Person.draw(random.Random(0), 0).taste, 1.0)
    meetings = Person(rules, 18, 0.5, even).history(date(2026, 8, 3), 30, ZONE, random.Random(1))
    return [
        (held.span, f"visitor@example.{'com' if held.outsiders else 'org'}") for held in meetings
    ]


@pytest.fixture
def computer(computer):
    calendar = computer.state("agenda").calendar
    for number, (span, guest) in enumerate(past_meetings()):
        calendar.put("invitations", single_event(f"past-{number}", *span, "Meeting", [guest]))
    return computer


def on_offer(computer):
    return {habit.rule: habit.number for habit in computer.ask(ReviewHabits()).habits}


def test_a_habit_becomes_firm_only_when_accepted(computer):
    assert on_offer(computer) == {WEDNESDAYS: 1, FRIDAYS: 2}
    assert computer.ask(GetFirmRules()).rules == []
    computer.restart()
    computer.ask(AnswerHabit(number=1, accept=True))
    assert computer.ask(GetFirmRules()).rules == [WEDNESDAYS]
    assert on_offer(computer) == {FRIDAYS: 2}
    with pytest.raises(Refusal, match="not on offer"):
        computer.ask(AnswerHabit(number=1, accept=True))


def test_habits_are_announced_once(computer):
    notices = computer.follow(Noticed)
    computer.ask(Book(text="tomorrow at 10:00"))
    computer.world.advance(timedelta(days=8))
    computer.ask(Book(text="tomorrow at 10:00"))
    (text,) = [notice.text for notice in notices if "habits" in notice.text]
    assert f"{WEDNESDAYS} and {FRIDAYS}" in text


def test_a_meeting_withdraws_the_offer_until_it_is_gone(computer):
    computer.ask(Book(text="tomorrow at 10:00"))
    notices = computer.follow(Noticed)
    computer.ask(Book(text="wednesday at 10:00"))
    assert notices[-1].text.startswith(f'I no longer offer "{WEDNESDAYS}": ')
    assert list(on_offer(computer)) == [FRIDAYS]
    with pytest.raises(Refusal, match="has a meeting on Wed 3 March 10:00"):
        computer.ask(AnswerHabit(number=1, accept=True))
    computer.ask(Undo())
    assert WEDNESDAYS in on_offer(computer)


def test_example_4_1_working_on_a_wednesday_withdraws_the_offer(computer):
    computer.ask(AddTask(title="Report", hours=20, due="2027-03-12"))
    assert WEDNESDAYS in on_offer(computer)
    notices = computer.follow(Noticed)
    computer.world.advance(timedelta(days=2, hours=2))
    computer.bus.publish(Packet(FinishTask.topic, b'{"which": "Report", "hours": 2}'))
    computer.world.settle()
    assert any("you worked on Wed 3 March 09:00–11:00" in notice.text for notice in notices)
    assert list(on_offer(computer)) == [FRIDAYS]


def test_a_distant_counterexample_is_found_before_a_rule_is_set(computer):
    computer.ask(Book(text="tomorrow at 10:00"))
    computer.ask(Book(text="12 May at 10:00"))
    with pytest.raises(Refusal, match="Wed 12 May"):
        computer.ask(AnswerHabit(number=1, accept=True))
    assert computer.ask(GetFirmRules()).rules == []


def test_a_declined_habit_stays_declined_unless_that_is_undone(computer):
    on_offer(computer)
    computer.ask(AnswerHabit(number=1, accept=False))
    assert list(on_offer(computer)) == [FRIDAYS]
    computer.ask(Undo())
    assert on_offer(computer) == {WEDNESDAYS: 1, FRIDAYS: 2}


def test_nothing_is_offered_while_a_calendar_is_in_doubt(computer, monkeypatch):
    monkeypatch.setattr(computer.state("agenda").calendar, "doubts", lambda now: ["It is stale."])
    reply = computer.ask(ReviewHabits())
    assert (reply.habits, reply.doubts) == ([], ["It is stale."])


def test_the_command_and_the_chat(paribus, tmp_path):
    assert paribus("habits") == "I have no habit to offer.\n"
    events = "".join(
        f"BEGIN:VEVENT\nUID:past-{number}\nDTSTART:{span.start:%Y%m%dT%H%M%SZ}\n"
        f"DTEND:{span.end:%Y%m%dT%H%M%SZ}\nATTENDEE:mailto:{guest}\nEND:VEVENT\n"
        for number, (span, guest) in enumerate(past_meetings())
    )
    (tmp_path / "work.ics").write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{events}END:VCALENDAR\n")
    paribus("calendar", "add", "work", tmp_path / "work.ics")
    assert [habit["rule"] for habit in paribus.json("habits", "list")] == [WEDNESDAYS, FRIDAYS]
    assert "not on offer" in paribus.fails("habits", "accept", "7")
    assert f'not offer "{FRIDAYS}" again' in paribus("habits", "decline", "2")
    assert f"New firm rule: {WEDNESDAYS}." in paribus.chat("what do I never do?", "accept 1")
    paribus("undo")
    paribus("undo")
    assert f"New firm rule: {FRIDAYS}." in paribus.chat("habits", "2", "yes")
