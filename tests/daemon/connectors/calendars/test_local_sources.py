import os
import re
from datetime import timedelta

import pytest
from calendar_texts import NOW, busy, busy_days, calendar, event, meeting, settings_with
from hypothesis import given, settings
from hypothesis import strategies as st
from icalendar import Calendar

from paribus.config.refusal import Refusal
from paribus.daemon.connectors.calendars import components, reading
from paribus.daemon.connectors.calendars.service import SERVICE as CONNECTOR
from paribus.daemon.messages.calendars import (
    CalendarChanged,
    EraseEvent,
    ListCalendars,
    StageRead,
    Sync,
    TodosChanged,
    WriteEvent,
)
from paribus.daemon.messages.notices import Noticed
from paribus.daemon.service import Service, handles
from paribus.simulator.world import World
from paribus.skills.agenda.service import SERVICE as AGENDA

SERVICES = [AGENDA, CONNECTOR]


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "work.ics"
    path.write_bytes(calendar(meeting(2), meeting(3)))
    return path


@pytest.fixture
def computer(world, file):
    return world.add(settings_with(work=file), SERVICES)


@pytest.fixture
def parsed(monkeypatch):
    """The UIDs that are parsed from now on."""
    uids, read = [], components.Reader.read
    monkeypatch.setattr(components.Reader, "read", lambda *a: uids.append(a[1]) or read(*a))
    return uids


def index(computer):
    return computer.state("agenda").calendar


def after_saving(computer, file, content, **options):
    file.write_bytes(content)
    report = computer.ask(Sync(**options))
    return busy_days(index(computer)), report.doubts


def test_only_what_changed_is_parsed_even_if_all_is_restamped(computer, file, parsed):
    changed = calendar(meeting(2), meeting(4, uid="day-3")).replace(b"P:202701", b"P:202702")
    assert after_saving(computer, file, changed) == ([2, 4], [])
    assert parsed == ["day-3"]


def test_a_change_is_found_by_polling_and_announced_once(world, computer, file):
    changes = computer.follow(CalendarChanged)
    status = file.stat()
    file.write_bytes(calendar(meeting(2), meeting(5)))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    world.advance(timedelta(hours=3))
    assert busy_days(index(computer)) == [2, 5]
    assert changes == [CalendarChanged(calendar="work")]
    assert index(computer).doubts(world.now) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"<html>", "web page"),
        (calendar(), "suddenly empty"),
        (calendar(meeting(2), meeting(3))[:150], "partly unreadable"),
        (calendar(meeting(2), event("DTSTART:soon", uid="day-3")), "partly unreadable"),
    ],
)
def test_the_last_good_copy_stays_until_it_is_mended(world, computer, file, content, cause):
    notices = computer.follow(Noticed)
    file.write_bytes(content)
    world.advance(timedelta(minutes=5))
    assert busy_days(index(computer)) == [2, 3]
    [doubt], [notice] = index(computer).doubts(world.now), notices
    assert cause in doubt and cause in notice.text
    assert after_saving(computer, file, calendar(meeting(2))) == ([2], [])


def test_a_series_whose_rule_breaks_keeps_its_dates(computer, file):
    after_saving(computer, file, calendar(meeting(2, "RRULE:FREQ=WEEKLY;COUNT=2")))
    assert after_saving(computer, file, calendar(meeting(2, "RRULE:FREQ=")))[0] == [2, 9]


def test_too_many_repeats_are_refused_once(world, computer, file, parsed, monkeypatch):
    monkeypatch.setattr(reading, "MAX_TIMES", 500)
    days, [doubt] = after_saving(computer, file, calendar(meeting(4, "RRULE:FREQ=DAILY")))
    assert (days, "more than 500 times" in doubt) == ([2, 3], True)
    parsed.clear()
    world.advance(timedelta(minutes=10))
    assert parsed == []


def test_a_missing_file_is_not_free_time(computer, file):
    file.unlink()
    assert "No such file" in computer.ask(Sync()).doubts[0]
    assert busy_days(index(computer)) == [2, 3]


def test_an_empty_calendar_is_believed_when_the_user_says_so(computer, file):
    assert after_saving(computer, file, calendar(), accept_empty=True) == ([], [])


def test_a_broken_event_of_a_past_year_is_reported_but_casts_no_doubt(computer, file):
    assert after_saving(computer, file, calendar(meeting(2), event("DTSTART:2019")))[1] == []
    assert "line 10" in computer.ask(ListCalendars()).text


def test_a_calendar_that_nobody_reads_goes_stale(world, computer):
    computer.restart(only=["agenda"])
    world.advance(timedelta(hours=5))
    assert "last read 5 hours ago" in computer.ask(ListCalendars()).doubts[0]


def test_new_settings_change_how_the_same_file_reads(computer, file):
    floating = event("DTSTART:20270302T100000", "DURATION:PT1H")
    declined = meeting(3, "ATTENDEE;PARTSTAT=DECLINED:mailto:alias@example.org")
    after_saving(computer, file, calendar(floating, declined))
    fields = {"timezone": "Asia/Tokyo", "aliases": ["alias@example.org"]}
    computer.settings = type(computer.settings)(
        me="me@example.org", calendars=computer.settings.calendars, **fields
    )
    computer.ask(Sync())
    assert busy(index(computer)) == ["03-02 01:00-02:00"]


def test_a_removed_calendar_is_forgotten(computer):
    computer.settings = settings_with()
    assert computer.ask(Sync()).calendars == []
    assert busy_days(index(computer)) == []


def test_a_large_read_goes_in_pieces_and_shows_only_when_whole(computer, file, monkeypatch):
    monkeypatch.setattr(reading, "PIECE_BYTES", 2000)
    seen = []
    computer.bus.publish = lambda packet, publish=computer.bus.publish: (
        packet.topic == StageRead.topic and seen.append(busy_days(index(computer))),
        publish(packet),
    )
    computer.restart()
    many = calendar(*(meeting(10 + n % 2, f"SUMMARY:é{n}", uid=f"n{n}") for n in range(320)))
    assert after_saving(computer, file, many) == ([10, 11], [])
    assert len(seen) > 10
    assert all(days == [2, 3] for days in seen)


def test_an_agenda_that_missed_a_read_asks_for_all_of_it(computer, file):
    index(computer).clear("work")
    index(computer).health.forget("work")
    after_saving(computer, file, calendar(meeting(2), meeting(3), meeting(4)))
    assert busy_days(index(computer)) == [2, 3, 4]
    assert index(computer).doubts(NOW) == []


def test_to_dos_are_announced_as_they_come_and_go(world, file):
    heard = []

    @handles
    def hear(state, todos: TodosChanged, now):
        heard.append(([todo.title for todo in todos.changed], todos.removed))

    listener = Service("listener", lambda context: object(), [hear])
    computer = world.add(settings_with(work=file), [*SERVICES, listener])
    after_saving(
        computer, file, calendar(meeting(2), "BEGIN:VTODO\nUID:t\nSUMMARY:Mark\nEND:VTODO")
    )
    after_saving(computer, file, calendar(meeting(2)))
    assert heard == [(["Mark"], ()), ([], ("t",))]


def test_one_bad_file_in_a_folder_is_named_and_loses_no_other(world, tmp_path):
    (tmp_path / "vdir/inner").mkdir(parents=True)
    (tmp_path / "vdir/inner/A.ICS").write_bytes(calendar(meeting(2)))
    (tmp_path / "vdir/.draft.ics").write_bytes(calendar(meeting(3)))
    (tmp_path / "vdir/b.ics").write_bytes(b"oops")
    computer = world.add(settings_with(work=tmp_path / "vdir"), SERVICES)
    assert "b.ics: it is not iCalendar" in computer.ask(Sync()).doubts[0]
    assert busy_days(index(computer)) == [2]


FILES = st.dictionaries(
    st.sampled_from("abc"), st.dictionaries(st.sampled_from("xyz"), st.integers(2, 9)), max_size=3
)


@given(st.lists(FILES, min_size=1, max_size=4))
@settings(max_examples=15)
def test_after_any_edits_a_folder_reads_as_it_would_afresh(tmp_path_factory, states):
    folder = tmp_path_factory.mktemp("vdir")
    with World(NOW) as world:
        computer = world.add(settings_with(work=folder), SERVICES)
        for files in states:
            for path in folder.iterdir():
                path.unlink()
            for name, days in files.items():
                events = (meeting(day, uid=uid) for uid, day in days.items())
                (folder / f"{name}.ics").write_bytes(calendar(*events))
            computer.ask(Sync(accept_empty=True))
            expected = sorted({day for days in files.values() for day in days.values()})
            assert busy_days(index(computer)) == expected


def test_own_events_are_valid_and_their_text_stays_text(computer):
    title, end = "Viva; é, " * 20 + "\r\nATTENDEE:mailto:x@example.org", NOW + timedelta(hours=1)
    fields = {"uid": "../../x\nSTATUS:CANCELLED", "start": NOW, "end": end, "title": title}
    computer.ask(WriteEvent(**fields, origin="booking", attendees=["colleague@example.org"]))
    [path] = (computer.home.path / "calendar").iterdir()
    [written] = Calendar.from_ical(path.read_bytes()).events
    assert (written.start, written.end, written.summary) == (NOW, end, " ".join(title.split()))
    assert not {"ATTENDEE", "ORGANIZER", "STATUS"} & set(written)
    assert max(map(len, re.split(b"\r\n", path.read_bytes()))) <= 75
    computer.ask(EraseEvent(uid=fields["uid"]))
    assert not path.exists()


def test_an_invitation_is_copied_with_its_rule_and_without_its_people(computer):
    ical = calendar(meeting(2, "RRULE:FREQ=WEEKLY", "ORGANIZER:mailto:x@example.org")).decode()
    computer.ask(WriteEvent(uid="i", start=NOW, end=NOW, title="T", origin="invitation", ical=ical))
    [path] = (computer.home.path / "calendar").iterdir()
    assert b"RRULE:FREQ=WEEKLY" in path.read_bytes()
    assert b"x@example.org" not in path.read_bytes()


def test_an_unknown_name_lists_the_known_ones(computer):
    with pytest.raises(Refusal, match="You have: work"):
        computer.ask(Sync(name="wrok"))
