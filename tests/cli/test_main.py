import json
import subprocess
import sys

import pytest
from installed import PROCESS

import paribus as package


def test_version_help_and_completion(paribus, monkeypatch):
    assert package.__version__ in paribus("--version")
    assert "suggest" in paribus("--help")
    assert "_PARIBUS_COMPLETE" in paribus("completion", "bash")
    for name, value in {
        "_PARIBUS_COMPLETE": "bash_complete",
        "COMP_WORDS": "paribus sug",
        "COMP_CWORD": "1",
    }.items():
        monkeypatch.setenv(name, value)
    completed = subprocess.run(PROCESS, capture_output=True, text=True).stdout
    monkeypatch.delenv("_PARIBUS_COMPLETE")
    assert completed == "plain,suggest\n"


def test_json_may_stand_anywhere(paribus):
    assert json.loads(paribus("--json", "task", "list")) == paribus.json("task", "list") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("frobnicate", "No such command"),
        ("busy --from 2027-03-01", "--to"),
        ("busy --from 1/3/27 --to 2027-03-02", "not a date"),
        ("busy --from 2027-03-02 --to 2027-03-02", "not included"),
        ("suggest --minutes 0", "--minutes"),
        ("suggest --with nobody", "not a mail address"),
        ("suggest --from 2027-03-01 --to 2037-03-01", "limit"),
        ("book 2", "no suggestions"),
        ("book next week", "Name one time"),
        ("run --only nothing", "No service"),
    ],
)
def test_a_failure_is_one_line_with_its_cause(paribus, arguments, cause):
    assert cause in paribus.fails(*arguments.split())


def test_a_home_that_is_not_set_up_says_how(paribus, tmp_path, monkeypatch):
    monkeypatch.setenv("PARIBUS_HOME", str(tmp_path / "other"))
    for command in ("suggest", "chat", "start", "status"):
        assert "paribus init" in paribus.fails(command)
    assert not (tmp_path / "other").exists()


def test_twelve_hour_clocks(paribus):
    with paribus.home.settings_file.open("a") as file:
        file.write("twelve_hour = true\n")
    assert "3:00pm–3:30pm" in paribus("book", "tomorrow at 15:00")
    assert "3:00pm–3:30pm" in paribus("agenda", "tomorrow")


def test_starting_the_services_loads_no_heavy_library():
    heavy = {"numpy", "numba", "highspy", "icalendar", "caldav", "httpx", "nacl", "imapclient"}
    script = "import sys, paribus.skills.assembly; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert heavy.isdisjoint(loaded) and "pydantic" in loaded


def test_no_command_module_loads_a_heavy_library():
    script = (
        "import sys, click; from paribus.cli.main import paribus;"
        "paribus.get_help(click.Context(paribus));"
        "print(*sorted({'numpy', 'pydantic', 'rich', 'icalendar', 'asyncio'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
