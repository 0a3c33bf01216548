"""A line changes what was meant, and nothing else."""

import json
from datetime import UTC, datetime
from itertools import count

import pytest
from workdays import FRI, THU, TUE, between, book, put_event

from paribus.cli import client
from paribus.cli.chat.conversation import Conversation
from paribus.daemon.messages.rules import GetFirmRules
from paribus.daemon.messages.tasks import AddTask, ListTasks
from paribus.daemon.wire import Packet
from paribus.learners.scheduling.intervals import Interval

FIND = "find 45 min with colleague@example.org next week"
MARCH = Interval(datetime(2027, 3, 1, tzinfo=UTC), datetime(2027, 4, 1, tzinfo=UTC))


class Chat:
    """The chat, answered by `computer`, with a seminar, a booking and a task."""

    def __init__(self, computer, capsys):
        self.computer, self.capsys, self.conversation = computer, capsys, Conversation()
        put_event(computer, between(TUE, 14, 15), "Seminar")
        book(computer, THU, 16, 16.5, "Dentist")
        computer.ask(AddTask(title="grant report", hours=4, due="2027-03-05"))

    def __call__(self, lines):
        """The answer to the last line."""
        for line in lines.split(" | "):
            self.capsys.readouterr()
            self.conversation.hear(line)
        return self.capsys.readouterr().out

    def events(self):
        return self.computer.state("agenda").calendar.between(MARCH)

    def state(self):
        return self.events(), self.computer.ask(ListTasks()), self.computer.ask(GetFirmRules())


@pytest.fixture
def chat(paribus, computer, capsys, monkeypatch):
    packets, numbers = [], count()
    computer.listen("reply/#", packets.append)

    def exchange(self, home):
        payload = json.loads(self._payload) | {"id": f"chat{next(numbers)}"}
        self._id = payload["id"]
        computer.bus.publish(Packet(self._topic, json.dumps(payload).encode()))
        computer.world.settle()
        assert any(self._take(packet.topic, packet.payload) for packet in packets)

    monkeypatch.setattr(client._Exchange, "in_this_process", exchange)
    return Chat(computer, capsys)


HARMLESS = f"""
book tomorrow at 3?
cancel the dentist?
report is done?
report needs 3 hours?
nothing on fridays?
no meetings friday
keep the afternoon free | no
the report is not done
done r
cancel t
cancel ent
push the report to monday
I need 30 min to talk with colleague@example.org by friday
add task essay by friday | find an hour
{FIND} | no meetings on monday | don't book tuesday
{FIND} | an hour on 5/4 | 3
{FIND} | add task essay by friday | 2
{FIND} | tasks | 2
{FIND} | accept 2
{FIND} | never mind | 1
{FIND} | yes
no meetings friday. book tomorrow at 3
move the dentist to tuesday at 2:30
move the seminar to friday at 11
"""


@pytest.mark.parametrize("lines", HARMLESS.strip().splitlines())
def test_a_question_or_a_doubtful_line_changes_nothing(chat, lines):
    before = chat.state()
    assert chat(lines)
    assert chat.state() == before


ANSWERS = f"""
{FIND} | why not wednesday at 3? => Wed 10 March 15:00–15:45
{FIND} | why not wednesday at 3? | book it => Booked Wed 10 March 15:00–15:45
{FIND} | why not this tuesday at 2 | what if I skip the seminar => 14:00–14:45 would be possible
{FIND} | book wednesday at 3 => Booked Wed 10 March 15:00–15:45
{FIND} | book haircut wednesday at 3 => Booked Wed 3 March 15:00–15:30
{FIND} | not monday | after 2 | make it an hour => March after 14:00, except Mondays, 1 hour with
{FIND} | no, thursday => Thu 11 March, 45 minutes with
{FIND} | mornings | afternoons => March 12:00–18:00, 45 minutes
{FIND} | 2 | make it an hour => Moved "Meeting with colleague@example.org"
{FIND} | what about friday 2-5pm => Fri 12 March 14:00–17:00, 45 minutes
{FIND} | book friday 2-5pm => Booked Fri 12 March 14:00–17:00
why not tomorrow 1-3pm => Tue 2 March 13:00–15:00 clashes with "Seminar"
why not friday 1-3pm | book it => Booked Fri 5 March 13:00–15:00
{FIND} | more => 6.
{FIND} | let's do 2 | undo | the last one => Booked
{FIND} | 2 | cancel that => Removed "Meeting with colleague@example.org"
tomorrow at 3 | yse | yes => Booked Tue 2 March 15:00
book tomorrow at 3? | yes => Booked Tue 2 March 15:00
could you book tomorrow at 3? => Booked Tue 2 March 15:00
never before 8am | book tomorrow at 7am | book it anyway => Booked Tue 2 March 07:00
no meetings friday | yes => New firm rule: nothing on Fridays
when is the seminar? => Tue 2 March 14:00–15:00  Seminar
what's my next meeting => Tue 2 March 14:00–15:00  Seminar
do I have anything tomorrow? => 14:00–15:00  Seminar
add task essay by friday | 3 | about 3 hours => essay: 3 hours, due Friday
add task prepare monday's talk, 1h, by friday, urgent => prepare monday's talk: 1 hour, due Friday,
add task pay 2026 taxes 2h by 31 march => pay 2026 taxes: 2 hours, due Wed 31 March
add task call the bank tomorrow by 5pm 20 min => call the bank: 20 minutes, due Tuesday 17:00
the report needs 2 more hours => grant report: 6 hours
push the report to next tuesday => due Tue 9 March
done 1 hour of the report => 3 hours left
what if I move the seminar to thursday at 4 => That clashes with "Dentist"
what if the report takes twice as long => takes 8 hours in all
move the dentist to friday => to Fri 5 March 16:00–16:30
move the dentist to 4:15 => to Thu 4 March 16:15–16:45
how do I add a task? => add task report
"""


@pytest.mark.parametrize("case", ANSWERS.strip().splitlines())
def test_a_line_is_read_in_the_light_of_those_before(chat, case):
    lines, expected = case.split(" => ")
    assert expected in chat(lines)


@pytest.mark.parametrize(("lines", "answer"), [(FIND, "2"), ("tomorrow at 3", "yes")])
def test_an_answer_after_a_notice_that_asks_books_nothing(chat, lines, answer):
    chat(lines)
    chat.conversation.notice("Which would you take?")
    assert "Booked" not in chat(answer)


def test_a_moved_booking_is_the_same_event_and_can_be_moved_back(chat):
    _, before = chat.events()
    chat("move the dentist to friday at 11")
    _, after = chat.events()
    assert (after.uid, Interval(after.start, after.end)) == (before.uid, between(FRI, 11, 11.5))
    chat("undo")
    assert chat.events()[1].start == before.start


def test_a_question_states_no_preference(chat):
    assert "I changed nothing" in chat("I avoid mondays?")
    assert "Noted" in chat("yes")
