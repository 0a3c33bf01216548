"""`paribus demo`."""

import os
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

import click
lazy from tzlocal import get_localzone_name

from ...config.home import Home
from ..background import start_daemon, stop_daemon
from ..client import ask
from ..terminal import say
lazy from ...config.editing import edit_settings
lazy from ...config.settings import load_settings
lazy from ...daemon.clock import WallClock
lazy from ...simulator.sample_calendar import sample_calendar
lazy from ..chat.prompt import chat_in_terminal
lazy from ..chat.script import chat_from_lines

SCRIPT = (
    "what have you learned?",
    "never before 9:30",
    "find 45 min with colleague@example.org next week",
    "2",
    "what's on next week?",
)


@click.command()
def command() -> None:
    """Chat with the real daemon about a sample calendar, in a home that is thrown away."""
    with tempfile.TemporaryDirectory(prefix="paribus-demo-") as folder:
        os.environ["PARIBUS_HOME"] = folder
        home = Home.current()
        _furnish(home)
        # Closing the window must stop the daemon too.
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, _leave)
        try:
            start_daemon(home)
            say(ask("calendars/sync")["text"])
            _chat()
        finally:
            stop_daemon(home)


def _leave(*details: Any) -> None:
    sys.exit(1)


def _furnish(home: Home) -> None:
    calendar = Path(home.path, "sample.ics")
    with edit_settings(home, create=True) as document:
        document.update(me="me@example.org", timezone=get_localzone_name() or "UTC")
        document["calendars"] = {"sample": {"source": str(calendar)}}
    zone = load_settings(home).zone
    calendar.write_bytes(sample_calendar(WallClock().now().astimezone(zone).date(), zone=zone.key))


def _chat() -> None:
    if sys.stdin.isatty() and sys.stdout.isatty():
        say("\n".join(["This calendar is made up. Try:", *(f"  {line}" for line in SCRIPT)]))
        chat_in_terminal()
    else:
        chat_from_lines(SCRIPT)
