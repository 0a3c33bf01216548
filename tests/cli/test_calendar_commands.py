import pytest
from calendar_texts import calendar, meeting


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "work.ics").write_bytes(calendar(meeting(2)))
    return tmp_path / "work.ics"


def busy(paribus):
    return paribus.json("busy", "--from", "2027-03-01", "--to", "2027-04-01")


def test_without_the_daemon_a_command_sees_a_changed_file(paribus, file, monkeypatch):
    assert paribus("calendar", "add", "work", "work.ics").startswith("Read 1 event")
    monkeypatch.chdir("/")
    file.write_bytes(calendar(meeting(3)))
    assert busy(paribus) == [{"start": "2027-03-03T09:00:00Z", "end": "2027-03-03T10:00:00Z"}]
    paribus("calendar", "remove", "work")
    assert busy(paribus) == paribus.json("calendar", "list") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("x", "missing.ics"), "no file or folder"),
        (("x", "example.org/secret.ics"), "begin it with https://"),
        (("x", "ftp://example.org/secret.ics"), "https://"),
        (("https://example.org/secret.ics", "x"), "name comes first"),
        (("paribus", "work.ics"), "reserved"),
        (("x", "work.ics", "--write"), "CalDAV"),
        (("x", "home/settings.toml"), "not iCalendar"),
        (("work", "home/settings.toml"), "--replace"),
        (("work", "home/settings.toml", "--replace"), "not iCalendar"),
    ],
)
def test_a_refused_calendar_changes_nothing(paribus, file, arguments, cause):
    paribus("calendar", "add", "work", file)
    before = paribus.home.settings_file.read_text().strip(), busy(paribus)
    line = paribus.fails("calendar", "add", *arguments)
    assert cause in line and "secret" not in line
    assert (paribus.home.settings_file.read_text().strip(), busy(paribus)) == before
    assert [entry["error"] for entry in paribus.json("calendar", "list")] == [None]


def test_the_chat_reads_the_calendars_again(paribus, file):
    paribus("calendar", "add", "work", file)
    file.write_bytes(calendar(meeting(2), meeting(3)))
    assert 'Read 2 events from "work"' in paribus.chat("sync")


def test_doctor_says_what_to_mend(paribus, file):
    paribus("calendar", "add", "work", file)
    assert all(finding["ok"] for finding in paribus.json("doctor"))
    file.write_bytes(calendar(meeting(2, "RRULE:FREQ=OFTEN")))
    result = paribus.run("doctor")
    assert result.returncode == 1
    assert "line 4" in result.stdout and "correct it" in result.stdout
