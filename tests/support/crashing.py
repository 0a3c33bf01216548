"""Sends commands while every process involved is killed at random, then counts their effects.

The services are those of `ledger`, each in its own process, on the real journal and runner.
"""

import json
import os
import random
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from brokers import Mosquitto, wait_until

from paribus.cli.client import ask
from paribus.cli.connection import Connection
from paribus.config.editing import edit_settings
from paribus.config.endpoint import Endpoint
from paribus.config.home import Home
from paribus.config.refusal import Refusal

HERE = Path(__file__).parent


class Process:
    def __init__(self, script, *arguments):
        self._command = [sys.executable, HERE / script, *map(str, arguments)]

    def start(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)

    def kill(self):
        self.process.kill()
        self.process.wait()


def produce(log, count):
    """Logs each number once it is acknowledged, and goes on from there after a crash."""
    home = Home.current()
    number = len(log.read_text().splitlines())
    while number < count:
        with suppress(OSError, Refusal, AttributeError), log.open("a") as file:
            connection = Connection(Endpoint.announced(home), ["reply/producer"])
            while number < count:
                command = {"id": f"n{number}", "reply_to": "producer", "number": number}
                connection.publish("till/enter", json.dumps(command).encode())
                while received := connection.receive(0.5):
                    reply = json.loads(received[1])
                    if reply["cause"] == command["id"] and reply["type"] == "Entries":
                        print(number, file=file, flush=True)
                        number += 1
                        break
        time.sleep(0.05)


def crash_test(folder, count, kills, broker, seed=0):
    """Returns the numbers that the producer, the consumer and its listener each hold."""
    os.environ["PARIBUS_HOME"] = str(folder / "home")
    chance = random.Random(seed)
    (log := folder / "acknowledged").touch()
    carrier = Mosquitto(folder) if broker == "mosquitto" else Process("ledger.py", "broker")
    with edit_settings(Home.current(), create=True) as settings:
        settings.update(me="me@example.org", timezone="UTC")
        if broker == "mosquitto":
            settings["broker"] = {"host": "127.0.0.1", "port": carrier.port}
    victims = [carrier, Process("ledger.py", "till"), Process("ledger.py", "books")]
    victims.append(Process("crashing.py", log, count))

    def acknowledged():
        return [int(line) for line in log.read_text().splitlines()]

    with ExitStack() as running:
        for victim in victims:
            victim.start()
            running.callback(victim.kill)
            wait_until(lambda: broker == "mosquitto" or Endpoint.announced(Home.current()))
        order = [victims[turn % len(victims)] for turn in range(kills)]
        chance.shuffle(order)
        for moment, victim in zip(
            sorted(chance.sample(range(1, count), kills)), order, strict=True
        ):
            wait_until(lambda moment=moment: len(acknowledged()) >= moment, 120)
            victim.kill()
            victim.start()
        wait_until(lambda: len(acknowledged()) == count, 600)
        wait_until(lambda: count - 1 in _numbers("books/read"), 600)
        return acknowledged(), _numbers("till/read"), _numbers("books/read")


def _numbers(topic):
    with suppress(Refusal):
        return ask(topic)["numbers"]
    return []


if __name__ == "__main__":
    produce(Path(sys.argv[1]), int(sys.argv[2]))
