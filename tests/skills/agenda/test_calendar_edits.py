"""Another program edits Paribus's own vdir."""

import shutil

import pytest
from calendar_texts import calendar, meeting

from paribus.cli.client import ask


@pytest.fixture
def file(paribus):
    paribus("book", "tuesday 10-11am")
    [path] = (paribus.home.path / "calendar").iterdir()
    return path


def days(paribus):
    spans = paribus.json("busy", "--from", "2027-03-01", "--to", "2027-04-01")
    return [int(span["start"][8:10]) for span in spans]


def replace(file, old, new):
    file.write_bytes(file.read_bytes().replace(old, new))


def test_a_moved_booking_follows_its_file_which_stays_as_saved(paribus, file):
    replace(file, b"20270302", b"20270304")
    replace(file, b"SUMMARY:Meeting", b"SUMMARY:Viva\r\nDESCRIPTION:Bring the thesis")
    saved = file.read_bytes()
    assert days(paribus) == [4]
    assert "Viva" in paribus.fails("book", "thursday 10-11am")
    assert file.read_bytes() == saved
    paribus("cancel", "Viva")
    assert days(paribus) == [] and not file.exists()


def test_a_deleted_booking_is_gone_until_undone(paribus, file):
    file.unlink()
    assert days(paribus) == []
    paribus("undo")
    assert days(paribus) == [2] and file.exists()


def test_a_lost_folder_cancels_nothing(paribus, file):
    shutil.rmtree(file.parent)
    paribus("book", "wednesday 10-11am")
    assert days(paribus) == [2, 3]


@pytest.mark.parametrize("length", [0, 90])
def test_a_broken_file_frees_nothing(paribus, file, length):
    file.write_bytes(file.read_bytes()[:length])
    assert days(paribus) == [2]


def test_an_event_added_there_is_busy_while_it_is_there(paribus, file):
    file.with_name("new.ics").write_bytes(calendar(meeting(5, "RRULE:FREQ=WEEKLY;COUNT=2")))
    assert days(paribus) == [2, 5, 12]
    file.with_name("new.ics").unlink()
    assert days(paribus) == [2]


def test_a_booking_made_to_repeat_blocks_each_time_until_it_is_cancelled(paribus, file):
    replace(file, b"SEQUENCE:0", b"SEQUENCE:1\r\nRRULE:FREQ=WEEKLY;COUNT=2")
    assert days(paribus) == [2, 9]
    paribus("cancel", "Meeting")
    assert days(paribus) == []


def test_the_daemon_looks_before_it_books(paribus, file):
    paribus("start")
    ask("calendars/sync")
    replace(file, b"20270302", b"20270304")
    assert "Not booked" in paribus.fails("book", "thursday 10-11am")
