"""The record of what was answered, sent and changed, and on whose word."""

import sqlite3
from datetime import UTC, datetime, timedelta

from ...daemon.messages.grants import Log, LogLine, ReadLog, WriteLog
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from ...learners.scheduling.wording import counted
from .state import Agenda

_KEPT = 20_000


def record(agenda: Agenda, by: str, text: str, now: datetime) -> None:
    db = _log(agenda)
    row = db.execute("INSERT INTO log VALUES (?, ?, ?)", (now.timestamp(), by, text)).lastrowid
    db.execute("DELETE FROM log WHERE rowid <= ? - ?", (row, _KEPT))


@handles
def write(agenda: Agenda, command: WriteLog, now: datetime) -> None:
    record(agenda, command.by, command.text, now)


@handles
def read(agenda: Agenda, query: ReadLog, now: datetime) -> Outputs:
    rows = _log(agenda).execute(
        "SELECT time, actor, text FROM log WHERE time >= ? AND actor LIKE ? ORDER BY rowid",
        ((now - timedelta(days=query.days)).timestamp(), "grant %" if query.granted_only else "%"),
    )
    lines = [LogLine(time=datetime.fromtimestamp(t, UTC), by=by, text=text) for t, by, text in rows]
    text = "\n".join(f"{agenda.words.moment(line.time)}  {line.by}: {line.text}" for line in lines)
    yield Log(lines=lines, text=text or f"Nothing in the last {counted(query.days, 'day')}.")


def _log(agenda: Agenda) -> sqlite3.Connection:
    agenda.store.db.execute("CREATE TABLE IF NOT EXISTS log (time REAL, actor TEXT, text TEXT)")
    return agenda.store.db
