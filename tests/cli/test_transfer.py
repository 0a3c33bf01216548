import json
from datetime import date

import pytest

from paribus.simulator.sample_calendar import sample_calendar

NEXT_MONTH = ("--from", "2027-04-05", "--to", "2027-04-07")
VIEWS = [
    ("rule",),
    ("task", "list"),
    ("travel",),
    ("grant",),
    ("prefs",),
    ("suggest", "--all", *NEXT_MONTH),
]


@pytest.fixture
def export(paribus, tmp_path):
    (tmp_path / "work.ics").write_bytes(sample_calendar(date(2027, 3, 1), events=100))
    paribus("calendar", "add", "work", tmp_path / "work.ics")
    paribus.chat(
        "never before 9:30",
        "I prefer mornings for interviews",
        "find an hour next week",
        "3",
        "the lab is 20 minutes away",
        "what have you learned?",
        "2 is wrong",
    )
    paribus("task", "add", "report", "--hours", "3", "--due", "2027-03-12")
    paribus("export", tmp_path / "export.json")
    return tmp_path / "export.json"


def test_a_new_home_answers_as_the_old_one_did(paribus, export, tmp_path, monkeypatch):
    def views():
        shown = [paribus(*view) for view in VIEWS[:-2]]
        return shown, paribus.json("busy", "--from", "2027-03-01", "--to", "2027-04-01")

    def favourites():
        return [option["start"] for option in paribus.json(*VIEWS[-1])][:5]

    before, liked = views(), favourites()
    assert str(tmp_path) not in export.read_text() and export.stat().st_mode & 0o077 == 0
    monkeypatch.setenv("PARIBUS_HOME", str(tmp_path / "new"))
    paribus("import", export)
    paribus("calendar", "add", "work", tmp_path / "work.ics")
    assert views() == before
    # The model is fitted afresh, not step by step, so near ties may swap.
    assert favourites()[0] == liked[0] and len(set(favourites()) & set(liked)) >= 4
    moved, original = (
        json.loads(text)["services"]["agenda"] for text in (paribus("export"), export.read_text())
    )
    for table in ("preference_evidence", "preference_corrections"):
        assert moved[table] == original[table] != {}
    assert len(list((tmp_path / "new").rglob("*.ics"))) == len(
        list(paribus.home.path.rglob("*.ics"))
    )


def test_an_import_overwrites_nothing_unasked(paribus, export, tmp_path, monkeypatch):
    assert "exists" in paribus.fails("export", export)
    monkeypatch.setenv("PARIBUS_HOME", str(tmp_path / "other"))
    paribus("init", "--me", "me@example.org", "--tz", "Europe/Paris")
    paribus("task", "add", "taxes", "--hours", "1", "--due", "2027-03-12")
    assert "--replace" in paribus.fails("import", export)
    assert "taxes" in paribus("task", "list") and "No firm rules" in paribus("rule")
    paribus("import", export, "--replace")
    assert [task["title"] for task in paribus.json("task", "list")] == ["report"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "version"),
        ('"never"', '"always"', "rules"),
        ('"journeys"', '"trips"', "trips"),
        ("{", "<html>", "Invalid JSON"),
    ],
)
def test_a_bad_file_changes_nothing(paribus, tmp_path, monkeypatch, old, new, cause):
    paribus.chat("never before 9:30", "the lab is 20 minutes away")
    (tmp_path / "bad.json").write_text(paribus("export").replace(old, new, 1))
    monkeypatch.setenv("PARIBUS_HOME", str(tmp_path / "new"))
    assert cause in paribus.fails("import", tmp_path / "bad.json")
    assert not (tmp_path / "new").exists()
