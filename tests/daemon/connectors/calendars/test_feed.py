import gzip
import json
import logging
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
from calendar_servers import SECRET, feed_server
from calendar_texts import calendar, meeting

from paribus.cli.client import ask
from paribus.daemon.connectors.calendars import feed as feeds
from paribus.daemon.connectors.calendars import network

MARCH = ("busy", "--from", "2027-03-01", "--to", "2027-04-01")


@pytest.fixture
def feed():
    with feed_server(calendar(meeting(2))) as feed:
        yield feed


def days(paribus):
    return [int(span["start"][8:10]) for span in paribus.json(*MARCH)]


def test_an_unchanged_feed_is_not_downloaded_again(paribus, feed):
    paribus("calendar", "add", "work", "-", input=feed.url + "\n")
    paribus("sync")
    feed.body = calendar(meeting(3))
    paribus("sync")
    assert (feed.answers, days(paribus)) == ([200, 304, 200], [3])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"status": 404}, "copy it again"), ({"body": b"<html>Sign in"}, "web page")],
)
def test_a_failing_feed_keeps_its_last_copy_and_its_secret(paribus, feed, fault, cause, caplog):
    caplog.set_level(logging.DEBUG)
    paribus("calendar", "add", "work", feed.url)
    vars(feed).update(fault)
    said = [paribus.fails("sync"), paribus.run("doctor").stdout, paribus.run(*MARCH).stdout]
    said.append(paribus.fails("calendar", "add", "again", feed.url))
    assert all(cause in text for text in said)
    assert days(paribus) == [2]
    assert SECRET not in "".join(said) + caplog.text
    files = [path for path in paribus.home.path.rglob("*") if path.is_file()]
    assert [f.name for f in files if SECRET.encode() in f.read_bytes()] == ["settings.toml"]
    assert "again" not in paribus.home.settings_file.read_text()


def test_a_command_refreshes_a_stale_feed_and_leaves_a_silent_one_alone(paribus, feed, monkeypatch):
    def at(time):
        monkeypatch.setenv("PARIBUS_NOW", f"2027-03-01T{time}:00Z")
        return paribus(*MARCH)

    paribus("calendar", "add", "work", feed.url)
    feed.body = calendar(meeting(3))
    assert "2 March" in at("08:30")
    assert "3 March" in at("10:00") and "work" not in at("10:01")
    assert feed.answers == [200, 200]
    monkeypatch.setattr(feeds, "HURRIED_SECONDS", 0.05)
    feed.open.clear()
    assert "did not answer in time" in at("12:00")
    monkeypatch.setattr(feeds, "HURRIED_SECONDS", 20)
    feed.open.set()
    feed.body = calendar(meeting(4))
    assert "did not answer in time" in at("12:10")
    assert "4 March" in at("12:20")


def test_the_limit_on_size_holds_after_decompression(paribus, feed, monkeypatch):
    monkeypatch.setattr(network, "MAX_BYTES", 10_000)
    feed.body, feed.headers = gzip.compress(b" " * 100_000), {"Content-Encoding": "gzip"}
    assert "larger than" in paribus.fails("calendar", "add", "work", feed.url)


def test_webcal_is_verified_https_and_is_never_downgraded(paribus, feed, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with feed_server(feed.body, tls) as secure:
        assert "not trusted" in paribus.fails("calendar", "add", "work", secure.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert "Read 1 event" in paribus("calendar", "add", "work", secure.url)
        secure.status, secure.headers = 302, {"Location": feed.url}
        assert "without encryption" in paribus.fails("sync")
    assert feed.answers == []


def test_in_the_daemon_a_slow_feed_holds_up_no_other_calendar(paribus, feed, tmp_path):
    (tmp_path / "own.ics").write_bytes(calendar(meeting(5)))
    paribus("calendar", "add", "feed", feed.url)
    paribus("start")
    feed.open.clear()
    feed.body = calendar(meeting(3))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(ask, "calendars/sync", name="feed")
        paribus("calendar", "add", "own", tmp_path / "own.ics")
        ask("calendars/sync", local_only=True)
        assert (days(paribus), waiting.done()) == ([2, 5], False)
        feed.open.set()
        assert SECRET not in json.dumps(waiting.result())
    assert days(paribus) == [3, 5]
    assert SECRET not in paribus.home.log_file.read_text()
