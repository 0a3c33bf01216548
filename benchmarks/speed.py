"""Every everyday request, through each interface, on a small and a ten-year calendar."""

import json
import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from itertools import count
from pathlib import Path

from calendars import PARIBUS, TODAY, compile_both, daemon, timed

from paribus.cli.chat.conversation import Conversation
from paribus.cli.connection import Connection
from paribus.config.endpoint import Endpoint
from paribus.config.home import Home
from paribus.simulator.sample_calendar import sample_calendar

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from invitation_mail import eml, event

ROUNDS = 3
# Each list leaves the calendar as it found it, apart from the answered invitation.
COMMANDS = [
    "busy --from 2027-03-01 --to 2027-03-08",
    "agenda --week",
    "suggest --all --from 2027-03-08 --to 2027-03-13",
    "suggest 45 min next week",
    "book 2",
    "undo",
    "task add report --hours 6 --due 2027-03-12",
    "task list",
    "why-not wednesday at 3",
    "what-if the report takes two hours less",
    "task remove report",
    "inbox add INVITATION",
    "inbox list",
    "inbox decline",
    "rule add never before 9:30",
    "rule remove 1",
    "prefs",
    "habits",
    "log",
    "sync",
    "status",
]
CHAT = [
    "what have you learned?",
    "find 45 min with colleague@example.org next week",
    "why 1 over 2?",
    "2",
    "undo",
    "do I prefer Monday morning or Tuesday afternoon?",
    "what is my best time for an interview?",
    "I prefer mornings for interviews",
    "add task report, 6 hours, by 12 March",
    "why not wednesday at 3?",
    "what's on next week?",
    "done report",
    "when am I reachable?",
]
MQTT = {
    "agenda/busy": {"from_day": "2027-03-01", "to_day": "2027-03-08"},
    "agenda/diary": {"week": True},
    "agenda/suggest": {"text": "45 min next week"},
    "agenda/book": {"start": "2027-03-13T09:00:00Z"},
    "agenda/feedback": {"better": "2027-03-13T11:00:00Z"},
    "agenda/cancel": {"which": "13 March"},
    "agenda/preferences": {},
    "agenda/why-not": {"text": "wednesday at 3"},
    "agenda/presence": {"present": True},
    "calendars/sync": {},
}
Step = tuple[str, Callable[[], object]]
_invitations = count()


def steps(home: Home, connection: Connection | None) -> Iterator[Step]:
    invitation = home.path / "invitation.eml"
    invitation.write_bytes(eml(event("0316T10", uid=str(next(_invitations)))))
    for command in COMMANDS:
        words = command.replace("INVITATION", str(invitation)).split()
        yield f"paribus {command}", partial(timed, *PARIBUS, *words)
    conversation = Conversation()
    for line in CHAT:
        yield f"> {line}", partial(chat, conversation, line)
    for topic, fields in MQTT.items() if connection else ():
        yield topic, partial(request, connection, topic, fields)


def chat(conversation: Conversation, line: str) -> None:
    with redirect_stdout(StringIO()) as said, redirect_stderr(said):
        understood = conversation.hear(line)
    assert understood, said.getvalue()


def request(connection: Connection, topic: str, fields: dict[str, object]) -> None:
    connection.publish(topic, json.dumps(fields | {"reply_to": "bench"}).encode())
    while (reply := json.loads(connection.receive(30)[1]))["type"] == "Progress":
        pass
    assert reply["type"] != "Failure", reply


def measure(home: Home, connection: Connection | None) -> dict[str, float]:
    times = defaultdict(list)
    for _ in range(ROUNDS):
        for name, step in steps(home, connection):
            began = time.perf_counter()
            step()
            times[name].append(time.perf_counter() - began)
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    columns = {}
    with tempfile.TemporaryDirectory() as tmp:
        compile_both(Path(tmp))
        for events in (200, 15_000):
            file = Path(tmp, f"{events}.ics")
            file.write_bytes(sample_calendar(TODAY, events, seed=7))
            with daemon(Path(tmp, f"home-{events}")) as home:
                timed(*PARIBUS, "calendar", "add", "work", str(file))
                with closing(Connection(Endpoint.announced(home), ["reply/bench"])) as connection:
                    columns[f"{events:,}, daemon"] = measure(home, connection)
            columns[f"{events:,}, none"] = measure(home, None)
    print(f"Milliseconds, median of {ROUNDS}, by the number of events")
    print(" " * 52 + "".join(f"{heading:>16}" for heading in columns))
    for name in next(iter(columns.values())):
        cells = (f"{1000 * times[name]:.0f}" if name in times else "" for times in columns.values())
        print(f"{name[:50]:52}" + "".join(f"{cell:>16}" for cell in cells))
    print(f"{'slowest':52}" + "".join(f"{1000 * max(t.values()):16.0f}" for t in columns.values()))


if __name__ == "__main__":
    main()
