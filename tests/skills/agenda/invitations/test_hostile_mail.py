from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invitation_mail import GENUINE, GUEST, ME, ORGANIZER, User, eml, event

from paribus.config.refusal import Refusal
from paribus.daemon.messages.agenda import Undo
from paribus.daemon.messages.grants import AddGrant
from paribus.simulator.world import World

TIMES = ["0302T10", "0309T10", "0303T14", "0101T10"]
LINES = [
    "RRULE:FREQ=WEEKLY;COUNT=3",
    "RRULE:FREQ=MONTHLY",
    "RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30",
    "EXDATE;TZID=Europe/Paris:20270302T100000",
    "RDATE:20270310T090000Z",
    "RECURRENCE-ID;RANGE=THISANDFUTURE:20270309T090000Z",
    "DTSTART;VALUE=DATE:20270305",
    "DTSTART:89991231T230000Z",
    "STATUS:CANCELLED",
    "TRANSP:TRANSPARENT",
]
events = st.builds(
    lambda start, lines, **details: event(start, *lines, **details),
    st.sampled_from([*TIMES, None]),
    st.lists(st.sampled_from(LINES), max_size=2),
    sequence=st.integers(0, 3),
    stamp=st.integers(1, 3),
    at=st.sampled_from([None, None, *TIMES[:2]]),
    hours=st.sampled_from([1, 1, 0, 30]),
)
mails = st.builds(
    lambda some, **details: partial(eml, *some, results=[GENUINE], **details),
    st.lists(events, min_size=1, max_size=2),
    method=st.sampled_from(["REQUEST"] * 5 + ["CANCEL", "REPLY", "COUNTER", "DECLINECOUNTER"]),
    author=st.sampled_from([ORGANIZER] * 4 + [GUEST, ME]),
)
deeds = st.sampled_from(["accept", "skip", "tentative", "decline", "propose", "undo", "wait"])


@settings(max_examples=40)
@given(st.lists(st.tuples(mails, deeds), min_size=2, max_size=6), st.booleans())
def test_no_run_of_mails_and_answers_breaks_a_handler(steps, granted):
    with World(datetime(2027, 3, 1, 8, tzinfo=UTC)) as world:
        user = User(world)
        if granted:
            user.ask(AddGrant(action="accept", whom=ORGANIZER))
        for mail, deed in steps:
            with suppress(Refusal):
                user.receive(mail())
                if deed == "undo":
                    user.ask(Undo())
                elif deed == "wait":
                    world.advance(timedelta(days=2))
                for item in user.inbox()[:1] if deed not in ("undo", "wait") else ():
                    user.answer(
                        deed.replace("skip", "accept"), item.id, skip_clashes=deed == "skip"
                    )
            user.inbox()
            assert user.computer.parked() == []
        assert all(draft["To"] == ORGANIZER for draft in user.drafts())


@pytest.mark.parametrize(
    ("invitation", "cause"),
    [
        (event(hours=50_000_000), "more than 100 days"),
        (event("0302T10", "RRULE:FREQ=HOURLY;COUNT=5000"), "more than 800 dates"),
    ],
)
def test_an_invitation_past_the_limits_is_refused_with_its_cause(user, invitation, cause):
    assert cause in user.receive(eml(invitation))
    assert user.inbox() == []
