"""Looking into the services' journals from outside, whether or not they run."""

import sqlite3
from collections import Counter
from contextlib import closing
from typing import NamedTuple

from ..config.home import Home
from .journal import Journal
from .store import describe_fault


class Inspection(NamedTuple):
    parked: list[dict[str, str]]
    waiting: dict[str, int]  # unanswered messages, by the service that should answer
    faults: list[str]


def inspect(home: Home) -> Inspection:
    parked, faults = [], []
    waiting: Counter[str] = Counter()
    for path in sorted(home.state.glob("*.sqlite")):
        try:
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
                journal = Journal(db)
                waiting.update(journal.backlog())
                for time, kind, error in journal.parked():
                    instant = f"{time:%Y-%m-%dT%H:%M:%SZ}"
                    parked.append(
                        {"service": path.stem, "time": instant, "type": kind, "error": error}
                    )
        except sqlite3.Error as error:
            # Otherwise its service is still making its tables.
            if fault := describe_fault(error, path):
                faults.append(fault)
    return Inspection(parked, dict(waiting), faults)
