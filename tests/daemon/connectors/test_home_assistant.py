import json
from contextlib import closing
from datetime import timedelta

from brokers import Mosquitto
from calendar_files import configure, write_calendar

from paribus.cli.connection import Connection
from paribus.config.editing import edit_settings
from paribus.config.endpoint import Endpoint
from paribus.daemon.wire import Packet

THERAPY = ("20270301T100000", "20270301T110000", "Therapy")


def overhear(computer):
    packets = []
    connection = computer.world.shared_bus.connect(["#"], packets.append)
    computer.world.run(connection.__aenter__())
    return packets, connection


def states(packets):
    return [json.loads(packet.payload) for packet in packets if packet.topic.endswith("/state")]


def test_nothing_is_sent_by_default(computer, tmp_path):
    packets, _keep = overhear(computer)
    configure(
        computer, calendars={"work": {"source": str(write_calendar(tmp_path / "a.ics", THERAPY))}}
    )
    computer.world.advance(timedelta(hours=3))
    assert packets == []


def test_the_entities_follow_the_day_without_titles(computer, tmp_path):
    packets, _keep = overhear(computer)
    file = write_calendar(tmp_path / "a.ics", THERAPY)
    configure(
        computer, calendars={"work": {"source": str(file)}}, home_assistant={"host": "localhost"}
    )
    first = {
        "next": "2027-03-01T09:00:00+00:00",
        "title": "Meeting",
        "busy": "OFF",
        "invitations": 0,
    }
    assert states(packets)[-1] == first
    computer.world.advance(timedelta(minutes=61))
    assert states(packets)[-1] == first | {"next": None, "title": None, "busy": "ON"}
    file.unlink()
    computer.world.advance(timedelta(hours=2))
    assert states(packets)[-1]["busy"] is None
    assert not any(b"Therapy" in packet.payload for packet in packets)


def test_it_announces_itself_again_when_home_assistant_restarts(computer):
    configure(computer, home_assistant={"host": "localhost"})
    packets, _keep = overhear(computer)
    computer.world.shared_bus.publish(Packet("homeassistant/status", b"online"))
    computer.world.settle()
    (discovery,) = [p for p in packets if p.topic == "homeassistant/device/paribus/config"]
    components = json.loads(discovery.payload)["components"]
    assert discovery.retain and components.keys() == states(packets)[-1].keys()
    assert all({"platform", "unique_id"} <= entity.keys() for entity in components.values())


def test_a_real_broker_sees_it_come_and_go(paribus, tmp_path):
    with Mosquitto(tmp_path) as broker:
        with edit_settings(paribus.home) as settings:
            settings["home_assistant"] = {"host": "127.0.0.1", "port": broker.port}
        endpoint = Endpoint("127.0.0.1", broker.port, prefix="")
        with closing(Connection(endpoint, ["paribus-home/paribus/status"])) as connection:
            paribus("start")
            assert connection.receive(30)[1] == b"online"
            paribus("stop")
            while (payload := connection.receive(30)[1]) == b"online":
                pass
            assert payload == b"offline"
