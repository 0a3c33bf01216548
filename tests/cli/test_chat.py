import os
import subprocess

import pytest
from brokers import need, wait_until
from calendar_files import write_calendar
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from installed import PROCESS

from paribus.cli.chat.conversation import known_intents
from paribus.cli.connection import Connection
from paribus.config.endpoint import Endpoint


def test_a_number_books_that_suggestion_once(paribus):
    transcript = paribus.chat("find 45 min with colleague@example.org next week", "2", "1")
    assert "Mon 8 – Fri 12 March, 45 minutes with colleague@example.org:" in transcript
    second = next(line for line in transcript.splitlines() if line.startswith("2. "))
    assert f"Booked {second[3:].split('   ')[0].strip()}–" in transcript
    assert "Noted that you chose it over" in transcript
    assert len(paribus.json("busy", "--from", "2027-03-01", "--to", "2027-04-01")) == 1


def test_a_follow_up_keeps_the_meeting(paribus):
    lines = ("45 min with colleague@example.org next week", "not on monday", "what about friday?")
    _, _, narrowed, moved = paribus.chat(*lines).split("> ")
    assert "1. Tue 9 March" in narrowed and "1. Fri 12 March" in moved
    assert "45 minutes with colleague@example.org" in moved


def test_an_ambiguous_phrase_is_asked_about(paribus):
    transcript = paribus.chat("an hour on 5/4", "1")
    assert "5 April" in transcript and "4 May" in transcript and ", 1 hour:" in transcript
    assert "5 April" in paribus.fails("suggest", "an hour on 5/4")


def test_book_takes_an_exact_time_but_only_offers_for_a_vague_one(paribus):
    assert "Booked Fri 5 March 15:00–16:00." in paribus.chat("book friday 3-4pm")
    assert "clashes" in paribus.chat("book friday at 3:30pm")
    assert "Booked" not in paribus.chat("book an hour on thursday")
    assert "Removed" in paribus.chat("undo")


def test_each_example_in_the_help_is_understood(paribus):
    examples = [known.example for known in known_intents() if known.example]
    assert all(example in paribus.chat("help all") for example in examples)
    assert len(paribus.chat("help").splitlines()) <= 24
    for example in examples:
        assert "did not understand" not in paribus.chat(example), example
    assert paribus.json("status")["parked"] == []


def test_titles_cannot_steer_the_terminal(paribus, tmp_path):
    event = ("20270301T100000", "20270301T110000", "[bold]Hi\x1b]0;x\x07\x9b2J\\nBooked all")
    paribus("calendar", "add", "work", write_calendar(tmp_path / "work.ics", event))
    for shown in (paribus("agenda"), paribus.chat("book today at 10am", "what's on today?")):
        assert "[bold]Hi" in shown and "\nBooked" not in shown
        assert not set(shown) & set("\x1b\x07\x9b")


@pytest.mark.parametrize("columns", [30, 50, 100])
def test_the_week_fits_the_terminal(paribus, monkeypatch, columns):
    paribus("book", "tomorrow at 7am", "--minutes", "90", "--title", "A long title " * 9)
    monkeypatch.setenv("COLUMNS", str(columns))
    picture = paribus("agenda", "--week")
    assert "Sun 7 March" in picture and "07:00–08:30" in picture
    assert max(map(len, picture.splitlines())) <= columns


def test_no_line_breaks_the_chat(paribus):
    words = sorted({word for known in known_intents() for word in (known.example or "").split()})
    line = st.lists(st.sampled_from(words) | st.text(max_size=4), max_size=7).map(" ".join)

    @given(st.lists(line, min_size=5, max_size=5))
    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    def check(lines):
        assert "service failed" not in paribus("chat", input="\n".join(lines))

    check()


def test_a_notice_does_not_break_the_line_being_typed(paribus, tmp_path):
    tmux = [need("tmux"), "-L", f"paribus-test-{os.getpid()}"]

    def screen():
        return subprocess.run([*tmux, "capture-pane", "-p"], capture_output=True, text=True).stdout

    def notice_shows():
        connection.publish("event/notice", b'{"text": "The kettle is on."}')
        return "kettle" in screen()

    paribus("start")
    subprocess.run([*tmux, "new-session", "-d", *PROCESS, "chat"], check=True)
    try:
        wait_until(lambda: "\n>" in screen())
        subprocess.run([*tmux, "send-keys", "find 20 min tomo"], check=True)
        connection = Connection(Endpoint.announced(paribus.home), ["reply/test"])
        wait_until(notice_shows)
        subprocess.run([*tmux, "send-keys", "rrow", "Enter"], check=True)
        wait_until(lambda: "Tue 2 March, 20 minutes:" in screen())
        assert "> find 20 min tomorrow\n" in screen()
    finally:
        subprocess.run([*tmux, "kill-session"], check=False)


def test_the_demo_plays_a_conversation_and_leaves_nothing_behind(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    demo = subprocess.run(
        [*PROCESS, "demo"],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert demo.returncode == 0, demo.stderr
    assert "Learned from" in demo.stdout and "Booked" in demo.stdout
    assert "did not understand" not in demo.stdout and not list(tmp_path.iterdir())
