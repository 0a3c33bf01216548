import json
from datetime import timedelta
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invitation_mail import ME, ORGANIZER, SERVER, User, eml, event

from paribus.config.refusal import Refusal
from paribus.daemon.messages.agenda import Undo
from paribus.daemon.messages.invitations import TakeBack
from paribus.daemon.messages.mail import Entry
from paribus.skills.agenda.invitations.ordering import merged
from paribus.skills.agenda.invitations.records import Part, Thread, history, items, threads

HERE = Path(__file__).parent
CASES = json.loads((HERE / "cases/expected.json").read_text())
WEEKLY = "RRULE:FREQ=WEEKLY;COUNT=3"
STRANGER = "stranger@example.net"


@pytest.mark.parametrize("name", CASES)
def test_scenarios_match_their_labels(paribus, name):
    case = CASES[name]
    for step in case["steps"]:
        if step.endswith(".ics"):
            paribus("calendar", "add", "work", HERE / "cases" / step)
        else:
            paribus("inbox", "add", HERE / "cases" / step)
        for item in paribus.json("inbox", "list"):
            if item["method"] == "REQUEST":
                paribus("inbox", "accept", item["id"])
    busy = paribus.json("busy", "--from", case["from"], "--to", case["to"])
    assert [[span["start"], span["end"]] for span in busy] == case["busy"]
    waiting = [item["method"] for item in paribus.json("inbox", "list")]
    assert waiting == (["COUNTER"] if name == "counter" else [])


@pytest.mark.parametrize(
    ("provider", "count", "busy"),
    [
        ("google", 3, ["0304T15", "0312T14", "0318T14"]),
        ("outlook", 3, ["0323T15", "0406T15"]),
        ("apple", 2, ["0305T13"]),
        ("apple", 3, []),
    ],
)
@pytest.mark.parametrize("eager", [True, False])
def test_any_order_and_repetition_gives_the_same_calendar(world, provider, count, busy, eager):
    mails = [file.read_bytes() for file in sorted(HERE.glob(f"providers/{provider}-*"))[:count]]
    for order in permutations(mails):
        user = User(world)
        for mail in (*order, *order):
            assert "Not applied" not in user.receive(mail)
            if eager:
                user.accept_all()
        user.accept_all()
        assert (user.busy(), user.inbox()) == (busy, [])


@settings(max_examples=100)
@given(st.lists(st.tuples(st.sampled_from([None, 1, 2]), st.booleans()), max_size=6), st.randoms())
def test_what_stands_does_not_depend_on_the_order_of_arrival(history, random):
    def day(number):
        return f"2027-03-{number:02}T09:00:00Z"

    parts = [
        Part(entry=Entry(occurrence=at and day(at), cancelled=off, sequence=n, stamp=day(n + 1)))
        for n, (at, off) in enumerate(history)
    ]
    thread = Thread(uid="u", organizer=ORGANIZER, speakers=())
    for part in random.sample(parts * 2, 2 * len(parts)):
        thread = thread.model_copy(update={"parts": merged(thread, [part])})
    # Read in order, each word on the whole series starts afresh.
    expected = {}
    for part in parts:
        expected = (expected if part.entry.occurrence else {}) | {part.entry.occurrence: part}
    assert set(thread.parts) == set(expected.values())


def test_an_unanswered_invitation_blocks_nothing_and_sends_nothing(user, world):
    user.receive(eml(event()))
    world.advance(timedelta(hours=12))
    assert (user.busy(), user.drafts(), len(user.inbox())) == ([], [], 1)


def test_a_moved_meeting_frees_its_old_time_and_asks_again(user):
    user.join(event())
    told = user.receive(eml(event("0303T14", sequence=1)))
    assert 'moved "Review" to Wed 3 March 14:00–15:00' in told
    assert (user.busy(), len(user.inbox())) == (["0303T14"], 1)
    user.answer("decline")
    assert user.busy() == []


def test_a_move_onto_another_meeting_does_not_double_book(user):
    user.join(event())
    user.join(event("0303T14", uid="other", title="Seminar"))
    user.receive(eml(event("0303T13", sequence=1, hours=2)))
    assert user.busy() == ["0303T14"]
    assert user.inbox()[0].advice == "propose"


def test_an_answer_cannot_reach_a_time_that_the_user_has_not_seen(user):
    user.receive(eml(event()))
    (seen,) = user.inbox()
    user.receive(eml(event("0303T14", sequence=1)))
    with pytest.raises(Refusal, match="replaced"):
        user.answer("accept", seen.id)


def test_a_new_room_or_a_shorter_series_keeps_the_answer(user):
    user.join(event("0304T10", WEEKLY))
    shorter = event("0304T10", "RRULE:FREQ=WEEKLY;COUNT=2", "LOCATION:Room 4", sequence=1)
    assert "at Room 4" in user.receive(eml(shorter))
    assert (user.busy(), user.inbox()) == (["0304T10", "0311T10"], [])
    user.receive(eml(event("0304T10", WEEKLY, sequence=2)))
    assert len(user.inbox()) == 1


def test_the_later_stamp_wins_at_the_same_sequence(user):
    user.join(event("0303T14", stamp=5))
    user.receive(eml(event(stamp=4)))
    assert user.busy() == ["0303T14"]
    user.receive(eml(event(None, stamp=5), method="CANCEL"))
    assert user.busy() == []


def test_a_cancelled_event_can_be_revived(user):
    user.join(event())
    user.receive(eml(event(sequence=1), method="CANCEL"))
    user.join(event("0303T14", sequence=2))
    assert user.busy() == ["0303T14"]


@pytest.mark.parametrize("by_mail", [True, False])
@pytest.mark.parametrize(
    ("line", "busy"),
    [
        ("RECURRENCE-ID:20270311T090000Z", ["0304T10", "0318T10"]),
        ("RECURRENCE-ID;RANGE=THISANDFUTURE:20270311T090000Z", ["0304T10"]),
        ("STATUS:CANCELLED", []),
    ],
)
def test_a_cancellation_applies_also_to_an_event_known_from_a_calendar(
    user_with, by_mail, line, busy
):
    series = event("0304T10", WEEKLY)
    user = user_with() if by_mail else user_with(series)
    if by_mail:
        user.join(series)
    user.receive(eml(event(None, line, sequence=1, stamp=2), method="CANCEL"))
    assert user.busy() == busy
    assert "cancelled" in user.notices[-1]
    user.ask(Undo())
    assert user.busy() == ["0304T10", "0311T10", "0318T10"]


def test_a_date_of_a_series_may_be_named_by_its_midnight(user):
    user.join(event("0304T10", WEEKLY))
    user.receive(eml(event("0311T10", at="0311T00", sequence=1), method="CANCEL"))
    user.join(event("0319T14", at="0318T00", sequence=1))
    assert user.busy() == ["0304T10", "0319T14"]


def test_the_calendars_own_copy_of_an_invitation_is_no_clash(user_with):
    user = user_with(event())
    user.receive(eml(event()))
    assert (user.inbox()[0].advice, user.busy()) == ("accept", ["0302T10"])
    user.answer("decline")
    assert user.busy() == []


def test_what_was_answered_in_a_calendar_program_needs_no_answer(user_with):
    user = user_with(event(guests=[f"ATTENDEE;PARTSTAT=ACCEPTED:mailto:{ME}"]))
    user.receive(eml(event()))
    assert (user.inbox(), user.busy(), user.notices) == ([], ["0302T10"], [])


@pytest.mark.parametrize("by_mail", [True, False])
@pytest.mark.parametrize("method", ["REQUEST", "CANCEL"])
@pytest.mark.parametrize(
    "organizer",
    [
        f"ORGANIZER:mailto:{ORGANIZER}",
        f"ORGANIZER:mailto:{STRANGER}",
        f'ORGANIZER;SENT-BY="mailto:{STRANGER}":mailto:{ORGANIZER}',
        f"ORGANIZER;EMAIL={ORGANIZER}:mailto:{STRANGER}",
    ],
)
def test_only_the_organiser_changes_or_cancels(user_with, by_mail, method, organizer):
    user = user_with() if by_mail else user_with(event())
    if by_mail:
        user.join(event())
    forged = event("0303T14", organizer, organizer=None, sequence=9)
    user.receive(eml(forged, method=method, author=STRANGER))
    assert (user.busy(), user.inbox()) == (["0302T10"], [])
    assert user.notices[-1].startswith(f"Not applied: {STRANGER}")


def test_a_from_header_that_the_own_server_found_forged_changes_nothing(user):
    user.join(event())
    failed = [f"{SERVER}; dmarc=fail header.from=example.com"]
    told = user.receive(eml(event(sequence=1), method="CANCEL", results=failed))
    assert "forged" in told
    assert user.busy() == ["0302T10"]


def test_nobody_changes_an_event_of_the_users_own(user_with):
    user = user_with(event(organizer=None, guests=()))
    user.receive(eml(event(sequence=1), method="CANCEL"))
    assert user.busy() == ["0302T10"]


@pytest.mark.parametrize("claimed", [ORGANIZER, STRANGER])
def test_a_stranger_cannot_cancel_an_event_before_it_arrives(user, claimed):
    user.receive(eml(event(sequence=9, organizer=claimed), method="CANCEL", author=STRANGER))
    user.join(event())
    assert user.busy() == ["0302T10"]


def test_a_forwarded_invitation_says_so_and_yields_to_the_organiser(user):
    assert f"(sent by {STRANGER})" in user.receive(eml(event(sequence=9), author=STRANGER))
    user.join(event("0303T14"))
    assert user.busy() == ["0303T14"]


def test_a_cancellation_for_other_guests_is_not_mine(user):
    user.join(event())
    user.receive(eml(event(sequence=1, guests=[STRANGER]), method="CANCEL"))
    assert user.busy() == ["0302T10"]


def test_an_undone_change_stays_undone_and_does_not_outrank_real_ones(user):
    user.join(event())
    forged = eml(event(sequence=99), method="CANCEL")
    number = user.receive(forged).split()[-1]
    user.ask(TakeBack(item=number))
    user.receive(forged)
    assert user.busy() == ["0302T10"]
    user.join(event("0303T14", sequence=1))
    assert user.busy() == ["0303T14"]


def test_what_is_long_over_is_forgotten_but_stays_in_the_calendar(user, world):
    user.join(event())
    world.advance(timedelta(days=120))
    user.receive(eml(event("0902T10", uid="later")))
    world.advance(timedelta(days=8))
    agenda = user.computer.state("agenda")
    assert [len(table(agenda)) for table in (threads, items, history)] == [1, 1, 0]
    user.receive(eml(event()))
    assert user.busy() == ["0302T10"]
