"""Starting and stopping the daemon as a background process."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

from ..config.home import Home
from ..config.locks import claims, wait_for_turn
from ..config.refusal import Refusal

RUN = (sys.executable, "-P", "-m", f"{__package__}", "run")
_STOP_SECONDS = 30.0


def start_daemon(home: Home) -> str:
    """Returns the daemon's first line, once it is ready."""
    if claims(home):
        with wait_for_turn(home):  # it may still be starting
            return "Paribus is already running."
    daemon = subprocess.Popen(
        RUN,
        env=os.environ | {"PARIBUS_HOME": str(home.path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    )
    assert daemon.stdout and daemon.stderr
    with daemon.stdout, daemon.stderr:
        if line := daemon.stdout.readline():
            return line.strip()
        raise Refusal((daemon.stderr.read().splitlines() or ["The daemon ended at once."])[-1])


def stop_daemon(home: Home) -> bool:
    """False if nothing was running."""
    was_running = bool(claims(home))
    told: set[int] = {0}
    deadline = time.monotonic() + _STOP_SECONDS
    while running := set(claims(home).values()):
        for process in running - told:
            told.add(process)
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGTERM)
        if time.monotonic() > deadline:
            raise Refusal(f"Process {max(running)} is still busy. It is safe to kill it.")
        time.sleep(0.02)
    return was_running
