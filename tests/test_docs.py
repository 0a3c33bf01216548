"""Every example in the docs runs, and the generated pages are current."""

import os
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from brokers import need

from paribus.config.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("python")
def test_python_examples_run(page, tmp_path):
    script = tmp_path / "example.py"
    script.write_text("\n".join(blocks(page, "python")), "utf-8")
    result = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pages_with("sh")
def test_shell_examples_run(page, paribus, tmp_path):
    script = "\n".join(blocks(page, "sh"))
    if "mosquitto_" in script:
        need("mosquitto_pub")
    paribus("start")
    mqtt = paribus.json("status")["mqtt"]
    password = Path(mqtt["password_file"]).read_text()
    environment = os.environ | {
        "MQTT": f"-h {mqtt['host']} -p {mqtt['port']} -u {mqtt['username']} -P {password}",
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    result = subprocess.run(
        ["bash", "-exc", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr[-3000:]
    assert paribus.json("status")["parked"] == []


@pages_with("toml")
def test_settings_examples_are_valid(page):
    for block in blocks(page, "toml"):
        example = tomllib.loads(block)
        if example.keys() & Settings.model_fields.keys():
            assert Settings.model_validate({"me": "me@example.org", "timezone": "UTC"} | example)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_generated_pages_are_current():
    for name, write in runpy.run_path(str(ROOT / "docs" / "generate.py"))["PAGES"].items():
        assert (ROOT / "docs" / name).read_text("utf-8") == write(), "run `make docs`"
