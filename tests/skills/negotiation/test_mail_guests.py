"""Colleagues with no assistant, and the policy that decides when to remind them."""

from datetime import date, timedelta
from itertools import combinations

import pytest
from colleagues import Assistant, pair, tuesday

from paribus.daemon.messages.mail import Entry, Guest, Itip, Mail, ReceiveMail
from paribus.daemon.messages.negotiation import LeaveMeeting, ListShared
from paribus.learners import mdp
from paribus.learners.mdp.formulas import holds
from paribus.skills.negotiation import model
from paribus.skills.negotiation.policies import next_step

GUEST = "guest@example.org"


def reply(organiser, status, counter=None, authentication="passed", invitation=-1):
    sent = organiser.mails[invitation].itip
    start = counter or sent.entries[0].start
    entry = Entry(
        start=start,
        end=start + timedelta(hours=1),
        sequence=sent.entries[0].sequence,
        guests=[Guest(address=GUEST, status=status)],
    )
    method = "COUNTER" if counter else "REPLY"
    itip = Itip(method=method, uid=sent.uid, organizer=organiser.address, entries=[entry])
    mail = Mail(author=GUEST, authentication=authentication, itip=itip)
    organiser.ask(ReceiveMail(mails=[mail]))


@pytest.fixture
def two(world):
    return pair(*(Assistant(world, name, grants=True) for name in "ab"))


def test_no_mail_leaves_before_the_organiser_confirms(world):
    a = Assistant(world, "a")
    uid = a.arrange(GUEST)
    assert a.mails == []
    a.answer()
    (invitation,) = a.mails
    assert (invitation.to, invitation.itip.method) == ((GUEST,), "REQUEST")
    assert invitation.itip.entries[0].start == a.start_of(uid)
    assert f"by mail to {GUEST}" in a.ask(ListShared()).text
    reply(a, "ACCEPTED")
    assert a.ended[-1].outcome == "agreed"
    a.ask(LeaveMeeting(which="budget"))
    assert (a.mails[-1].itip.method, a.mails[-1].itip.entries[0].sequence) == ("CANCEL", 1)


def test_a_counter_proposal_moves_the_meeting_for_everyone(two):
    a, b = two
    uid = a.arrange(b, GUEST)
    reply(a, "DECLINED", counter=tuesday(16))
    assert a.start_of(uid) == b.start_of(uid) == tuesday(16)
    assert a.mails[-1].itip.entries[0].sequence == 1
    reply(a, "DECLINED", invitation=0)
    assert a.start_of(uid) == tuesday(16)


def test_a_counter_proposal_that_clashes_for_a_peer_is_passed_over(two):
    a, b = two
    b.book(tuesday(16))
    uid = a.arrange(b, GUEST)
    first = a.start_of(uid)
    reply(a, "DECLINED", counter=tuesday(16))
    assert a.start_of(uid) == b.start_of(uid) not in (first, tuesday(16))


def test_a_mail_that_may_be_forged_moves_nothing_until_the_user_agrees(two):
    a, b = two
    uid = a.arrange(b, GUEST)
    first = a.start_of(uid)
    reply(a, "DECLINED", counter=tuesday(16), authentication="unknown")
    assert (a.start_of(uid), b.holds, len(a.mails)) == (first, [], 1)
    a.answer()
    assert b.start_of(uid) == tuesday(16)


def test_someone_who_declines_everything_is_not_invited_for_ever(world):
    a = Assistant(world, "a", grants=True)
    a.arrange(GUEST, from_day=date(2027, 3, 8), to_day=date(2027, 3, 13))
    while not a.ended:
        reply(a, "DECLINED")
    assert len(a.mails) == 6 and "I stopped after" in a.told


def test_with_the_planner_down_it_still_reminds_and_then_tells_the_user(world):
    a = Assistant(world, "a", grants=True, planner=True)
    a.computer.restart(only=["agenda", "negotiation", "calendars", "mail", "pagoda"])
    uid = a.arrange(GUEST, text="wednesday at 17:00")
    world.advance(timedelta(days=2, hours=10))
    assert [mail.subject for mail in a.mails] == ["Invitation: Budget"] + ["Reminder: Budget"] * 3
    assert a.start_of(uid) and f"No answer came from {GUEST}" in a.told


def test_someone_who_answers_only_when_reminded_comes_to_be_reminded_sooner(world):
    a = Assistant(world, "a", grants=True, planner=True)
    overdue = frozenset({"waiting", "proposed", "overdue", "option"})
    for week in range(4):
        day = date(2027, 3, 12) + timedelta(weeks=week)
        a.arrange(GUEST, from_day=day, to_day=day + timedelta(days=1))
        if week == 0:
            assert next_step(a.computer.state("negotiation"), overdue, [GUEST]) == "wait"
        while not a.mails[-1].subject.startswith("Reminder"):
            world.advance(timedelta(hours=1))
        reply(a, "ACCEPTED")
        world.advance(tuesday(8) + timedelta(weeks=week, days=-1))
    desk = a.computer.state("negotiation")
    assert next_step(desk, overdue, [GUEST]) == "remind"
    assert next_step(desk, overdue, ["other@example.org"]) == "wait"


def test_the_fixed_policy_only_takes_steps_that_the_model_allows():
    actions = {action.name: action for action in mdp.model_from_json(model.MODEL).actions}
    names = [name for name in model.VARIABLES if name != "done"]
    for state in (frozenset(c) for size in range(9) for c in combinations(names, size)):
        needs = {"proposed": "waiting", "overdue": "waiting", "forgotten": "overdue"}
        if all(needs.get(name, name) in state for name in state):
            assert holds(actions[model.fixed_step(state)].precondition, state), state


def test_without_a_mail_server_only_the_newest_invitation_waits_as_a_draft(paribus):
    paribus("meet", f"budget on tuesday at 15:00 with {GUEST}")
    paribus.chat("move budget to wednesday at 10", "yes")
    (draft,) = paribus.home.path.rglob("*.eml")
    assert "DTSTART:20270303T090000Z" in draft.read_text()
    assert "With whom?" in paribus.chat("set up an hour with these three next week")
    paribus("meeting", "cancel", "1")
    assert paribus.json("meeting", "list") == []
