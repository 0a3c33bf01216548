from datetime import timedelta

import pytest
from invitation_mail import GENUINE, ORGANIZER, SERVER, eml, event, itip_of

from paribus.config.refusal import Refusal
from paribus.daemon.messages.calendars import Sync
from paribus.daemon.messages.grants import (
    AddGrant,
    PreviewGrant,
    ReadLog,
    RevokeGrant,
    SeekGrant,
    WriteLog,
)
from paribus.daemon.messages.invitations import TakeBack
from paribus.daemon.messages.mail import AddMailFile
from paribus.skills.agenda.grants import MOST_A_DAY

ACCEPT = {"action": "accept", "whom": "Example.com"}


def test_a_grant_accepts_announces_logs_and_can_be_undone(user):
    user.ask(AddGrant(**ACCEPT))
    user.receive(eml(event(), results=[GENUINE]))
    assert (user.busy(), user.inbox(), len(user.drafts())) == (["0302T10"], [], 1)
    assert user.notices[-1].startswith('By grant 1: Accepted "Review"')
    (line,) = user.ask(ReadLog(granted_only=True)).lines
    assert (line.by, line.text[:17]) == ("grant 1", 'Accepted "Review"')
    assert not user.computer.state("agenda").preferences.taste.evidence
    user.ask(TakeBack(item="1"))
    assert (user.busy(), len(user.inbox()), user.drafts()) == ([], 1, [])


@pytest.mark.parametrize(
    "mail",
    [
        eml(event()),
        eml(event(), results=[GENUINE.replace(SERVER, "mx.example.net")]),
        eml(event(), results=[f"{SERVER}; spf=none", GENUINE]),
        eml(event(), author="other@example.com", results=[GENUINE]),
        eml(event(organizer="x@example.net"), results=[GENUINE]),
        eml(
            event(organizer="x@notexample.com"),
            author="x@notexample.com",
            results=[f"{SERVER}; dmarc=pass header.from=notexample.com"],
        ),
        eml(event("0302T22"), results=[GENUINE]),
    ],
    ids=[
        "no word",
        "other server",
        "forged word",
        "forwarded",
        "for another",
        "lookalike",
        "night",
    ],
)
def test_a_grant_needs_the_organiser_authenticated_by_the_own_server(user, mail):
    user.ask(AddGrant(**ACCEPT))
    user.receive(mail)
    assert (user.busy(), len(user.inbox()), user.drafts()) == ([], 1, [])


def test_a_file_is_never_authenticated(user, tmp_path):
    user.ask(AddGrant(**ACCEPT))
    (tmp_path / "a.eml").write_bytes(eml(event(), results=[GENUINE]))
    user.ask(AddMailFile(path=str(tmp_path / "a.eml")))
    assert user.busy() == []


def test_nothing_is_granted_while_a_calendar_is_in_doubt(user_with, tmp_path):
    user = user_with(event("0305T10", uid="other"))
    user.ask(AddGrant(**ACCEPT))
    (tmp_path / "work.ics").unlink()
    user.ask(Sync())
    user.receive(eml(event(), results=[GENUINE]))
    assert (len(user.inbox()), user.drafts()) == (1, [])


def test_each_grant_covers_only_its_own_action(user):
    user.ask(AddGrant(**ACCEPT))
    for uid in "ab":
        user.receive(eml(event(uid=uid), results=[GENUINE]))
    assert [item.uid for item in user.inbox()] == ["b"]
    user.ask(AddGrant(action="propose", whom=ORGANIZER))
    user.receive(eml(event(uid="c"), results=[GENUINE]))
    assert sorted(itip_of(draft)[0] for draft in user.drafts()) == ["COUNTER", "REPLY"]
    user.ask(RevokeGrant(grant="all"))
    user.receive(eml(event("0305T10", uid="d"), results=[GENUINE]))
    assert [item.uid for item in user.inbox()] == ["b", "d"]


def test_the_preview_shows_the_last_month_as_it_then_was(user, world):
    user.receive(eml(event("0420T10", uid="old"), results=[GENUINE]))
    world.advance(timedelta(days=31))
    user.receive(eml(event("0421T10", uid="a", title="First"), results=[GENUINE]))
    user.receive(eml(event("0422T10", uid="b", title="Second")))
    user.accept_all()
    text = user.ask(PreviewGrant(**ACCEPT)).text
    assert "would have acted 1 time:" in text
    first, second = text.splitlines()[2:]
    assert "First" in first and first.endswith(": accept")
    assert "Second" in second and "did not authenticate" in second


def test_another_service_seeks_its_own_kind_of_grant_up_to_a_daily_limit(user):
    wish = SeekGrant(action="agree", person=ORGANIZER, about="A meeting")
    assert user.ask(wish).grant is None
    user.ask(AddGrant(action="agree", whom="@example.com"))
    grants = [user.ask(wish).grant for _ in range(MOST_A_DAY)]
    assert (grants[0], grants[-1]) == ("1", None)
    user.ask(WriteLog(by="grant 1", text="Agreed."))
    assert user.ask(ReadLog()).text.endswith("grant 1: Agreed.")


def test_a_grant_must_name_someone(user):
    with pytest.raises(Refusal, match="neither a mail address nor a domain"):
        user.ask(AddGrant.model_construct(action="accept", whom="*"))
