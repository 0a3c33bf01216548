"""File locks. The system drops them when their process ends, however it ends."""

import fcntl
import os
import time
from pathlib import Path
from typing import IO

from .home import Home


def wait_for_lock(path: Path) -> IO[str]:
    """Hold the lock until the returned file is closed."""
    file = path.open("a+")
    fcntl.flock(file, fcntl.LOCK_EX)
    return file


def wait_for_turn(home: Home) -> IO[str]:
    """Held by a command that runs the services itself, and by a daemon while it starts."""
    return wait_for_lock(home.run / "turn.lock")


def claim_file(home: Home, name: str) -> Path:
    return home.run / f"{name}.pid"


def claim(home: Home, name: str, tries: int = 20) -> IO[str] | None:
    """Mark this process as the one that runs `name`, unless another does."""
    file = claim_file(home, name).open("a+")
    for _ in range(tries):
        if _try_lock(file, fcntl.LOCK_EX):
            file.truncate(0)
            print(os.getpid(), file=file, flush=True)
            return file
        time.sleep(0.005)  # `claims` holds the lock for an instant
    file.close()
    return None


def claims(home: Home) -> dict[str, int]:
    """What runs in this home, with the id of its process (0 if that is still being written)."""
    running = {}
    for path in sorted(home.run.glob("*.pid")):
        with path.open() as file:
            if not _try_lock(file, fcntl.LOCK_SH):
                running[path.stem] = int(file.read() or 0)
    return running


def _try_lock(file: IO[str], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
