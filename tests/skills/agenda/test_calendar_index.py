from datetime import timedelta

import pytest
from calendar_texts import NOW, busy, busy_days, calendar, event, index_of, meeting
from hypothesis import given
from hypothesis import strategies as st

from paribus.daemon.connectors.calendars.series import single_event
from paribus.learners.scheduling.intervals import Interval

MONTH = Interval(NOW, NOW + timedelta(30))
WEEKLY = meeting(2, "RRULE:FREQ=WEEKLY;COUNT=3", uid="x")
MY_ANSWER = "ATTENDEE;PARTSTAT={}:mailto:me@example.org".format


def test_an_event_in_two_calendars_appears_once():
    assert len(index_of(a=calendar(WEEKLY), b=calendar(WEEKLY)).between(MONTH)) == 3


@pytest.mark.parametrize(
    ("other", "days"),
    [
        (meeting(20, "SEQUENCE:1", uid="x"), [20]),
        (meeting(2, "SEQUENCE:1", "STATUS:CANCELLED", uid="x"), []),
        (event("DTSTART:20290101T090000Z", "SEQUENCE:1", uid="x"), []),
        (meeting(10, "RECURRENCE-ID:20270309T090000Z", uid="x"), [2, 10, 16]),
        (meeting(20, uid="x"), [2, 9, 16, 20]),
        (meeting(20, "SEQUENCE:1", "EXDATE:unreadable", uid="x"), [2, 9, 16, 20]),
    ],
    ids=["moved", "cancelled", "moved-far", "one-date", "neither-newer", "damaged"],
)
def test_the_newer_copy_wins_and_a_doubt_blocks_both(other, days):
    index = index_of(a=calendar(WEEKLY), b=calendar(other))
    assert busy_days(index) == days
    index.remove("b", "x")
    assert busy_days(index) == [2, 9, 16]


@pytest.mark.parametrize(("in_calendar", "days"), [("NEEDS-ACTION", []), ("ACCEPTED", [2])])
def test_declining_frees_the_time_unless_the_calendar_holds_my_yes(in_calendar, days):
    index = index_of(
        work=calendar(meeting(2, MY_ANSWER(in_calendar))),
        invitations=calendar(meeting(2, MY_ANSWER("DECLINED"))),
    )
    assert busy_days(index) == days


def test_a_booking_moved_on_the_phone_keeps_its_title():
    mark = "X-PARIBUS-ORIGIN;X-OWNER=me@example.org:booking"
    index = index_of(dav=calendar(meeting(5, "SUMMARY:Busy", "SEQUENCE:1", mark, uid="b")))
    index.put("paribus", single_event("b", NOW, NOW + timedelta(hours=1), "Viva", origin="booking"))
    assert [(o.title, o.start.day) for o in index.find("b")] == [("Viva", 5)]


def test_history_is_the_latest_past_oldest_first():
    index = index_of(work=calendar(*(meeting(day) for day in (9, 2, 5, 3))))
    assert [o.start.day for o in index.history(NOW + timedelta(6), 2)] == [3, 5]


def test_a_long_event_of_an_unlisted_year_reaches_into_the_next():
    yearly = event("DTSTART;VALUE=DATE:19901220", "DURATION:P20D", "RRULE:FREQ=YEARLY")
    index = index_of(work=calendar(yearly))
    for year in (2007, 2030, 2031):
        assert busy(index, f"{year}-01-05", f"{year}-01-06") == ["01-04 23:00-23:00"]


HOURS = st.tuples(st.integers(0, 300), st.integers(1, 120))


@given(st.lists(HOURS, max_size=12), HOURS)
def test_between_agrees_with_trying_every_event(events, asked):
    def span(start, length):
        return Interval(NOW + timedelta(hours=start), NOW + timedelta(hours=start + length))

    index, spans = index_of(), [span(*one) for one in events]
    for number, one in enumerate(spans):
        index.put("work", single_event(str(number), *one, ""))
    found = [(o.start, o.end) for o in index.between(span(*asked))]
    assert found == sorted(one for one in spans if one.overlaps(span(*asked)))
