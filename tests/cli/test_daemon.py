"""The daemon as a real process."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import trustme
from brokers import Mosquitto, need, wait_until
from installed import PROCESS

from paribus.cli.client import ask
from paribus.config.editing import edit_settings
from paribus.config.locks import claims

TUESDAY = ("--from", "2027-03-02", "--to", "2027-03-03")


def run(*arguments):
    return subprocess.Popen(
        [*PROCESS, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def test_it_runs_once_and_stops_cleanly_on_sigterm(paribus):
    assert paribus.json("status")["running"] is False
    with run("run") as daemon:
        assert "running" in daemon.stdout.readline()
        status = paribus.json("status")
        assert status["running"] and status["mqtt"]["port"] and not status["faults"]
        with run("run") as second:
            assert second.wait() == 1 and "already runs" in second.stderr.read()
        daemon.terminate()
        assert (daemon.wait(), daemon.stderr.read()) == (0, "")
    assert paribus.json("status")["running"] is False


def test_the_booking_and_its_lesson_outlive_kill_9(paribus):
    paribus("start")
    later = ("suggest", "--all", "--from", "2027-03-16", "--to", "2027-03-17")
    untaught = paribus.json(*later)
    offer = paribus.json("suggest", *TUESDAY)
    paribus("book", "3")
    taught = paribus.json(*later)
    os.kill(claims(paribus.home)["agenda"], signal.SIGKILL)
    wait_until(lambda: not claims(paribus.home))
    paribus("start")
    assert paribus.json("busy", *TUESDAY) == [{key: offer[2][key] for key in ("start", "end")}]
    assert paribus.json(*later) == taught != untaught


def test_a_command_cut_off_by_a_crash_takes_effect_once(paribus):
    paribus("start")
    daemon = claims(paribus.home)["agenda"]
    os.kill(daemon, signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        booking = pool.submit(ask, "agenda/book", start="2027-03-02T09:00:00Z")
        wait_until(booking.running)
        os.kill(daemon, signal.SIGKILL)
        assert booking.result()["start"] == "2027-03-02T09:00:00Z"
    assert len(list(paribus.home.path.rglob("*.ics"))) == 1


def test_commands_that_race_each_other_and_the_daemon_book_a_time_once(paribus):
    racers = [run("book", "2027-03-02T09:00:00Z") for _ in range(3)]
    paribus("start")
    errors = [racer.communicate()[1] for racer in racers]
    assert sorted("clashes" in error for error in errors) == [False, True, True]
    assert sorted(racer.returncode for racer in racers) == [0, 1, 1]


def test_services_run_apart_on_an_outside_broker_with_tls(paribus, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "tls.pem"
    )
    (tmp_path / "secret").write_text("sesame\n")
    subprocess.run(
        [need("mosquitto_passwd"), "-c", "-b", tmp_path / "users", "me", "sesame"], check=True
    )
    lines = (
        f"certfile {tmp_path}/tls.pem\nkeyfile {tmp_path}/tls.pem\npassword_file {tmp_path}/users"
    )
    with Mosquitto(tmp_path, lines) as broker:
        with edit_settings(paribus.home) as settings:
            settings["broker"] = {
                "host": "127.0.0.1",
                "port": broker.port,
                "username": "me",
                "prefix": "homes/me",
            }
            settings["broker"].update(
                ca_file=f"{tmp_path}/ca.pem", password_file=f"{tmp_path}/secret"
            )
        with run("run", "--only", "agenda") as agenda, run("run", "--only", "calendars") as other:
            try:
                assert all(f":{broker.port}" in each.stdout.readline() for each in (agenda, other))
                broker.kill()
                broker.start()
                paribus("book", "tomorrow at 10am")
                wait_until(lambda: list(paribus.home.path.rglob("*.ics")))
            finally:
                paribus("stop")


def test_status_names_a_bad_edit_that_the_daemon_works_around(paribus):
    paribus("start")
    assert paribus.json("status")["faults"] == []
    with paribus.home.settings_file.open("a") as file:
        file.write("timezon = 1\n")
    (fault,) = paribus.json("status")["faults"]
    assert "timezon" in fault and paribus.json("busy", *TUESDAY) == []


def test_a_damaged_database_is_named_and_left_as_it_is(paribus):
    paribus("busy", *TUESDAY)
    database = paribus.home.database("agenda")
    database.write_bytes(b"rubbish" * 1000)
    for command in (["busy", *TUESDAY], ["start"]):
        assert f"{database} is damaged" in paribus.fails(*command)
    assert "damaged" in paribus("status")
    assert database.read_bytes() == b"rubbish" * 1000
