"""What real programs write, where a careless reading would leave busy time looking free."""

import pytest
from calendar_texts import NOW, PARIS, busy, calendar, event, index_of, meeting

from paribus.daemon.connectors.calendars import components, reading
from paribus.daemon.connectors.calendars.document import Document
from paribus.daemon.connectors.calendars.model import Unreadable
from paribus.daemon.connectors.calendars.series import read_series

HOUR = "DURATION:PT1H"
FAR = ("2061-07-04", "2061-07-11")


def american_zone(name, winter, summer):
    return (
        f"BEGIN:VTIMEZONE\nTZID:{name}\n"
        f"BEGIN:STANDARD\nDTSTART:16010101T020000\nTZOFFSETFROM:{summer}\nTZOFFSETTO:{winter}\n"
        "RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11\nEND:STANDARD\n"
        f"BEGIN:DAYLIGHT\nDTSTART:16010101T020000\nTZOFFSETFROM:{winter}\nTZOFFSETTO:{summer}\n"
        "RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3\nEND:DAYLIGHT\nEND:VTIMEZONE"
    )


def tuesdays_at_ten(zone, uid="a"):
    parameter = f";TZID={zone}" if zone else ""
    return event(f"DTSTART{parameter}:20270427T100000", HOUR, "RRULE:FREQ=WEEKLY", uid=uid)


def hours(ical):
    """In UTC, in summer; the same in a year that is listed and in one that is not."""
    index = index_of(work=ical)
    near, far = ([span[6:11] for span in busy(index, *window)] for window in ((), FAR))
    assert near == far
    assert read_series(ical, PARIS, [], NOW)[2] == []
    return near


@pytest.mark.parametrize(
    ("zone", "hour"),
    [
        ('"(UTC) Dublin, Edinburgh, Lisbon, London"', "09:00"),
        ("(UTC+09:00) Osaka, Sapporo, Tokyo", "01:00"),
        ('"(UTC-04:00) Atlantic Time (Canada)"', "13:00"),
        ("tzone://Microsoft/Utc", "10:00"),
        ("Pacific Standard Time 1", "17:00"),
        ("Central European Summer Time", "08:00"),
        ("AUS Eastern Standard Time", "00:00"),
        ("GMT", "10:00"),
    ],
)
def test_zone_names_without_a_definition(zone, hour):
    assert hours(calendar(tuesdays_at_ten(zone))) == [hour]


def test_a_file_may_give_an_abbreviation_summer_time():
    assert hours(calendar(american_zone("EST", "-0500", "-0400"), tuesdays_at_ten("EST"))) == [
        "14:00"
    ]


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_joined_calendars_keep_their_own_zones(mark):
    parts = [
        calendar(american_zone("Custom", "-0500", "-0400"), tuesdays_at_ten("Custom", "east")),
        calendar(american_zone("Custom", "-0800", "-0700"), tuesdays_at_ten("Custom", "west")),
        calendar("X-WR-TIMEZONE:Asia/Tokyo", tuesdays_at_ten(None, "there")),
        calendar(tuesdays_at_ten(None, "here")),
    ]
    assert hours(mark + mark.join(parts)) == ["01:00", "08:00", "14:00", "17:00"]


def test_a_joined_calendar_that_defines_no_zone_borrows_the_others():
    zone = calendar(american_zone("Custom", "-0500", "-0400"))
    assert hours(zone + calendar(tuesdays_at_ten("Custom"))) == ["14:00"]


@pytest.mark.parametrize(
    ("start", "rule", "days"),
    [
        ("0301", "MONTHLY;BYDAY=1MO,FR;COUNT=6", "03-01 03-05 03-12 03-19 03-26 04-02"),
        ("0301", "YEARLY;BYDAY=9MO,FR;COUNT=3", "03-01 03-05 03-12"),
        ("0131", "MONTHLY;RSCALE=GREGORIAN;SKIP=BACKWARD", "03-31 04-30"),
        ("0131", "MONTHLY;RSCALE=GREGORIAN;SKIP=OMIT", "03-31"),
    ],
)
def test_rules_that_dateutil_alone_would_cut_short(start, rule, days):
    ical = calendar(event(f"DTSTART:2027{start}T090000Z", HOUR, f"RRULE:FREQ={rule}"))
    assert [span[:5] for span in busy(index_of(work=ical))] == days.split()


def test_a_skip_that_is_not_followed_is_reported():
    ical = calendar(meeting(31, "RRULE:FREQ=MONTHLY;RSCALE=GREGORIAN;SKIP=FORWARD"))
    assert "RRULE" in read_series(ical, PARIS, [], NOW)[2][0].reason


@pytest.mark.parametrize(
    ("events", "last"),
    [
        ([meeting(2, "DTEND:20270302T090000Z")], "03-02 09:00-10:00"),
        (
            [
                meeting(1, "RRULE:FREQ=DAILY;COUNT=2", uid="a"),
                event("RECURRENCE-ID:20270302T090000Z", "DTSTART:20270302T140000Z"),
            ],
            "03-02 14:00-15:00",
        ),
        (
            [event("DTSTART;VALUE=DATE:20270301", "RDATE;VALUE=PERIOD:20270305T120000Z/PT2H")],
            "03-05 12:00-14:00",
        ),
    ],
    ids=["end-at-start-with-duration", "change-without-end", "period-among-whole-days"],
)
def test_lengths_that_are_stated_oddly(events, last):
    assert busy(index_of(work=calendar(*events)))[-1] == last


@pytest.mark.parametrize(("title", "count"), [("Viva", 1), ("Lunch", 2)])
def test_a_later_stamp_replaces_only_what_looks_like_the_same_event(title, count):
    weekly = "RRULE:FREQ=WEEKLY"
    later = meeting(3, f"SUMMARY:{title}", weekly, uid="x").replace("20270101T", "20270102T")
    index = index_of(work=calendar(meeting(2, "SUMMARY:Viva", weekly, uid="x"), later))
    assert len(busy(index, "2027-03-01", "2027-03-08")) == len(busy(index, *FAR)) == count


@pytest.mark.parametrize("answered", ["home", "invitations"])
def test_a_move_without_a_new_sequence_is_not_hidden_by_my_earlier_answer(answered):
    yes = meeting(2, "ATTENDEE;PARTSTAT=ACCEPTED:mailto:me@example.org", uid="x")
    index = index_of(work=calendar(meeting(3, uid="x")), **{answered: calendar(yes)})
    assert busy(index) == ["03-02 09:00-10:00", "03-03 09:00-10:00"]


def test_too_many_repeats_are_refused_before_any_is_listed(tmp_path, monkeypatch):
    monkeypatch.delattr(components.Reader, "read")
    daily = (event("DTSTART:19900101T090000Z", "RRULE:FREQ=DAILY", uid=n) for n in range(70))
    (tmp_path / "a.ics").write_bytes(calendar(*daily))
    comparison = reading.Comparison(tmp_path / "a.ics", reading.Viewpoint("UTC", (), 2027))
    with pytest.raises(Unreadable, match="repeat more than"):
        comparison.read({"": "new"}, {})


@pytest.mark.parametrize(
    "rule",
    ["DAILY;INTERVAL=3", "DAILY;BYMONTH=1", "WEEKLY;BYDAY=MO,TU,MO;INTERVAL=2", "HOURLY;COUNT=99"],
)
def test_repeats_are_never_overestimated(rule):
    document = Document(calendar(meeting(1, f"RRULE:FREQ={rule}", uid="a")))
    reader, group = components.Reader(document, PARIS, [], 2027), document.groups["a"]
    assert reader.least_repeats(group) <= len(reader.read("a", group).series.times)
