"""One event, known both from mail and from a calendar."""

from datetime import timedelta

import pytest
from invitation_mail import GENUINE, ME, ORGANIZER, calendar, eml, event
from mail_servers import Credentials, SmtpServer

from paribus.config.refusal import Refusal
from paribus.daemon.messages.agenda import Undo
from paribus.daemon.messages.calendars import Sync
from paribus.daemon.messages.grants import AddGrant

WEEKLY = "RRULE:FREQ=WEEKLY;COUNT=3"
STRANGER = "stranger@example.net"
OTHER = event("0430T16", uid="other", title="Other")


@pytest.fixture
def user(user_with, tmp_path):
    """`user.sync(*events)` makes her calendar hold these, and one more that `busy` leaves out."""
    user = user_with(OTHER)

    def sync(*events):
        (tmp_path / "work.ics").write_text(calendar(OTHER, *events))
        user.ask(Sync())

    busy = user.busy
    user.sync, user.busy = sync, lambda: busy()[:-1]
    return user


@pytest.mark.parametrize("calendar_first", [True, False])
@pytest.mark.parametrize("accepted", [True, False])
@pytest.mark.parametrize(
    ("later", "busy"),
    [
        ([event("0303T14", sequence=1)], ["0303T14"]),
        ([event("0303T14")], ["0303T14"]),
        ([event("0302T10", "STATUS:CANCELLED", sequence=1)], []),
        ([event("0302T10", "STATUS:CANCELLED")], []),
        ([event(guests=[f"ATTENDEE;PARTSTAT=DECLINED:mailto:{ME}"])], []),
        ([], []),
    ],
)
def test_a_later_change_in_the_calendar_wins(user, calendar_first, accepted, later, busy):
    user.sync(*[event()] * calendar_first)
    (user.join(event()) if accepted else user.receive(eml(event())))
    user.sync(event())
    assert user.busy() == ["0302T10"]
    assert not any("UID:review" in f.read_text() for f in user.computer.home.path.rglob("*.ics"))
    user.sync(*later)
    user.receive(eml(event()))
    assert (user.busy(), user.inbox()) == (busy, [])
    with pytest.raises(Refusal, match="cancelled, moved"):
        user.answer("accept", "1")


def test_an_event_that_leaves_the_calendar_is_announced_and_can_be_kept(user):
    user.sync(event())
    user.join(event())
    user.sync()
    assert "has left your calendar" in user.notices[-1]
    user.ask(Undo())
    user.sync(event("0305T10", uid="third"))
    assert user.busy() == ["0302T10", "0305T10"]


def test_a_calendar_in_doubt_frees_nothing_and_shows_in_the_advice(user, tmp_path):
    user.sync(event())
    user.join(event())
    (tmp_path / "work.ics").write_text(calendar())
    user.ask(Sync())
    assert user.busy() == ["0302T10"]
    assert 'Calendar "work"' in user.receive(eml(event("0303T14", uid="new")))
    assert "in doubt" in user.inbox()[0].why


def test_a_calendar_that_lags_does_not_undo_a_mail(user):
    user.sync(event("0304T10", WEEKLY))
    user.join(event("0304T14", WEEKLY, sequence=1))
    user.sync(event("0304T10", "RRULE:FREQ=WEEKLY;COUNT=2"))
    assert user.busy() == ["0304T14", "0311T14", "0318T14"]


@pytest.mark.parametrize(("sequence", "start", "sent"), [(0, "0302T10", 1), (1, "0303T14", 0)])
def test_no_reply_goes_for_a_time_that_the_calendar_has_overtaken(
    user_with, world, tmp_path, sequence, start, sent
):
    credentials = Credentials(tmp_path)
    with SmtpServer(credentials) as smtp:
        user = user_with(event(), mail={"smtp": credentials.account(smtp.port)})
        user.join(event())
        (tmp_path / "work.ics").write_text(calendar(event(start, sequence=sequence)))
        user.ask(Sync())
        world.advance(timedelta(minutes=2))
        assert len(smtp.received) == sent


@pytest.mark.parametrize("by_mail", [True, False])
def test_this_and_future_moves_every_later_date_across_a_change_of_clocks(user, by_mail):
    series = event("0318T10", WEEKLY)
    (user.join if by_mail else user.sync)(series)
    onward = "RECURRENCE-ID;RANGE=THISANDFUTURE:20270325T090000Z"
    user.receive(eml(event("0326T14", onward, sequence=1, stamp=2)))
    assert user.busy() == ["0318T10", "0326T14", "0402T14"]
    user.answer("decline")
    assert user.busy() == ["0318T10"]


@pytest.mark.parametrize(
    "forged",
    [
        event("0311T10", "STATUS:CANCELLED", at="0311T10"),
        event("0318T10", at="0311T10"),
        event("0304T10", "RRULE:FREQ=DAILY;COUNT=2"),
        event("0304T10", "RRULE:FREQ=DAILY;COUNT=2", sequence=9),
    ],
)
def test_a_stranger_changes_nothing_by_quoting_a_true_time(user, forged):
    user.sync(event("0304T10", WEEKLY))
    user.receive(eml(forged, author=STRANGER))
    assert user.busy() == ["0304T10", "0311T10", "0318T10"]


@pytest.mark.parametrize("by_mail", [True, False])
@pytest.mark.parametrize(
    ("author", "organizer"),
    [
        (STRANGER, f"ORGANIZER:mailto:{STRANGER}"),
        (STRANGER, f'ORGANIZER;SENT-BY="mailto:{STRANGER}":mailto:{ORGANIZER}'),
        ("noreply@example.net", f"ORGANIZER:mailto:{ORGANIZER}"),
    ],
)
def test_a_stranger_cannot_cancel_an_event_before_it_is_known(user, by_mail, author, organizer):
    forged = event("0302T10", organizer, organizer=None, sequence=9)
    user.receive(eml(forged, method="CANCEL", author=author))
    (user.join if by_mail else user.sync)(event())
    assert user.busy() == ["0302T10"]


def test_the_organisers_cancellation_holds_when_the_calendar_learns_of_the_event_late(user):
    user.receive(eml(event(sequence=1), method="CANCEL"))
    user.sync(event())
    assert user.busy() == []


def test_an_invitation_that_a_feed_shows_without_its_organiser_can_only_be_answered(user):
    user.ask(AddGrant(action="accept", whom=ORGANIZER))
    user.sync(event(organizer=None, guests=()))
    user.receive(eml(event(), results=[GENUINE]))
    assert user.drafts() == []
    user.answer("accept")
    assert [draft["To"] for draft in user.drafts()] == [ORGANIZER]
    assert "names no organiser" in user.receive(eml(event(sequence=1), method="CANCEL"))
    assert user.busy() == ["0302T10"]


def test_a_longer_series_keeps_its_accepted_dates_and_blocks_no_clash(user):
    user.sync(event("0325T11", uid="seminar"))
    user.join(event("0304T10", WEEKLY, hours=2))
    user.receive(eml(event("0304T10", "RRULE:FREQ=WEEKLY;COUNT=5", hours=2, sequence=1)))
    expected = ["0304T10", "0311T10", "0318T10", "0325T11", "0401T10"]
    assert user.busy() == expected
    user.answer("accept", skip_clashes=True)
    assert (user.busy(), user.inbox()) == (expected, [])


@pytest.mark.parametrize(
    "update",
    [
        event("0304T10", WEEKLY, "LOCATION:Room 4", hours=2, sequence=1, stamp=2),
        event("0304T10", WEEKLY, "LOCATION:Room 4", hours=2, stamp=2),
        event("0311T10", "LOCATION:Room 4", at="0311T10", hours=2, sequence=1, stamp=2),
    ],
)
def test_a_skipped_date_stays_skipped_when_the_room_changes(user, update):
    user.sync(event("0311T11", uid="seminar"))
    user.receive(eml(event("0304T10", WEEKLY, hours=2)))
    user.answer("accept", skip_clashes=True)
    user.receive(eml(update))
    assert (user.busy(), user.inbox()) == (["0304T10", "0311T11", "0318T10"], [])
