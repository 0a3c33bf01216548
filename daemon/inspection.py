"""Looking into the services' journals from outside, whether or not they run.

It reads the tables itself, because `Journal` would make `paribus status` wait for pydantic.
"""

import sqlite3
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from typing import NamedTuple

from ..config.home import Home
from .store import describe_fault


class Parked(NamedTuple):
    time: datetime
    type: str
    error: str


class Inspection(NamedTuple):
    parked: list[dict[str, str]]
    waiting: dict[str, int]  # unanswered messages, by the service that should answer
    faults: list[str]


def parked_in(db: sqlite3.Connection) -> list[Parked]:
    rows = db.execute("SELECT time, type, error FROM parked ORDER BY rowid")
    return [Parked(datetime.fromtimestamp(time, UTC), *rest) for time, *rest in rows]


def inspect(home: Home) -> Inspection:
    parked, faults = [], []
    waiting: Counter[str] = Counter()
    for path in sorted(home.state.glob("*.sqlite")):
        try:
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
                waiting.update(name for (name,) in db.execute("SELECT recipient FROM outbox"))
                for time, kind, error in parked_in(db):
                    instant = f"{time:%Y-%m-%dT%H:%M:%SZ}"
                    parked.append(
                        {"service": path.stem, "time": instant, "type": kind, "error": error}
                    )
        except sqlite3.Error as error:
            # Otherwise its service is still making its tables.
            if fault := describe_fault(error, path):
                faults.append(fault)
    return Inspection(parked, dict(waiting), faults)
