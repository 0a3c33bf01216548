import json
import random
import sqlite3
from datetime import timedelta

import pytest
from ledger import SERVICES, Enter, Entered, ReadBooks, ReadTill

from paribus.config.refusal import Refusal
from paribus.config.settings import Settings
from paribus.daemon.store import Store
from paribus.daemon.wire import Packet

SETTINGS = Settings(me="me@example.org", timezone="Europe/Paris")


@pytest.fixture
def shop(world):
    return world.add(SETTINGS, SERVICES)


def raw(shop, topic, payload):
    """The replies to bytes that a client might send."""
    replies = []
    shop.listen("reply/#", lambda packet: replies.append(json.loads(packet.payload)))
    shop.bus.publish(Packet(topic, payload))
    shop.world.settle()
    return list(replies)


def forgive(shop):
    for service in ("till", "books"):
        shop.store(service).db.execute("DELETE FROM parked")


def test_a_command_sent_twice_takes_effect_once_and_is_answered_twice(shop):
    assert shop.ask(Enter(number=1), id="a").numbers == [1]
    shop.restart()
    assert shop.ask(Enter(number=1), id="a").numbers == [1]
    assert shop.ask(ReadTill()).numbers == shop.ask(ReadBooks()).numbers == [1]


def test_an_id_cannot_be_used_for_another_command(shop):
    shop.ask(Enter(number=1), id="a")
    with pytest.raises(Refusal, match="already used"):
        shop.ask(Enter(number=2), id="a")


def test_a_refusal_rolls_back_state_cache_and_events(shop):
    events = shop.follow(Entered)
    shop.ask(Enter(number=1))
    with pytest.raises(Refusal, match="Not this one"):
        shop.ask(Enter(number=2, how="refusing"))
    assert shop.state("till").last.get("number") == 1
    assert shop.ask(ReadTill()).numbers == shop.ask(ReadBooks()).numbers == [1]
    assert events == [Entered(number=1)]


def test_a_failing_handler_parks_its_message_and_blocks_nothing(shop):
    with pytest.raises(Refusal, match="changed nothing"):
        shop.ask(Enter(number=1, how="crashing"))
    shop.ask(Enter(number=666_666))
    shop.ask(Enter(number=2))
    assert [parked.type for parked in shop.parked()] == ["Enter", "Entered"]
    assert shop.ask(ReadBooks()).numbers == [2]
    forgive(shop)


def test_events_wait_for_a_service_that_is_down(shop):
    shop.restart(only=["till"])
    for number in range(5):
        shop.ask(Enter(number=number))
    shop.restart()
    shop.world.advance(timedelta(seconds=2))
    assert shop.ask(ReadBooks()).numbers == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("seed", range(5))
def test_delivery_is_exact_and_ordered_on_a_bus_that_loses_repeats_and_delays(world, seed):
    chance, delayed = random.Random(seed), []
    shop = world.add(SETTINGS, SERVICES)
    publish = shop.bus.publish

    def unreliable(packet):
        if not packet.topic.endswith("/deliver"):
            publish(packet)
            return
        delayed.extend([packet] * chance.choice([0, 1, 1, 2]))
        chance.shuffle(delayed)
        while delayed and chance.random() < 0.7:
            publish(delayed.pop())

    shop.bus.publish = unreliable
    shop.restart()
    for number in range(60):
        shop.ask(Enter(number=number))
        if chance.random() < 0.1:
            shop.restart()
    world.advance(timedelta(hours=1))
    assert shop.ask(ReadBooks()).numbers == list(range(60))


def test_a_wake_up_survives_a_restart_and_a_long_sleep(shop):
    shop.ask(Enter(number=7, how="tomorrow"))
    shop.world.advance(timedelta(hours=23))
    assert shop.ask(ReadTill()).numbers == []
    shop.stop()
    shop.world.clock.jump(shop.world.now + timedelta(days=7))
    shop.start()
    assert shop.ask(ReadTill()).numbers == [7]


def test_a_poll_repeats_until_cancelled_and_does_not_catch_up_after_sleep(shop):
    shop.ask(Enter(number=7, how="polling"))
    shop.world.advance(timedelta(minutes=2, seconds=1))
    shop.world.clock.jump(shop.world.now + timedelta(days=7))
    shop.world.advance(timedelta(seconds=1))
    shop.ask(Enter(number=0, how="cancelling"))
    shop.world.advance(timedelta(minutes=5))
    assert shop.ask(ReadTill()).numbers == [7, 7, 7]


def test_a_job_answers_the_request_that_was_deferred(shop):
    assert shop.ask(Enter(number=3, how="by job")).numbers == [9]
    with pytest.raises(Refusal, match="No negative"):
        shop.ask(Enter(number=-1, how="by job"))


def test_a_delegated_request_gets_the_other_services_answer(shop):
    shop.ask(Enter(number=1))
    assert shop.ask(Enter(number=5, how="by delegation")).numbers == [1]
    with pytest.raises(Refusal, match="closed"):
        shop.ask(Enter(number=-5, how="by delegation"))


def test_waiting_for_a_service_that_is_down_ends_with_patience(shop):
    assert shop.ask(Enter(number=1, how="after an audit")).numbers == [1]
    shop.restart(only=["till"])
    with pytest.raises(Refusal, match="No answer"):
        shop.ask(Enter(number=2, how="after an audit"), id="slow")
    shop.world.advance(timedelta(seconds=6))
    shop.restart()
    assert shop.ask(Enter(number=2, how="after an audit"), id="slow").numbers == [2]
    assert shop.ask(ReadTill()).numbers == [1, 2]


def test_a_reply_comes_with_its_request(shop):
    shop.ask(Enter(number=4, how="asking"))
    shop.ask(Enter(number=-4, how="asking"))
    last = shop.state("till").last
    assert (last.get("Entries"), last.get("Failure")) == (4, -4)


def test_new_settings_start_the_service_again(shop):
    shop.settings = SETTINGS.model_copy()
    shop.ask(ReadTill())
    assert shop.state("till").last.get("starts") == 2


@pytest.mark.parametrize(
    ("topic", "payload", "cause"),
    [
        ("till/enter", b"{nope", "not JSON"),
        ("till/enter", b"\xff\xfe", "not JSON"),
        ("till/enter", b"[" * 100_000, "not JSON"),
        ("till/enter", b"[1]", "JSON object"),
        ("till/enter", b"{}", "number: Field required"),
        ("till/enter", b'{"number": 1, "colour": 2}', "colour: not a known name"),
        ("till/enter", b'{"number": 1, "version": 2}', "version 2"),
        ("till/enter", b'{"number": 1, "reply_to": "a/#"}', "reply_to"),
        ("till/enter", b" " * 4_000_001, "larger than the limit"),
        ("till/rob", b"{}", "Nothing answers"),
        ("till/deliver", b"{}", "services only"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_message_gets_one_clear_line(shop, topic, payload, cause):
    (reply,) = raw(shop, topic, payload)
    assert cause in reply["error"] and "\n" not in reply["error"]
    assert shop.ask(ReadTill()).numbers == []


def test_a_flood_is_turned_away_and_not_queued(shop):
    replies = []
    shop.listen("reply/#", lambda packet: replies.append(json.loads(packet.payload)))
    for number in range(2500):
        shop.bus.publish(Packet("till/read", b'{"id": %d}' % number))
    shop.world.settle()
    assert len(replies) == 2500
    assert sum("Too many" in reply.get("error", "") for reply in replies) == 500


@pytest.mark.parametrize(
    ("fault", "mend", "cause"),
    [
        ("max_page_count = 1", "max_page_count = 99999", "full"),
        ("query_only = 1", "query_only = 0", "read-only"),
    ],
)
def test_a_disk_fault_is_one_message_and_loses_nothing(shop, fault, mend, cause):
    done = []
    shop.store("till").db.execute(f"PRAGMA {fault}")
    with pytest.raises(Refusal, match=cause):
        for number in range(1000):
            done += shop.ask(Enter(number=number)).numbers
    shop.store("till").db.execute(f"PRAGMA {mend}")
    done += shop.ask(Enter(number=-1)).numbers
    shop.world.advance(timedelta(minutes=1))
    assert shop.ask(ReadTill()).numbers == shop.ask(ReadBooks()).numbers == done


def test_the_journal_forgets_old_ids_but_not_a_services_latest(shop):
    for number in range(200):
        shop.ask(Enter(number=number))
        shop.world.advance(timedelta(days=1))
    count = "SELECT count(*) FROM handled"
    assert shop.store("till").db.execute(count).fetchone()[0] <= 32
    assert 1 <= shop.store("books").db.execute(count).fetchone()[0] <= 3


def test_a_database_from_a_newer_version_is_left_alone(tmp_path):
    db = sqlite3.connect(tmp_path / "new.sqlite")
    db.execute("PRAGMA user_version = 99")
    db.close()
    with pytest.raises(Refusal, match="newer Paribus"):
        Store(tmp_path / "new.sqlite")
