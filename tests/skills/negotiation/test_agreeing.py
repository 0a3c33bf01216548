"""Assistants agreeing with each other."""

import json
from datetime import date, timedelta
from random import Random

import pytest
from colleagues import TUESDAY, Assistant, pair, tuesday

from paribus.config.refusal import Refusal
from paribus.daemon.connectors.calendars.model import Health
from paribus.daemon.messages.agenda import CancelBooking
from paribus.daemon.messages.calendars import ApplyRead
from paribus.daemon.messages.negotiation import (
    ArrangeMeeting,
    Attend,
    LeaveMeeting,
    ListShared,
    MoveMeeting,
)
from paribus.daemon.messages.peers import Call, Unpair
from paribus.daemon.messages.tasks import AddTask, ListTasks
from paribus.simulator.office.network import FaultyBus
from paribus.simulator.world import World


@pytest.fixture
def team(world):
    """The first has to confirm, and so has the second."""
    return pair(Assistant(world, "a"), Assistant(world, "b"), Assistant(world, "c", grants=True))


@pytest.fixture
def trusting(world):
    return pair(*(Assistant(world, name, grants=True) for name in "abc"))


def test_it_is_booked_only_once_each_has_confirmed(team):
    a, b, c = team
    b.book(tuesday(9), 180)
    c.book(tuesday(13), 300)
    uid = a.arrange(b, c)
    a.answer()
    assert [len(one.holds) for one in team] == [1, 1, 1]
    assert [one.start_of(uid) for one in team] == [None] * 3
    assert b.meetings[0].needs_answer and not c.meetings[0].needs_answer
    b.answer()
    assert [one.start_of(uid) for one in team] == [tuesday(12)] * 3
    assert [one.holds for one in team] == [[]] * 3
    assert (a.ended[-1].outcome, a.ended[-1].rounds) == ("agreed", 2)


def test_the_organiser_may_take_another_of_the_good_times(team):
    a, _, c = team
    uid = a.arrange(c)
    options = a.meetings[0].options
    assert not c.holds
    a.answer(option=3)
    assert a.start_of(uid) == c.start_of(uid) == options[2]
    assert a.ended[-1].rounds == 2


def test_a_declined_time_is_replaced_by_one_that_does_not_overlap_it(team):
    a, b, _ = team
    uid = a.arrange(b)
    a.answer()
    first = b.meetings[0].proposal
    b.answer(accept=False)
    assert first not in [hold.start for hold in a.holds + b.holds]
    a.answer()
    b.answer()
    assert abs(b.start_of(uid) - first) >= timedelta(hours=1)


def test_holds_stop_bookings_and_tasks_until_they_expire(team, world):
    a, b, _ = team
    a.arrange(b, text="tuesday 9 march at 9")
    with pytest.raises(Refusal, match="held"):
        b.book(tuesday(9))
    b.ask(AddTask(title="Report", hours=8, earliest="2027-03-09", due="2027-03-09"))
    assert min(block.start for block in b.ask(ListTasks()).tasks[0].blocks) == tuesday(10)
    world.advance(timedelta(days=4, minutes=1))
    assert not (a.holds or b.holds)
    assert "No answer came in time from b@example.org" in a.told
    with pytest.raises(Refusal, match="No meeting waits"):
        b.answer()


def test_a_time_taken_elsewhere_during_the_hold_is_not_double_booked(team):
    a, b, c = team
    uid = a.arrange(b, c)
    a.answer()
    first = c.holds[0].span
    agenda = c.computer.state("agenda")
    agenda.holds.delete(uid)
    c.book(first.start)
    b.answer()
    assert c.start_of(uid) is None and "I did not book" in c.told
    a.answer()
    b.answer()
    assert a.start_of(uid) == b.start_of(uid) == c.start_of(uid) != first.start


def test_moving_keeps_the_old_time_until_all_agree(team):
    a, b, _ = team
    uid = a.arrange(b, text="tuesday 9 march at 9")
    b.answer()
    a.ask(MoveMeeting(which="budget", text="tuesday 9 march at 15:00"))
    assert a.start_of(uid) == b.start_of(uid) == tuesday(9)
    b.answer()
    assert a.start_of(uid) == b.start_of(uid) == tuesday(15)


def test_a_guest_can_ask_for_another_time_or_withdraw(trusting):
    a, b, c = trusting
    uid = a.arrange(b, c)
    first = a.start_of(uid)
    b.ask(MoveMeeting(which="1"))
    assert a.start_of(uid) == b.start_of(uid) == c.start_of(uid) != first
    b.ask(CancelBooking(which="Budget"))
    assert b.start_of(uid) is None and a.start_of(uid) and "b@example.org withdrew" in a.told
    c.ask(LeaveMeeting(which="1"))
    assert a.start_of(uid) is None


def test_cancelling_reaches_a_computer_that_was_off(trusting, world):
    a, b, c = trusting
    a.arrange(b, c)
    b.computer.stop()
    a.ask(CancelBooking(which="Budget"))
    world.advance(timedelta(hours=3))
    b.computer.start()
    world.advance(timedelta(minutes=6))
    assert [one.calendar for one in trusting] == [{}] * 3
    assert "cancelled" in b.told


def test_with_no_common_time_it_offers_the_nearest(trusting):
    a, b, _ = trusting
    b.book(tuesday(9), 540)
    uid = a.arrange(b)
    assert "No time in those dates suits everyone" in a.told and not a.calendar
    options = a.meetings[0].options
    assert options[0] == tuesday(17) - timedelta(days=1)
    assert tuesday(9) + timedelta(days=1) in options
    a.answer(option=2)
    assert a.start_of(uid) == b.start_of(uid) == options[1]


def test_people_with_opposite_tastes_take_turns_to_give_way(world):
    a, b = pair(*(Assistant(world, name, grants=True) for name in "ab"))
    for week in range(1, 9):
        early, late = (tuesday(hour) + timedelta(weeks=20 + week) for hour in (9, 16))
        a.book(early, title="Budget", chosen=True, over=[late])
        b.book(late, title="Budget", chosen=True, over=[early])
    days = [date(2027, 3, 8) + timedelta(days=day) for day in (0, 1, 2, 3, 4, 7, 8, 9)]
    hours = [a.start_of(a.arrange(b, text=f"{day} at 9:00 or 16:00")).hour for day in days]
    assert 3 <= hours.count(9) <= 5


def test_a_guest_shares_ranks_and_nothing_else(trusting):
    a, b, _ = trusting
    b.book(tuesday(9), title="Secret interview")
    a.arrange(b)
    shared = b.ask(ListShared())
    assert "not possible Tue 9 March 09:00, Tue 9 March 09:30." in shared.text
    assert {sent.peer for sent in shared.letters} == {a.address}
    sent = json.dumps([sent.letter.model_dump(mode="json") for sent in shared.letters])
    assert "Secret" not in sent and "Budget" not in sent
    assert "Nothing since" in b.ask(ListShared(whom="c@")).text


def test_past_its_budget_a_peer_learns_nothing_until_the_user_allows_it(world):
    a, b = pair(Assistant(world, "a", True), Assistant(world, "b", True, times_per_day=20))
    a.arrange(b)
    uid = a.arrange(b, from_day=date(2027, 3, 10), to_day=date(2027, 3, 11))
    last = b.ask(ListShared()).letters[-1].letter
    assert (last.meeting, last.ranks, last.proposal) == (uid, None, None)
    b.answer()
    assert b.start_of(uid)
    world.advance(timedelta(days=1, minutes=1))
    assert b.start_of(a.arrange(b, from_day=date(2027, 3, 11), to_day=date(2027, 3, 12)))


def test_nothing_is_agreed_automatically_while_a_calendar_is_in_doubt(trusting):
    a, b, _ = trusting
    b.ask(ApplyRead(calendar="work", after=0, revision=1, health=Health(error="timed out")))
    uid = a.arrange(b)
    assert b.start_of(uid) is None and b.meetings[0].needs_answer


def test_a_peer_cannot_book_unconfirmed_or_touch_other_events(team):
    a, b, c = team
    own = b.book(tuesday(15))
    uid = a.arrange(b, text="tuesday 9 march at 9")
    call = {"step": 99, "title": "Budget", "minutes": 60, "guests": [b.address]}
    b.ask(Attend(organiser=a.address, call=Call(meeting=own, proposal=tuesday(11), **call)))
    b.ask(Attend(organiser=c.address, call=Call(meeting=uid, proposal=tuesday(11), **call)))
    assert [hold.start for hold in b.holds] == [tuesday(9)]
    b.ask(Attend(organiser=a.address, call=Call(meeting=uid, agreed=tuesday(9), **call)))
    assert list(b.calendar) == [own]


def test_unpairing_frees_the_held_time(team):
    a, b, _ = team
    a.arrange(b, text="tuesday 9 march at 9")
    b.ask(Unpair(address=a.address))
    assert not b.holds


def test_a_dry_run_sends_nothing_and_names_are_resolved(team):
    a, b, _ = team
    text = a.ask(
        ArrangeMeeting(text="an hour next week with b and d@example.org", dry_run=True)
    ).text
    assert "to b@example.org, for ranking" in text and "I mail d@example.org" in text
    assert not (a.meetings or b.meetings or a.mails)
    for fields, cause in [
        ({"text": "an hour next week with Zed"}, 'Who is "Zed"'),
        ({"people": [a.address]}, "Name 1 to 30"),
        ({"people": [b.address], "from_day": "2027-01-01", "to_day": "2027-01-05"}, "No time"),
        ({"people": [b.address], "to_day": "2027-09-01"}, "limit of 62 days"),
    ]:
        with pytest.raises(Refusal, match=cause):
            a.ask(ArrangeMeeting(**fields))


@pytest.mark.parametrize("seed", range(3))
def test_rivals_for_one_day_never_double_book_whatever_is_lost(seed):
    """`Assistant` checks each write, and six meetings compete for nine hours."""
    random = Random(seed)
    bus = FaultyBus(0.3, random)
    with World(tuesday(9) - timedelta(days=7), bus) as world:
        bus.clock = world.clock
        team = pair(*(Assistant(world, name, True, times_per_day=200) for name in "abc"))
        uids = [one.arrange(*(o for o in team if o is not one), **TUESDAY) for one in team * 2]
        for _ in range(12):
            world.advance(timedelta(minutes=random.randint(0, 20)))
            random.choice(team).computer.restart()
        world.advance(timedelta(days=2))
        assert team[0].calendar == team[1].calendar == team[2].calendar
        assert len(team[0].calendar.keys() & set(uids)) >= 5
        assert not any(one.holds or one.computer.parked() for one in team)
