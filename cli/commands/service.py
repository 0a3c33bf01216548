"""`paribus service`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import click
lazy from platformdirs import user_config_path

from ...config.home import Home
from ...config.refusal import Refusal
from ..background import RUN, start_daemon, stop_daemon
from ..terminal import show
lazy from ...config.settings import load_settings
lazy from ...config.units import LAUNCHD_LABEL, launchd_agent, systemd_unit


class Manager(NamedTuple):
    file: Path
    content: bytes
    enable: list[list[str]]
    disable: list[str]


@click.group()
def command() -> None:
    """Run the daemon at login, under systemd or launchd."""


@command.command()
@click.option("--print", "only_print", is_flag=True, help="Show the file and change nothing.")
def install(only_print: bool) -> None:
    """Install the service for this user and this home, and start it."""
    home = Home.current()
    load_settings(home)
    manager = _manager(home)
    if only_print:
        show(
            {"file": str(manager.file), "text": manager.content.decode()}, manager.content.decode()
        )
        return
    if manager.file.exists():
        _run(manager.disable, check=False)
    manager.file.parent.mkdir(parents=True, exist_ok=True)
    manager.file.write_bytes(manager.content)
    was_running = stop_daemon(home)
    try:
        for step in manager.enable:
            _run(step)
    except Refusal:
        manager.file.unlink()
        if was_running:
            start_daemon(home)
        raise
    show({"file": str(manager.file)}, f"Installed {manager.file}. Paribus now starts at login.")


@command.command()
def uninstall() -> None:
    """Stop the service and remove it. Your data stays."""
    manager = _manager(Home.current())
    if not manager.file.exists():
        raise Refusal(f"No service is installed at {manager.file}.")
    _run(manager.disable, check=False)
    manager.file.unlink()
    show({"file": str(manager.file)}, f"Removed {manager.file}.")


def _manager(home: Home) -> Manager:
    if sys.platform == "darwin":
        file = Path.home() / "Library" / "LaunchAgents" / f"{LAUNCHD_LABEL}.plist"
        target = [f"gui/{os.getuid()}", str(file)]
        enable = [["launchctl", "bootstrap", *target]]
        return Manager(file, launchd_agent(RUN, home), enable, ["launchctl", "bootout", *target])
    file = user_config_path() / "systemd" / "user" / "paribus.service"
    systemctl = ["systemctl", "--user"]
    enable = [[*systemctl, "daemon-reload"], [*systemctl, "enable", "--now", file.name]]
    disable = [*systemctl, "disable", "--now", file.name]
    return Manager(file, systemd_unit(RUN, home), enable, disable)


def _run(words: list[str], check: bool = True) -> None:
    cause = f"{words[0]} is not installed"
    if shutil.which(words[0]):
        result = subprocess.run(words, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            return
        cause = f"{words[0]} failed ({result.stderr.strip()})"
    if check:
        raise Refusal(f"Nothing was installed: {cause}. `paribus start` works without it.")
