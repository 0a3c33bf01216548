"""Real daemons, the sample Mosquitto configuration, and a real SMTP server."""

import os
import re
import signal
import subprocess
from contextlib import ExitStack
from importlib.resources import files

import pytest
from brokers import Mosquitto, need, wait_until
from installed import Paribus
from invitation_mail import eml, event, itip_of
from mail_servers import PASSWORD, USER, Credentials, SmtpServer

from paribus.config.editing import edit_settings
from paribus.config.locks import claims

GUEST = "guest@example.com"
TUESDAY = ("--from", "2027-03-09", "--to", "2027-03-10")


@pytest.fixture
def credentials(tmp_path):
    return Credentials(tmp_path)


@pytest.fixture
def broker(tmp_path, credentials):
    """The sample, with its folder and its port replaced."""
    config = files("paribus.config")
    (tmp_path / "mosquitto.acl").write_text((config / "mosquitto.acl").read_text())
    credentials.certificate.cert_chain_pems[0].write_to_path(tmp_path / "server.pem")
    credentials.certificate.private_key_pem.write_to_path(tmp_path / "server.key")
    (tmp_path / "passwords").touch(mode=0o600)
    for name in "abc":
        add = [need("mosquitto_passwd"), "-b", tmp_path / "passwords", name, PASSWORD]
        subprocess.run(add, check=True)
    sample = (
        (config / "mosquitto.conf").read_text().replace("/etc/mosquitto/paribus", str(tmp_path))
    )
    with Mosquitto(tmp_path, re.sub(r"(?m)^listener .*", "", sample)) as broker:
        yield broker


class Person(Paribus):
    def run(self, *arguments, input=""):
        os.environ["PARIBUS_HOME"] = str(self.home.path)  # the `paribus` fixture restores it
        return super().run(*arguments, input=input)

    def waits_to_answer(self):
        return any(meeting["needs_answer"] for meeting in self.json("meeting", "list"))


def test_three_daemons_and_a_mail_guest_agree_though_one_is_killed(
    paribus, broker, credentials, tmp_path
):
    a, b, c = people = [Person(tmp_path / name) for name in "abc"]
    with ExitStack() as stack:
        smtp = stack.enter_context(SmtpServer(credentials))
        for name, person in zip("abc", people, strict=True):
            person("init", "--me", f"{name}@example.org", "--tz", "Europe/Paris")
            person("peer", "broker", *credentials.flags(broker.port), "--username", name)
        with edit_settings(a.home) as settings:
            settings["mail"] = {"smtp": credentials.account(smtp.port, username=USER)}
        for guest in (b, c):
            guest("peer", "add", a("peer", "code"))
            a("peer", "add", guest("peer", "code"))
        b("book", "tuesday 9 march 9:00-13:00", "--title", "Dentist")
        c("book", "tuesday 9 march 14:00-18:00")
        for person in people:
            stack.callback(person, "stop")
            person("start")

        request = f'set up "Budget" for an hour on 9 march with b, c and {GUEST}'
        assert "Go ahead?" in a.chat(request, "yes")
        wait_until(b.waits_to_answer)
        wait_until(c.waits_to_answer)
        os.kill(claims(c.home)["agenda"], signal.SIGKILL)
        wait_until(lambda: not claims(c.home))
        a("meeting", "accept")
        b.chat("accept meeting 1")
        assert "held" in c.fails("book", "tuesday 9 march at 13:00")
        c("start")
        c("meeting", "accept", "budget")

        ((recipients, invitation),) = wait_until(lambda: smtp.received)
        method, invited = itip_of(invitation)
        assert (recipients, method, invited["SUMMARY"]) == ([GUEST], "REQUEST", "Budget")
        accepted = f"ATTENDEE;PARTSTAT=ACCEPTED:mailto:{GUEST}"
        answer = event("0309T13", uid=invited["UID"], organizer="a@example.org", guests=[accepted])
        (tmp_path / "reply.eml").write_bytes(eml(answer, method="REPLY", author=GUEST))
        a("inbox", "add", tmp_path / "reply.eml")
        wait_until(lambda: "Everyone has agreed" in a("meeting", "list"))
        for person in people:
            wait_until(lambda one=person: one.json("meeting", "list")[0]["start"])
            assert person.json("meeting", "list")[0]["start"] == "2027-03-09T12:00:00Z"
            assert not person.json("status")["faults"]
        shared = b.chat("what did you share?")
        assert "to a@example.org: ranks 1. Tue 9 March" in shared and "Dentist" not in shared


def test_the_sample_keeps_each_user_to_her_own_topics(broker, credentials):
    def client(program, user, *arguments):
        where = ["-h", "127.0.0.1", "-p", str(broker.port), "--cafile", credentials.ca_file]
        return [need(program), *where, "-u", user, "-P", PASSWORD, *arguments]

    def publish(user, topic):
        subprocess.run(client("mosquitto_pub", user, "-q", "1", "-t", topic, "-m", "x"), check=True)

    listening = client("mosquitto_sub", "b", "-t", "#", "-F", "%t", "-C", "1", "-W", "20")
    with subprocess.Popen(listening, stdout=subprocess.PIPE, text=True) as b:
        while b.poll() is None:
            publish("a", "paribus-peers/c/a")  # not for b
            publish("a", "paribus-peers/b/c")  # in another's name
            publish("a", "paribus-peers/b/a")
        assert b.stdout.read() == "paribus-peers/b/a\n"
    stranger = client("mosquitto_pub", "stranger", "-t", "paribus-peers/b/stranger", "-m", "x")
    assert subprocess.run(stranger, capture_output=True).returncode != 0
