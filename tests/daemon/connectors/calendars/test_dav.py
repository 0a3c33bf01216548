import pytest
from caldav.collection import Calendar
from calendar_servers import PASSWORD, feed_server, radicale_server
from calendar_texts import calendar, meeting

from paribus.cli.client import ask
from paribus.daemon.connectors.calendars import network
from paribus.daemon.connectors.calendars.dav import Unreadable, _require_encryption


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with radicale_server(tmp_path_factory.mktemp("radicale")) as server:
        server.create("other")
        yield server


@pytest.fixture
def name(server, request):
    """A calendar of its own, with one event that Paribus did not write."""
    name = request.node.name[5:45]
    server.create(name)
    server.phone.put(f"{name}/my own@event.ics", content=calendar(meeting(2))).raise_for_status()
    return name


def adding(server, *options, url=None):
    account = ("--username", "me", "--password-file", server.password_file)
    return "calendar", "add", "dav", url or server.url, *account, *options


def days(paribus):
    spans = paribus.json("busy", "--from", "2027-03-01", "--to", "2027-04-01")
    return [int(span["start"][8:10]) for span in spans]


def write(uid, day, origin="booking"):
    times = {"start": f"2027-03-{day:02}T09:00:00Z", "end": f"2027-03-{day:02}T10:00:00Z"}
    people = ["colleague@example.org"]
    ask("calendars/write", uid=uid, title="Secret", origin=origin, attendees=people, **times)


def copy_of(server, name, uid):
    [found] = [item for item in server.events(name).items() if f"UID:{uid}\n" in item[1]]
    return found


def edit_on_phone(server, name, uid):
    file, text = copy_of(server, name, uid)
    server.phone.put(f"{name}/{file}", content=text.replace("Busy", "Mine")).raise_for_status()


def test_discovery_names_the_calendars_to_choose_from(paribus, server, name):
    assert "other" in paribus.fails(*adding(server))
    assert "Read 1 event" in paribus(*adding(server, "--collection", name))
    assert "signed in, 1 found" in paribus("doctor")


def test_a_wrong_address_is_named(paribus, server):
    with feed_server(b"") as website:
        assert "no CalDAV server" in paribus.fails(*adding(server, url=website.url))
    assert "refused the connection" in paribus.fails(*adding(server, url=website.url))


def test_only_what_changed_on_the_server_is_fetched(paribus, server, name, monkeypatch):
    server.phone.put(f"{name}/b.ics", content=calendar(meeting(3)))
    paribus(*adding(server, url=f"{server.url}/me/{name}/"))
    fetched, multiget = [], Calendar.multiget
    monkeypatch.setattr(Calendar, "multiget", lambda c, u: fetched.extend(u) or multiget(c, u))
    server.phone.put(f"{name}/c.ics", content=calendar(meeting(4)))
    server.phone.delete(f"{name}/my own@event.ics")
    paribus("sync")
    assert (days(paribus), len(fetched)) == ([3, 4], 1)


def test_an_expired_sync_token_still_finds_deletions(paribus, server, name):
    server.phone.put(f"{name}/b.ics", content=calendar(meeting(3)))
    paribus(*adding(server, "--collection", name))
    for token in server.folder.glob(f"collection-root/me/{name}/.Radicale.cache/sync-token/*"):
        token.unlink()
    server.phone.delete(f"{name}/b.ics")
    paribus("sync")
    assert days(paribus) == [2]


def test_nothing_is_written_unless_the_calendar_is_named_for_it(paribus, server, name):
    paribus(*adding(server, "--collection", name))
    write("b", 5)
    paribus("sync")
    assert len(server.events(name)) == 1


def test_copies_are_generic_and_follow_their_events(paribus, server, name):
    paribus(*adding(server, "--collection", name, "--write"))
    write("b", 5)
    write("b", 6)
    write("t", 9, "task")
    _, text = copy_of(server, name, "b")
    assert "20270306" in text and "SUMMARY:Busy" in text
    assert "Secret" not in text and "colleague" not in text
    assert days(paribus) == [2, 6]
    ask("calendars/erase", uid="b")
    assert (days(paribus), len(server.events(name)), server.events("other")) == ([2], 2, {})


def test_a_change_made_on_the_phone_is_never_overwritten(paribus, server, name, capsys):
    paribus(*adding(server, "--collection", name, "--write"))
    write("b", 5)
    edit_on_phone(server, name, "b")
    before = server.events(name)
    write("b", 6)
    assert "changed elsewhere" in capsys.readouterr().err
    write("b", 7)
    ask("calendars/erase", uid="b")
    write("day-2", 8, "invitation")
    ask("calendars/erase", uid="day-2")
    assert server.events(name) == before


def test_a_write_that_fails_is_made_later(paribus, server, name):
    paribus(*adding(server, "--collection", name, "--write", "--titles"))
    server.password_file.write_text("wrong-password")
    try:
        write("b", 5)
        line = paribus.fails("sync")
    finally:
        server.password_file.write_text(PASSWORD)
    assert "app password" in line and "wrong-password" not in line
    paribus("sync")
    assert "SUMMARY:Secret" in copy_of(server, name, "b")[1]
    files = [path for path in paribus.home.path.rglob("*") if path.is_file()]
    assert not [file for file in files if PASSWORD.encode() in file.read_bytes()]


def test_taking_back_the_only_event_is_not_a_sudden_emptiness(paribus, server, name):
    server.phone.delete(f"{name}/my own@event.ics")
    paribus(*adding(server, "--collection", name, "--write"))
    write("b", 5)
    ask("calendars/erase", uid="b")
    assert days(paribus) == []


def test_an_event_that_the_server_refuses_holds_up_nothing(paribus, server, name):
    paribus(*adding(server, "--collection", name, "--write"))
    times = {"start": "2027-03-04T09:00:00Z", "end": "2027-03-04T10:00:00Z"}
    broken = calendar(meeting(4, "RRULE:FREQ=OFTEN")).decode()
    ask("calendars/write", uid="i", title="", origin="invitation", ical=broken, **times)
    write("b", 5)
    assert "not copied there yet" in paribus("sync")
    assert days(paribus) == [2, 5]


def test_purge_removes_what_paribus_wrote_and_nothing_else(paribus, server, name):
    paribus(*adding(server, "--collection", name, "--write"))
    for day, uid in enumerate("abc", 5):
        write(uid, day)
    duplicate = copy_of(server, name, "a")[1].replace("UID:a", "UID:duplicated-on-the-phone")
    server.phone.put(f"{name}/duplicate.ics", content=duplicate).raise_for_status()
    edit_on_phone(server, name, "c")
    purged = paribus.json("calendar", "purge", "dav")
    assert (purged["removed"], purged["left"]) == (2, 1)
    assert paribus.json("calendar", "purge", "dav", "--edited")["removed"] == 1
    paribus("sync")
    assert sorted(server.events(name)) == ["duplicate.ics", "my own@event.ics"]


def test_a_password_is_never_sent_in_the_clear_to_another_computer():
    with pytest.raises(Unreadable, match="https"):
        _require_encryption("http://dav.example.org/")


def test_an_oversized_answer_is_refused_and_the_last_copy_stays(paribus, server, name, monkeypatch):
    paribus(*adding(server, "--collection", name))
    monkeypatch.setattr(network, "MAX_BYTES", 20_000)
    large = calendar(meeting(3, "DESCRIPTION:" + "x" * 50_000))
    server.phone.put(f"{name}/large.ics", content=large).raise_for_status()
    assert "larger than" in paribus.fails("sync")
    assert days(paribus) == [2]


def test_a_command_refreshes_a_stale_calendar(paribus, server, name, monkeypatch):
    paribus(*adding(server, "--collection", name))
    server.phone.put(f"{name}/new.ics", content=calendar(meeting(3))).raise_for_status()
    monkeypatch.setenv("PARIBUS_NOW", "2027-03-01T12:00:00Z")
    assert days(paribus) == [2, 3]
