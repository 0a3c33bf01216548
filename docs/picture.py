"""Draws chat.svg from a real conversation about the sample calendar: `make docs`."""

import html
import os
import subprocess
import sys
import tempfile
import textwrap
from datetime import date
from pathlib import Path

from paribus.simulator.sample_calendar import sample_calendar

TYPED = """\
never before 9:30
add task grant report, 3 hours, by friday
find 45 min with student1@students.example.org this week
why not wednesday at 10?
2
"""
COLUMNS, CELL, LINE = 100, 8.5, 19


def converse() -> str:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PARIBUS_HOME": folder, "PARIBUS_NOW": "2027-03-01T07:30:00Z"}

        def paribus(*words: str, typed: str = "") -> str:
            command = [sys.executable, "-m", "paribus.cli", *words]
            return subprocess.check_output(
                command, input=typed, env=environment, text=True, stderr=subprocess.DEVNULL
            )

        Path(folder, "work.ics").write_bytes(sample_calendar(date(2027, 3, 1)))
        paribus("init", "--me", "me@example.org", "--tz", "Europe/Paris")
        paribus("calendar", "add", "work", f"{folder}/work.ics")
        paribus("notices")
        return paribus("chat", typed=TYPED)


def draw(transcript: str) -> str:
    lines = [
        part
        for line in transcript.splitlines()
        for part in textwrap.wrap(line, COLUMNS, subsequent_indent="   ")
    ]
    width, height = COLUMNS * CELL + 32, LINE * len(lines) + 24
    texts = [
        f'<text x="16" y="{LINE * row + 8}" fill="{"#8be9a8" if line[0] == ">" else "#e6e6e6"}"'
        f' xml:space="preserve">{html.escape(line, quote=False)}</text>'
        for row, line in enumerate(lines, 1)
    ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height}"'
            ' font-family="Menlo, DejaVu Sans Mono, monospace" font-size="14">',
            '<rect width="100%" height="100%" rx="8" fill="#1e2127"/>',
            *texts,
            "</svg>\n",
        ]
    )


if __name__ == "__main__":
    Path(__file__).with_name("chat.svg").write_text(draw(converse()), "utf-8")
