"""Pairing, and what the peers connector lets in and out."""

import subprocess
import sys
from datetime import timedelta

import pytest
from colleagues import Assistant, pair
from hypothesis import given
from hypothesis import strategies as st

from paribus.config.refusal import Refusal
from paribus.daemon.connectors.peers.codes import Peer, read_code, write_code
from paribus.daemon.messages.peers import GetPairingCode, ListPeers, Pair, Unpair
from paribus.daemon.wire import Packet

PEER = Peer(address="a@example.org", mailbox="a%2Bwork", key="ab" * 32)


@pytest.fixture
def wire(world):
    """Every packet that the shared broker sees."""
    packets = []
    connection = world.shared_bus.connect(["#"], packets.append)
    world.run(connection.__aenter__())
    yield packets
    world.run(connection.__aexit__(None, None, None))


def deliver(world, assistant, packet):
    world.shared_bus.publish(packet)
    world.settle()
    return assistant.ask(ListPeers()).dropped


def test_a_code_survives_being_mailed():
    code = write_code(PEER)
    for form in (code, f'\ufeff "{code.upper()}".\r\n', f"{code[:40]}\r\n  {code[40:]}"):
        assert read_code(form) == PEER


@given(st.integers(0, 90), st.text(max_size=3), st.integers(0, 3))
def test_a_damaged_code_is_never_read_as_another(place, text, cut):
    code = write_code(PEER)
    try:
        assert read_code(code[:place] + text + code[place + cut :]) == PEER
    except Refusal as refusal:
        assert "code" in str(refusal)


def test_pairing_says_what_it_grants_and_never_replaces_a_key(world):
    a, b, impostor = (Assistant(world, name) for name in "abb")
    assert "ranks for up to 40" in a.ask(Pair(code=b.ask(GetPairingCode()).code)).text
    with pytest.raises(Refusal, match="paired under another code"):
        a.ask(Pair(code=impostor.ask(GetPairingCode()).code))
    with pytest.raises(Refusal, match="your own code"):
        a.ask(Pair(code=a.ask(GetPairingCode()).code))
    with pytest.raises(Refusal, match="no usable key"):
        a.ask(Pair(code=write_code(Peer(address="z@example.org", mailbox="z", key="00" * 32))))


def test_the_broker_sees_only_ciphertext_between_mailboxes(world, wire):
    a, b = pair(*(Assistant(world, name, grants=True) for name in "ab"))
    assert wire == []
    a.arrange(b)
    assert {p.topic for p in wire} == {f"{a.address}/{b.address}", f"{b.address}/{a.address}"}
    assert not any(word in p.payload for p in wire for word in (b"Budget", b"2027", b"rank"))
    assert len({len(packet.payload) for packet in wire}) <= 2


def test_replayed_forged_reflected_unpaired_and_oversized_packets_are_dropped(world, wire):
    a, b = pair(*(Assistant(world, name, grants=True) for name in "ab"))
    a.arrange(b)
    call = wire[0]
    answer = next(packet for packet in wire if packet.topic != call.topic)
    before = dict(b.calendar), b.meetings
    b.computer.restart()
    assert deliver(world, b, call) == {"repeated": 1}
    deliver(world, b, call._replace(payload=call.payload[:-1] + bytes([call.payload[-1] ^ 1])))
    deliver(world, b, call._replace(payload=b""))
    deliver(world, b, call._replace(payload=answer.payload))
    deliver(world, b, call._replace(topic=f"{b.address}/stranger@example.org"))
    dropped = deliver(world, b, Packet(call.topic, bytes(20_000)))
    assert dropped == {"repeated": 1, "forged": 3, "unpaired": 1, "oversized": 1}
    assert (b.calendar, b.meetings) == before
    b.ask(Unpair(address=a.address))
    pair(a, b)
    assert deliver(world, b, call)["repeated"] == 2
    world.clock.jump(world.now + timedelta(days=61))
    assert deliver(world, b, call)["out of date"] == 1


def test_a_letter_waits_until_the_other_side_has_paired_too(world):
    a, b = (Assistant(world, name, grants=True) for name in "ab")
    a.ask(Pair(code=b.ask(GetPairingCode()).code))
    uid = a.arrange(b)
    assert "not heard from yet, letters not yet delivered: 1" in a.ask(ListPeers()).text
    b.ask(Pair(code=a.ask(GetPairingCode()).code))
    world.advance(timedelta(seconds=10))
    assert b.start_of(uid)


def test_without_peers_a_command_loads_no_cryptography_or_planning(paribus):
    script = (
        "import sys; from paribus.cli.client import ask;"
        "ask('agenda/meetings'); print([m for m in sys.modules if 'nacl' in m or '.mdp' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
