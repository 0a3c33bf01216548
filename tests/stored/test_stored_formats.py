"""Every later version must open these homes whole. Never edit a sample; add one with `record`."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from calendar_files import write_calendar
from invitation_mail import eml, event

SAMPLES = sorted(Path(__file__).parent.glob("version-*"))
HOME = "@HOME@"


def answers(paribus):
    return {
        "busy": paribus.json("busy", "--from", "2027-02-01", "--to", "2027-04-01"),
        "tasks": [(task["title"], task["blocks"]) for task in paribus.json("task", "list")],
        "inbox": [(item["id"], item["method"]) for item in paribus.json("inbox", "list")],
        "rules": paribus("rule"),
    }


def holds(whole, part):
    """Later versions may add to what was stored, but lose none of it."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return whole == part


def record(paribus, sample):
    past = [(f"202702{day}T140000", f"202702{day}T150000", "Seminar") for day in (16, 23)]
    paribus("calendar", "add", "work", write_calendar(paribus.home.path / "work.ics", *past))
    for uid, start in (("accepted", "0304T10"), ("waiting", "0305T10")):
        (mail := paribus.home.path / "mail.eml").write_bytes(eml(event(start, uid=uid)))
        paribus("inbox", "add", mail)
    paribus("inbox", "accept", "1")
    paribus("grant", "add", "accept", "example.com", "--yes")
    paribus("task", "add", "report", "--hours", "3", "--due", "2027-03-12")
    paribus.chat("never before 9:30", "I prefer mornings for interviews", "an hour next week", "2")
    paribus.chat("the lab is 20 minutes away")
    sample.mkdir()
    (sample / "answers.json").write_text(json.dumps(answers(paribus), indent=1) + "\n")
    (sample / "export.json").write_text(paribus("export"))
    files = {name: (paribus.home.path / name).read_text() for name in ("settings.toml", "work.ics")}
    for path in paribus.home.state.glob("*.sqlite"):
        with closing(sqlite3.connect(path)) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            lines = [*db.iterdump(), f"PRAGMA user_version = {version};\n"]
        files[f"{path.stem}.sql"] = "\n".join(lines)
    for name, text in files.items():
        (sample / name).write_text(text.replace(str(paribus.home.path), HOME))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_stored_home_opens_whole(paribus, sample):
    for path in sample.iterdir():
        text = path.read_text("utf-8").replace(HOME, str(paribus.home.path))
        if path.suffix == ".sql":
            with closing(sqlite3.connect(paribus.home.database(path.stem))) as db:
                db.executescript(text)
        else:
            (paribus.home.path / path.name).write_text(text, "utf-8")
    assert holds(paribus.json("export"), json.loads((sample / "export.json").read_bytes()))
    assert json.loads(json.dumps(answers(paribus))) == json.loads(
        (sample / "answers.json").read_bytes()
    )
    assert paribus.json("suggest") and "Removed" in paribus("cancel", "Meeting")
    assert paribus.json("status")["parked"] == []


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_stored_export_imports_whole(paribus, sample):
    paribus("import", sample / "export.json")
    assert holds(paribus.json("export"), json.loads((sample / "export.json").read_bytes()))
