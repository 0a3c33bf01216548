"""Ten years of calendar, in Paribus and in khal: python benchmarks/calendars.py [--events N].

Every time is a whole process, as a user would wait for it, except that of a suggestion over MQTT.
khal reads only folders, so its figure for the folder stands beside all three of ours.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

from paribus.cli.connection import Connection
from paribus.config.endpoint import Endpoint
from paribus.config.home import Home
from paribus.simulator.sample_calendar import sample_calendar, sample_vdir

TODAY = date(2027, 3, 1)
PARIBUS = [sys.executable, "-m", "paribus.cli"]
WEEK = ["busy", "--from", "2027-03-01", "--to", "2027-03-08", "--json"]
KHAL_SETTINGS = """
[calendars]
[[work]]
path = {folder}/vdir
[sqlite]
path = {folder}/khal.sqlite
[locale]
local_timezone = Europe/Paris
default_timezone = Europe/Paris
timeformat = %H:%M
dateformat = %Y-%m-%d
longdateformat = %Y-%m-%d
datetimeformat = %Y-%m-%d %H:%M
longdatetimeformat = %Y-%m-%d %H:%M
"""
REPEATS = 5
ENDS_THIS_WEEK = rb"(DTEND;TZID=Europe/Paris:2027030[1-5])T\d{6}(?=\r\nORGANIZER:mailto:me@)"


class Files(SimpleHTTPRequestHandler):
    def send_header(self, keyword: str, value: str) -> None:
        if keyword != "Last-Modified":  # Google's feeds cannot be asked conditionally either.
            super().send_header(keyword, value)

    def log_message(self, *arguments: object) -> None:
        pass


def timed(*command: str) -> tuple[float, str]:
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - began, done.stdout


def in_turns(*commands: list[str]) -> list[float]:
    """The median time of each. They take turns, so that other load falls on all alike."""
    rounds = [[timed(*command)[0] for command in commands] for _ in range(2 * REPEATS - 1)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def compile_both(folder: Path) -> None:
    """As pip would have: some environments hold no bytecode, and would compile at each start."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(folder / "bytecode"))
    (folder / "small.ics").write_bytes(sample_calendar(TODAY, 50))
    with daemon(folder / "home-small"):
        timed(*PARIBUS, "calendar", "add", "small", str(folder / "small.ics"))
    timed(sys.executable, "-c", "import httpx; import khal.cli")


def khal_week(folder: Path) -> list[str]:
    """The command that lists a week. Its first run reads the calendar."""
    (folder / "khal.conf").write_text(KHAL_SETTINGS.format(folder=folder))
    return [sys.executable, "-m", "khal", "-c", f"{folder}/khal.conf", "list", "2027-03-01", "7d"]


@contextmanager
def daemon(folder: Path) -> Iterator[Home]:
    os.environ.update(PARIBUS_HOME=str(folder), PARIBUS_NOW="2027-03-01T07:00:00Z")
    timed(*PARIBUS, "init", "--me", "me@example.org", "--tz", "Europe/Paris")
    timed(*PARIBUS, "start")
    try:
        yield Home(folder)
    finally:
        timed(*PARIBUS, "stop")


def first_reads(folder: Path, khal: list[str], sources: dict[str, str]) -> dict[str, float]:
    """Medians of three, taken in turns, so that a slow minute does not fall on one side."""
    times: dict[str, list[float]] = {kind: [] for kind in ("khal", *sources)}
    for attempt in range(3):
        (folder / "khal.sqlite").unlink(missing_ok=True)
        seconds, listing = timed(*khal)
        assert "Team meeting" in listing
        times["khal"].append(seconds)
        for kind, source in sources.items():
            with daemon(folder / f"home-{kind}-{attempt}"):
                times[kind].append(timed(*PARIBUS, "calendar", "add", "work", source)[0])
    return {kind: statistics.median(seconds) for kind, seconds in times.items()}


def resync(file: Path, *, restamp: bool) -> float:
    """One meeting of the coming week ends at another time, and `busy` must then show it."""
    times = []
    for attempt in range(REPEATS):
        text = re.sub(ENDS_THIS_WEEK, rb"\g<1>T23%02d00" % attempt, file.read_bytes(), count=1)
        if restamp:
            text = re.sub(rb"DTSTAMP:\w+", b"DTSTAMP:20270301T0700%02dZ" % attempt, text)
        file.write_bytes(text)
        times.append(timed(*PARIBUS, "sync")[0])
        assert f"T22:{attempt:02}:00Z" in timed(*PARIBUS, *WEEK)[1]
    return statistics.median(times)


def suggestion_times(home: Home, count: int) -> list[float]:
    endpoint, times = Endpoint.announced(home), []
    assert endpoint
    with closing(Connection(endpoint, ["reply/bench"])) as connection:
        for number in range(count):
            day = 1 + number % 21
            request = {
                "reply_to": "bench",
                "minutes": (30, 45, 60)[number % 3],
                "from_day": f"2027-03-{day:02}",
                "to_day": f"2027-03-{day + 7:02}",
                "people": [("colleague@example.org", "student1@students.example.org")[number % 2]],
            }
            began = time.perf_counter()
            connection.publish("agenda/suggest", json.dumps(request).encode())
            received = connection.receive(10)
            times.append(time.perf_counter() - began)
            assert received and json.loads(received[1])["options"]
    return times


def idle(home: Home, seconds: float) -> tuple[float, float]:
    """Resident megabytes, and the percentage of one core."""
    process = psutil.Process(
        json.loads(timed(*PARIBUS, "status", "--json")[1])["services"]["agenda"]
    )
    time.sleep(5)
    before = sum(process.cpu_times()[:4])
    time.sleep(seconds)
    return process.memory_info().rss / 1e6, 100 * (sum(process.cpu_times()[:4]) - before) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=15_000)
    parser.add_argument("--idle", type=float, default=60, help="seconds; folders are polled in 60")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compile_both(folder)
        (folder / "vdir").mkdir()
        for file, content in sample_vdir(TODAY, options.events):
            (folder / "vdir" / file).write_bytes(content)
        for file in ("one.ics", "feed.ics"):
            (folder / file).write_bytes(sample_calendar(TODAY, options.events))
        files = sorted((folder / "vdir").iterdir())
        edited = next(file for file in files if re.search(ENDS_THIS_WEEK, file.read_bytes()))
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=name))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        khal = khal_week(folder)
        sources = {
            "file": str(folder / "one.ics"),
            "feed": f"http://127.0.0.1:{server.server_port}/feed.ics",
            "vdir": str(folder / "vdir"),
        }
        firsts = first_reads(folder, khal, sources)
        khal_first = firsts["khal"]
        print(f"{options.events:,} events. khal: first read {khal_first:.2f} s")
        files_edited = {"file": folder / "one.ics", "feed": folder / "feed.ics", "vdir": edited}
        for kind, file in files_edited.items():
            first = firsts[kind]
            with daemon(folder / f"home-{kind}") as home:
                timed(*PARIBUS, "calendar", "add", "work", sources[kind])
                week, theirs = in_turns([*PARIBUS, *WEEK], khal)
                again = resync(file, restamp=kind == "feed")
                times = suggestion_times(home, 500)
                megabytes, percent = idle(home, options.idle if kind == "vdir" else 1)
            print(
                f"{kind}: first read {first:.2f} s ({khal_first / first:.1f}x khal), "
                f"week {week:.3f} s ({theirs / week:.1f}x khal, {theirs:.3f} s), "
                f"one change {again:.3f} s ({again / first:.3f} of the first read)\n"
                f"      suggestion p50 {1000 * statistics.median(times):.1f} ms, "
                f"p99 {1000 * statistics.quantiles(times, n=100)[98]:.1f} ms; "
                f"idle {megabytes:.0f} MB" + f", {percent:.2f}% of a core" * (kind == "vdir"),
                flush=True,
            )


if __name__ == "__main__":
    main()
