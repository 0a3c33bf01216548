import mailbox
import smtplib
from datetime import timedelta

import pytest
from invitation_mail import GENUINE, ME, ORGANIZER, User, eml, event, itip_of, letter
from mail_servers import PASSWORD, Credentials, Dovecot, SmtpServer
from pydantic import ValidationError

from paribus.config.refusal import Refusal
from paribus.config.settings import Settings
from paribus.daemon.connectors.mail import sources
from paribus.daemon.connectors.mail.checks import check_mail
from paribus.daemon.messages.agenda import Undo
from paribus.daemon.messages.grants import AddGrant, ReadLog
from paribus.daemon.messages.mail import CheckMail, SendMail

MINUTE = timedelta(minutes=1)


@pytest.fixture(scope="module")
def credentials(tmp_path_factory):
    return Credentials(tmp_path_factory.mktemp("credentials"))


@pytest.fixture(scope="module")
def dovecot(credentials):
    with Dovecot(credentials) as server:
        yield server


@pytest.fixture
def smtp(credentials):
    with SmtpServer(credentials) as server:
        yield server


@pytest.fixture
def sender(world, credentials, smtp):
    """A user who has just accepted an invitation."""
    user = User(world, {"smtp": credentials.account(smtp.port)})
    user.join(event())
    return user


def checked(**mail):
    return next(check_mail(Settings(me=ME, timezone="UTC", mail=mail)))[1:]


def test_imap_brings_each_invitation_once_and_marks_nothing_read(world, credentials, dovecot):
    big = eml(event("0303T10", "DESCRIPTION:" + "x" * 300_000, uid="big"), encoding="base64")
    dovecot.deliver(letter("Hello").as_bytes(), eml(event(None)), eml(event()), big)
    user = User(world, {"imap": credentials.account(dovecot.port)})
    assert [item.uid for item in user.inbox()] == ["review", "big"]
    dovecot.deliver(eml(event("0304T10", uid="later")))
    world.advance(2 * MINUTE)
    user.computer.restart()
    assert (len(user.inbox()), len(user.notices)) == (3, 1)
    assert b"\\Seen" not in dovecot.flags()


def test_imap_starts_over_when_the_folder_is_replaced(world, credentials, dovecot):
    dovecot.deliver(eml(event(uid="a")), eml(event(uid="b")), folder="Réunions")
    account = credentials.account(dovecot.starttls_port, security="starttls", folder="Réunions")
    user = User(world, {"imap": account})
    with dovecot.client() as client:
        client.delete_folder("Réunions")
    dovecot.deliver(folder="Réunions")
    user.ask(CheckMail())
    dovecot.deliver(eml(event(uid="c")), folder="Réunions")
    assert user.ask(CheckMail()).text == "3 items in your inbox."


def test_a_maildir_is_read_without_being_changed(world, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "BATCH", 2)
    folder = mailbox.Maildir(tmp_path / "mail")
    for uid in "abcde":
        folder.add(eml(event(uid=uid)))
    before = sorted((tmp_path / "mail").rglob("*"))
    user = User(world, {"maildir": str(tmp_path / "mail")})
    assert len(user.inbox()) == 5
    assert sorted((tmp_path / "mail").rglob("*")) == before
    folder.add(eml(event(None)))
    world.advance(2 * MINUTE)
    for file in (tmp_path / "mail/new").iterdir():
        file.rename(tmp_path / "mail/cur" / f"{file.name}:2,S")
    world.advance(2 * MINUTE)
    assert [text for text in user.notices if "no DTSTART" in text] == user.notices[-1:]


def test_an_account_that_keeps_failing_is_reported_once(world, tmp_path):
    user = User(world, {"maildir": str(tmp_path / "gone")})
    world.advance(20 * MINUTE)
    (notice,) = user.notices
    assert "not a readable Maildir" in notice
    with pytest.raises(Refusal, match="Maildir"):
        user.ask(CheckMail())


@pytest.mark.parametrize("kind", ["imap", "smtp"])
def test_the_doctor_says_how_to_mend_an_account(request, credentials, kind):
    port = request.getfixturevalue("dovecot" if kind == "imap" else "smtp").port
    assert checked(**{kind: credentials.account(port)})[0]
    for change, advice in [
        ({"ca_file": None}, "is not trusted"),
        ({"host": "localhost"}, "is not trusted"),
        ({"password_command": "echo wrong"}, "app password"),
    ]:
        works, text = checked(**{kind: credentials.account(port, **change)})
        assert not works
        assert advice in text
        assert PASSWORD not in text and "wrong" not in text


def test_a_password_never_goes_in_the_clear(credentials):
    with SmtpServer(credentials, "none") as plain:
        assert (
            "no STARTTLS" in checked(smtp=credentials.account(plain.port, security="starttls"))[1]
        )
        assert "starttls" in checked(smtp=credentials.account(plain.port))[1]
    with SmtpServer(credentials, "starttls") as upgraded:
        assert checked(smtp=credentials.account(upgraded.port, security="starttls"))[0]
    with pytest.raises(ValidationError, match="on this computer"):
        Settings(me=ME, timezone="UTC", mail={"smtp": {"host": "example.org", "security": "none"}})


def test_a_reply_waits_and_then_goes_once_across_restarts(world, sender, smtp):
    world.advance(MINUTE / 2)
    sender.computer.restart()
    assert (smtp.received, sender.busy()) == ([], ["0302T10"])
    world.advance(MINUTE)
    sender.computer.restart()
    world.advance(10 * MINUTE)
    ((recipients, message),) = smtp.received
    assert (recipients, itip_of(message)[0]) == ([ORGANIZER], "REPLY")
    assert sender.ask(ReadLog()).lines[-1].text.startswith('Sent "Accepted: Review"')
    assert "Too late" in sender.ask(Undo()).text
    assert sender.busy() == ["0302T10"]


def test_undo_stops_the_reply(world, sender, smtp):
    sender.ask(Undo())
    world.advance(10 * MINUTE)
    assert (smtp.received, sender.busy()) == ([], [])


def test_only_the_last_answer_goes_and_none_to_a_cancelled_event(world, sender, smtp):
    sender.answer("decline", "1")
    sender.join(event("0303T10", uid="short-lived"))
    sender.receive(eml(event(None, uid="short-lived", sequence=1), method="CANCEL"))
    world.advance(10 * MINUTE)
    assert [message["Subject"] for _, message in smtp.received] == ["Declined: Review"]


def test_a_granted_reply_is_stopped_by_a_clash_that_appears_while_it_waits(
    world, credentials, smtp
):
    user = User(world, {"smtp": credentials.account(smtp.port)})
    user.ask(AddGrant(action="accept", whom="example.com"))
    user.receive(eml(event(), results=[GENUINE]))
    user.join(event(uid="preferred", title="Preferred"))
    world.advance(10 * MINUTE)
    assert [message["Subject"] for _, message in smtp.received] == ["Accepted: Preferred"]
    assert [item.uid for item in user.inbox()] == ["review"]


def test_the_same_key_never_goes_twice(world, credentials, smtp):
    user = User(world, {"smtp": credentials.account(smtp.port)})
    for _ in range(2):
        user.ask(SendMail(key="once", to=[ORGANIZER], subject="Hello"))
    assert len(smtp.received) == 1


def test_a_busy_server_is_tried_again(world, sender, smtp):
    smtp.answers += ["451 Later", "451 Later"]
    world.advance(10 * MINUTE)
    assert (len(smtp.received), sender.drafts()) == (1, [])
    assert sum("keep trying" in notice for notice in sender.notices) == 1


@pytest.mark.parametrize(("answer", "told"), [("550 No", "did not go"), (None, "may not have")])
def test_a_refused_or_doubtful_mail_is_not_sent_again(world, sender, smtp, answer, told):
    smtp.answers.append(answer)
    world.advance(120 * MINUTE)
    assert (len(smtp.received), len(sender.drafts())) == (answer is None, 1)
    assert told in sender.notices[-1]


def test_a_fault_between_sending_and_committing_does_not_send_twice(
    world, sender, smtp, monkeypatch
):
    quit_, db = smtplib.SMTP.quit, sender.computer.store("mail").db

    def fill_the_disk(client):
        monkeypatch.undo()
        quit_(client)
        db.execute("CREATE TABLE filler (bytes)")
        db.execute("PRAGMA max_page_count = 1")
        try:
            db.execute("INSERT INTO filler VALUES (zeroblob(1000000))")
        finally:
            db.execute("PRAGMA max_page_count = 1000000")

    monkeypatch.setattr(smtplib.SMTP, "quit", fill_the_disk)
    world.advance(MINUTE)
    sender.computer.restart()
    world.advance(10 * MINUTE)
    assert len(smtp.received) == 1
    assert "may not have gone" in sender.notices[-1]
