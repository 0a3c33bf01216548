import mailbox
from email import message_from_bytes, policy

import pytest
from invitation_mail import GENUINE, SERVER, eml, event, letter


@pytest.fixture
def invite(paribus, tmp_path):
    def add(*events):
        (tmp_path / "mail.eml").write_bytes(eml(*events))
        return paribus("inbox", "add", tmp_path / "mail.eml")

    return add


def test_the_chat_lists_answers_asks_and_undoes(paribus, invite):
    invite(event())
    invite(event("0303T15", uid="other", title="Kick-off"))
    said = paribus.chat(
        "any invitations?",
        "1",
        "yes",
        "decline the kick-off",
        "2",
        "undo 1",
        "propose thursday at 10 for 1",
        "what have you done?",
    )
    expected = [
        "Advice: accept",
        'Accepted "Review"',
        "Am I missing something?",
        "New firm rule",
        "Undone: Accepted",
        "Proposed Thu 4 March 10:00–11:00",
        "you: Declined",
    ]
    places = [said.index(text) for text in expected]
    assert places == sorted(places)


def test_a_grant_is_previewed_first_and_acts_on_a_maildir_without_the_daemon(paribus, tmp_path):
    folder = mailbox.Maildir(tmp_path / "mail")
    paribus("mail", "maildir", tmp_path / "mail")
    paribus("mail", "trust", SERVER)
    folder.add(eml(event(), results=[GENUINE]))
    assert [item["id"] for item in paribus.json("inbox", "list")] == ["1"]
    unconfirmed = paribus.run("grant", "add", "accept", "example.com")
    assert (unconfirmed.returncode, paribus.json("grant", "list")) == (1, [])
    said = paribus.chat("accept from example.com when nothing clashes", "yes")
    assert said.index("would have acted 1 time") < said.index("Grant 1")
    folder.add(eml(event("0303T15", uid="other"), results=[GENUINE]))
    assert [item["id"] for item in paribus.json("inbox", "list")] == ["1"]
    assert [line["by"] for line in paribus.json("log", "--granted")] == ["grant 1"]


def test_mistakes_get_one_line(paribus, tmp_path):
    assert "No such file" in paribus.fails("inbox", "add", tmp_path / "none.eml")
    assert "not a file" in paribus.fails("inbox", "add", tmp_path)
    assert "No item" in paribus.fails("inbox", "accept", "7")
    assert "Maildir" in paribus.fails("mail", "maildir", tmp_path)
    assert "No mail account" in paribus.fails("mail", "check")


def test_a_title_cannot_steer_the_terminal(invite):
    said = invite(event(title="\x1b[2J[bold]Hello\\n2. Forged item"))
    assert "\x1b" not in said
    assert len(said.splitlines()) == 2


@pytest.mark.parametrize("form", ["mbox", "forwarded", "attached", "emlx"])
def test_every_invitation_in_a_file_is_read(paribus, tmp_path, form):
    mails, outer = [eml(event()), eml(event("0303T15", uid="other"))], letter("For you.")
    if form == "mbox":
        separator = b"\nFrom colleague@example.org Mon Feb  1 09:00:00 2027\n"
        raw = b"".join(separator + mail for mail in (*mails, outer.as_bytes()))
    else:
        for mail in mails:
            if form == "attached":
                outer.add_attachment(mail, "application", "octet-stream", filename="Mail.EML")
            else:
                outer.add_attachment(message_from_bytes(mail, policy=policy.default))
        raw = b"1234    \n" * (form == "emlx") + outer.as_bytes()
    (tmp_path / "saved").write_bytes(raw)
    assert paribus.json("inbox", "add", tmp_path / "saved")["items"] == ["1", "2"]
