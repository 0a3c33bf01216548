"""One contract, for every transport."""

import asyncio
from contextlib import asynccontextmanager

import aiomqtt
import pytest
from brokers import Mosquitto

from paribus.config.broker import BrokerSettings
from paribus.config.endpoint import Endpoint
from paribus.config.home import Home
from paribus.daemon.broker import embedded_broker
from paribus.daemon.bus import MemoryBus
from paribus.daemon.mqtt import MqttBus
from paribus.daemon.wire import Packet


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path)
    home.create()
    return home


@pytest.fixture(params=["memory", "embedded", "mosquitto"])
async def bus(request, home):
    if request.param == "memory":
        yield MemoryBus()
    elif request.param == "embedded":
        async with embedded_broker(home, BrokerSettings()) as endpoint:
            yield MqttBus(lambda: endpoint)
    else:
        with Mosquitto(home.path) as broker:
            yield MqttBus(lambda: Endpoint("127.0.0.1", broker.port))


@asynccontextmanager
async def client(bus, *filters):
    received, connected = asyncio.Queue(), asyncio.Event()
    async with bus.connect(filters, received.put_nowait, connected.set) as publish:
        await connected.wait()
        connected.clear()
        yield publish, received, connected


async def test_packets_arrive_whole_and_in_order(bus):
    packets = [Packet("a/b", f"é{n}".encode() * (1 + n * 500)) for n in range(50)]
    async with client(bus, "a/b") as (_, received, _), client(bus) as (publish, _, _):
        for packet in packets:
            publish(packet)
        assert [await received.get() for _ in packets] == packets


async def test_a_filter_takes_its_own_topics_only(bus):
    async with client(bus, "a/#", "c") as (publish, received, _):
        for topic in ("ab/x", "a/x", "c/x", "b/a", "a/x/y", "c"):
            publish(Packet(topic, b"."))
        assert [(await received.get()).topic for _ in range(3)] == ["a/x", "a/x/y", "c"]


async def test_every_subscriber_gets_a_copy(bus):
    async with client(bus, "a") as (publish, one, _), client(bus, "#") as (_, other, _):
        publish(Packet("a", b"1"))
        assert await one.get() == await other.get() == Packet("a", b"1")


async def test_a_newcomer_gets_nothing_old_even_if_it_was_retained(bus):
    async with client(bus, "a") as (publish, early, _):
        publish(Packet("a", b"old", retain=True))
        await early.get()
        async with client(bus, "a") as (_, late, _):
            publish(Packet("a", b"new"))
            assert (await late.get()).payload == b"new"


async def test_it_subscribes_again_when_the_broker_comes_back(tmp_path):
    with Mosquitto(tmp_path) as broker:
        bus = MqttBus(lambda: Endpoint("127.0.0.1", broker.port))
        async with client(bus, "a") as (publish, received, connected):
            broker.kill()
            broker.start()
            await connected.wait()
            publish(Packet("a", b"again"))
            assert (await received.get()).payload == b"again"


@pytest.mark.parametrize("credentials", [{}, {"username": "paribus", "password": "guess"}])
async def test_the_embedded_broker_gives_nothing_without_the_password(home, credentials):
    async with embedded_broker(home, BrokerSettings()) as endpoint:
        assert endpoint.host == "127.0.0.1"
        assert home.password_file.stat().st_mode & 0o077 == 0
        with pytest.raises(aiomqtt.MqttError):
            async with aiomqtt.Client(endpoint.host, endpoint.port, timeout=5, **credentials):
                pass


async def test_the_embedded_broker_comes_back_on_its_last_port(home):
    async with embedded_broker(home, BrokerSettings()) as first:
        pass
    async with embedded_broker(home, BrokerSettings()) as second:
        assert second == first


async def test_a_huge_packet_costs_only_its_senders_connection(home):
    async with embedded_broker(home, BrokerSettings()) as endpoint:
        bus = MqttBus(lambda: endpoint)
        async with client(bus, "a") as (_, received, _), client(bus) as (publish, _, connected):
            publish(Packet("a", bytes(9_000_000)))
            await connected.wait()
            publish(Packet("a", b"small"))
            assert (await received.get()).payload == b"small"
