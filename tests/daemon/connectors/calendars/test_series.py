import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from calendar_texts import NOW, PARIS, busy, busy_spans, calendar, event, index_of, meeting
from dateutil.rrule import rrulestr
from hypothesis import given, settings
from hypothesis import strategies as st

from paribus.daemon.connectors.calendars import document
from paribus.daemon.connectors.calendars.model import Unreadable
from paribus.daemon.connectors.calendars.series import occurrences, read_series

CASES = Path(__file__).parent / "cases"
AT_TEN = ("DTSTART;TZID=Europe/Paris:20270301T100000", "DURATION:PT1H")


def read(ical):
    return read_series(ical, PARIS, ["me@example.org"], NOW)


def mismatches(folder, change=lambda text: text, now=NOW):
    wrong = []
    for name, case in json.loads((folder / "expected.json").read_text()).items():
        index = index_of(now, work=change((folder / name).read_bytes()))
        spans = busy_spans(index, case["from"], case["to"])
        if [[f"{at:%Y-%m-%dT%H:%M:%SZ}" for at in span] for span in spans] != case["busy"]:
            wrong.append(name)
    return wrong


def custom_zone(name, winter, summer):
    return (
        f"BEGIN:VTIMEZONE\nTZID:{name}\n"
        f"BEGIN:STANDARD\nDTSTART:16010101T030000\nTZOFFSETFROM:{summer}\nTZOFFSETTO:{winter}\n"
        "RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10\nEND:STANDARD\n"
        f"BEGIN:DAYLIGHT\nDTSTART:16010101T020000\nTZOFFSETFROM:{winter}\nTZOFFSETTO:{summer}\n"
        "RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3\nEND:DAYLIGHT\nEND:VTIMEZONE"
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: text.replace(b"\r\n", b"\n"),
        lambda text: text.replace(b"\r\n", b"\r"),
        lambda text: text.replace(b"\r\n", b"  \r\n\r\n"),
        lambda text: text.lower(),
        lambda text: text.rstrip(),
    ],
    ids=["as-written", "lf", "cr", "blanks", "lower-case", "no-last-line-break"],
)
def test_reported_faults_give_the_right_busy_time(change):
    assert mismatches(CASES, change) == []


@pytest.mark.parametrize("year", [2027, 1980, 2090])
def test_public_exports_match_whether_or_not_their_years_are_listed(data, year):
    assert mismatches(data / "ics", now=NOW.replace(year=year)) == []


def test_every_public_export_is_read_whole(data):
    for path in (data / "ics").glob("*/*.ics"):
        series, _, problems = read(path.read_bytes())
        assert series and not problems, path.name


def test_a_fold_may_fall_inside_a_character():
    [series], _, _ = read((CASES / "fold-inside-utf8.ics").read_bytes())
    assert series.versions[0].title == "Comité de thèse"


@pytest.mark.parametrize(
    ("zone", "hour"),
    [
        ('"(UTC+01:00) Amsterdam, Berlin, Bern, Rome"', "08:00"),
        ('"(UTC-05:00) Eastern Time (US & Canada)"', "14:00"),
        ("/mozilla.org/20050126_1/America/New_York", "14:00"),
        ("america/new_york", "14:00"),
        ("Pacific Daylight Time", "17:00"),
        ('"UTC+05:30"', "04:30"),
        ("GMT+3", "07:00"),
    ],
)
def test_undefined_zone_names_are_understood(zone, hour):
    ical = calendar(event(f"DTSTART;TZID={zone}:20270406T100000", "DURATION:PT1H"))
    assert busy(index_of(work=ical))[0].startswith(f"04-06 {hour}")
    assert read(ical)[2] == []


def test_an_unknown_zone_is_taken_as_mine_and_reported():
    ical = calendar(event("DTSTART;TZID=Nowhere:20270302T100000", "DURATION:PT1H"))
    assert busy(index_of(work=ical)) == ["03-02 09:00-10:00"]
    assert '"Nowhere" is unknown' in str(read(ical)[2][0])


def test_two_calendars_may_define_one_made_up_zone_differently():
    weekly = ("DTSTART;TZID=Custom:20270322T100000", "DURATION:PT1H", "RRULE:FREQ=WEEKLY")
    index = index_of(
        east=calendar(custom_zone("Custom", "+0300", "+0400"), event(*weekly, uid="east")),
        west=calendar(event(*weekly, uid="west"), custom_zone("Custom", "-0300", "-0200")),
    )
    assert busy(index, "2027-03-22", "2027-03-30") == [
        *("03-22 07:00-08:00", "03-22 13:00-14:00", "03-29 06:00-07:00", "03-29 12:00-13:00")
    ]
    assert busy(index, "2100-07-05", "2100-07-06") == ["07-05 06:00-07:00", "07-05 12:00-13:00"]


@pytest.mark.parametrize(
    ("lines", "is_busy"),
    [
        (["ATTENDEE;partstat=declined:MAILTO:ALIAS@Example.org"], False),
        (['ATTENDEE;CN="Doe: me";PARTSTAT="DECLINED":mailto:me@example.org'], False),
        (["ATTENDEE;EMAIL=me@example.org;PARTSTAT=DECLINED:/123/principal/"], False),
        (["ATTENDEE;PARTSTAT=DECLINED:mailto:not-me@example.org"], True),
        (
            [
                "ATTENDEE;PARTSTAT=DECLINED:mailto:me@example.org",
                "ATTENDEE;PARTSTAT=ACCEPTED:mailto:alias@example.org",
            ],
            True,
        ),
        (["BEGIN:VALARM", "ATTENDEE;PARTSTAT=DECLINED:mailto:me@example.org", "END:VALARM"], True),
        (["TRANSP:TRANSPARENT"], False),
        (["STATUS:CANCELLED"], False),
        (["STATUS:TENTATIVE"], True),
        (["DESCRIPTION:x\n STATUS:CANCELLED"], True),
        (["X-PARIBUS-ORIGIN;X-OWNER=me@example.org:task"], False),
        (["X-PARIBUS-ORIGIN;X-OWNER=colleague@example.org:task"], True),
    ],
)
def test_what_blocks_time(lines, is_busy):
    assert bool(busy(index_of(work=calendar(meeting(2, *lines))))) == is_busy


def test_an_alarm_lends_the_event_neither_its_uid_nor_its_duration():
    alarm = "BEGIN:VALARM\nUID:alarm\nDURATION:PT5M\nEND:VALARM"
    ical = calendar(f"BEGIN:VEVENT\n{alarm}\nUID:real\n{AT_TEN[0]}\n{AT_TEN[1]}\nEND:VEVENT")
    assert read(ical)[0][0].uid == "real"
    assert busy(index_of(work=ical)) == ["03-01 09:00-10:00"]


@pytest.mark.parametrize(
    ("lines", "changes", "expected"),
    [
        (["EXDATE;VALUE=DATE:20270302"], [], ["01 09:00-10:00", "03 09:00-10:00"]),
        (["EXDATE:20270302T100000,20270303T090000Z"], [], ["01 09:00-10:00"]),
        # Ten o'clock in UTC is not ten o'clock in Paris.
        (["EXDATE:20270302T090000Z,20270303T100000Z"], [], ["01 09:00-10:00", "03 09:00-10:00"]),
        (
            [
                "EXDATE:20270302T090000Z,20270303T090000Z",
                "RDATE;VALUE=PERIOD:20270309T120000Z/PT2H",
            ],
            [],
            ["01 09:00-10:00", "09 12:00-14:00"],
        ),
        (
            [],
            ["RECURRENCE-ID;TZID=America/New_York:20270302T040000", "STATUS:CANCELLED"],
            ["01 09:00-10:00", "03 09:00-10:00"],
        ),
        (
            [],
            [
                "RECURRENCE-ID;RANGE=THISANDFUTURE:20270302T090000Z",
                "DTSTART:20270302T140000Z\nDURATION:PT30M",
            ],
            ["01 09:00-10:00", "02 14:00-14:30", "03 14:00-14:30"],
        ),
        (["STATUS:CANCELLED"], ["RECURRENCE-ID:20270302T090000Z", "DURATION:PT2H"], []),
    ],
)
def test_exclusions_additions_and_changes(lines, changes, expected):
    events = [event(*AT_TEN, "RRULE:FREQ=DAILY;COUNT=3", *lines)]
    events += [event(*changes)] if changes else []
    assert busy(index_of(work=calendar(*events))) == [f"03-{span}" for span in expected]


def test_events_that_share_a_uid_by_mistake_or_have_none_all_block_time():
    nameless = meeting(4).replace("UID:day-4\n", "")
    assert (
        len(busy(index_of(work=calendar(meeting(2, uid="x"), meeting(3, uid="x"), nameless)))) == 3
    )


def test_published_free_busy_time_is_read():
    periods = "FREEBUSY:20270302T090000Z/PT1H,20270303T090000Z/20270303T110000Z"
    free = "FREEBUSY;FBTYPE=FREE:20270304T090000Z/PT1H"
    ical = calendar(f"BEGIN:VFREEBUSY\nDTSTART:20270101T000000Z\n{periods}\n{free}\nEND:VFREEBUSY")
    assert busy(index_of(work=ical)) == ["03-02 09:00-10:00", "03-03 09:00-11:00"]


@given(
    rule=st.sampled_from(
        [
            "DAILY;BYDAY=MO,TH",
            "WEEKLY;BYDAY=SU,MO;WKST=SU",
            "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1",
            "MONTHLY;BYMONTHDAY=1,31",
            "YEARLY;BYMONTH=3;BYDAY=1MO",
        ]
    ),
    interval=st.integers(1, 5),
    ending=st.sampled_from(["", ";COUNT=40", ";UNTIL=20330101T000000Z"]),
    days=st.integers(-50, 4000),
)
@settings(max_examples=40)
def test_any_window_agrees_with_walking_the_rule_from_its_start(rule, interval, ending, days):
    text = f"FREQ={rule};INTERVAL={interval}{ending}"
    [series], _, _ = read(calendar(event(*AT_TEN, f"RRULE:{text}")))
    start = datetime(2027, 3, 1, tzinfo=UTC) + timedelta(days)
    end = start + timedelta(400)
    walked = rrulestr(text, dtstart=datetime(2027, 3, 1, 10, tzinfo=PARIS)).between(start, end)
    assert [o.start for o in occurrences(series, start, end)] == walked


def test_endless_series_reach_far_into_the_past_and_the_future():
    index = index_of(
        work=calendar(event("DTSTART:16040301T090000Z\nDURATION:PT1H\nRRULE:FREQ=DAILY"))
    )
    for year in (1700, 2006, 2007, 2029, 2030, 8999):
        assert len(busy(index, f"{year}-12-30", f"{year + 1}-01-03")) == 4


@pytest.mark.parametrize(
    ("bad", "reason", "blocks"),
    [
        (["DTSTART:soon"], 'DTSTART "soon" is not a date', 0),
        (["DTEND:20270305T100000Z"], "no DTSTART", 0),
        ([*AT_TEN, "EXDATE:never"], 'EXDATE "never"', 1),
        ([*AT_TEN, "RRULE:FREQ=SOMETIMES"], "not a valid rule", 1),
        ([*AT_TEN, "RRULE:FREQ=DAILY;INTERVAL=0"], "not a valid rule", 1),
        ([*AT_TEN, "RRULE:FREQ=HOURLY;BYSETPOS=2"], "not a valid rule", 1),
        ([*AT_TEN, "RRULE:FREQ=SECONDLY"], "repeats too often", 1),
        ([*AT_TEN, "RRULE:FREQ=MINUTELY;COUNT=999999999"], "repeats too often", 1),
    ],
)
def test_a_bad_event_is_reported_with_its_place_and_loses_no_other(bad, reason, blocks):
    ical = calendar(meeting(2, "DESCRIPTION:a\n b"), event("SUMMARY:Odd", *bad), meeting(3))
    [problem] = read(ical)[2]
    assert problem.place == 'line 12, "Odd"'
    assert reason in problem.reason
    assert len(busy(index_of(work=ical))) == 2 + blocks


@pytest.mark.parametrize("lost", ["END:VEVENT", "BEGIN:VEVENT"])
def test_a_missing_delimiter_is_reported(lost):
    series, _, problems = read(calendar(meeting(2), meeting(3).replace(lost, ""), meeting(4)))
    assert {"day-2", "day-4"} <= {one.uid for one in series}
    assert lost in problems[0].reason


def test_a_rule_that_names_no_date_ends_at_once():
    ical = calendar(event(*AT_TEN, "RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"))
    assert busy(index_of(work=ical)) == ["03-01 09:00-10:00"]


def test_titles_cannot_steer_a_terminal():
    [series], _, _ = read(calendar(meeting(2, "SUMMARY:a\x1b[2Jb\\nc\u202ed")))
    assert series.versions[0].title == "a [2Jb c d"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "empty"),
        (b"<!DOCTYPE html><title>Sign in</title>", "web page"),
        (b"PK\x03\x04", "zip"),
        (calendar(meeting(2)).decode().encode("utf-16"), "UTF-8"),
    ],
)
def test_what_is_not_a_calendar_is_named(text, cause):
    with pytest.raises(Unreadable, match=cause):
        read(text)


def test_too_many_events_are_refused_before_any_is_parsed(monkeypatch):
    monkeypatch.setattr(document, "MAX_EVENTS", 3)
    with pytest.raises(Unreadable, match="more than"):
        read(calendar(*(meeting(day) for day in range(1, 9))))


def test_to_dos_are_read():
    lines = "UID:t\nSUMMARY:Report\nDUE;VALUE=DATE:20270305\nESTIMATED-DURATION:PT90M\nPRIORITY:1"
    series, [todo], _ = read(calendar(f"BEGIN:VTODO\n{lines}\nEND:VTODO"))
    assert (series, todo.due, todo.hours) == ([], datetime(2027, 3, 5, 23, tzinfo=UTC), 1.5)


SAMPLES = [path.read_bytes() for path in sorted(CASES.glob("*.ics"))]
SAMPLES.append(
    calendar(custom_zone("Z", "+0100", "+0200"), event("DTSTART;TZID=Z:20270301T100000"))
)
SCRAPS = [
    *(b"", b"\n", b";", b":", b'"', b"\xff", b"-", b"9999", b"0001", b"T", b"Z", b"99999999999"),
    *(b"\nRRULE:FREQ=YEARLY\n", b"\nRECURRENCE-ID;RANGE=THISANDFUTURE:00010101\n"),
    *(b"\nDTSTART:99991231T235959\n", b"\nDURATION:P999999W\n", b"\nRDATE:00010101T000000Z\n"),
]


@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8), st.sampled_from(SCRAPS)), max_size=6),
)
@settings(max_examples=300)
def test_no_damage_gives_a_traceback(ical, edits):
    for place, length, scrap in edits:
        at = int(place * len(ical))
        ical = ical[:at] + scrap + ical[at + length :]
    try:
        index = index_of(work=ical)
    except Unreadable:
        return
    for window in (("2027-01-01", "2028-01-01"), ("2040-01-01", "2040-02-01")):
        assert all(span.start < span.end for span in busy_spans(index, *window))
