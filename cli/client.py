"""Asking the services, through the daemon if it runs and in this process if not.

It speaks the same plain JSON as any other client, because importing the message classes would
take longer than the rest of a command.
"""

import json
import os
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from ..config.endpoint import MAX_MESSAGE_BYTES, TOO_LARGE, Endpoint
from ..config.home import Home
from ..config.locks import claims, wait_for_turn
from ..config.refusal import Refusal
from .terminal import Report, progress, say
lazy from ..daemon.one_command import serve_one
lazy from ..skills.assembly import all_services
lazy from .connection import Connection

Reply = dict[str, Any]

NOTICE_TOPIC = "event/notice"
_RESEND_SECONDS = 1.0
_SILENCE_SECONDS = 20.0
_ENVELOPE = ("type", "id", "cause", "sender", "time", "version")


def ask(topic: str, /, **fields: Any) -> Reply:
    """Send a request and return its reply. Fields that are None are left out."""
    home = Home.current()
    if not home.settings_file.exists():
        raise Refusal(f"{home.path} is not set up yet. Run: paribus init")
    with progress() as report:
        exchange = _Exchange(topic, fields, report)
        # The id stays the same throughout, so a command cut off by a crash takes effect once.
        while exchange.reply is None:
            if claims(home):
                exchange.through_daemon(home)
            else:
                exchange.in_this_process(home)
    for notice in exchange.notices:
        on_notice(notice)
    if exchange.reply["type"] == "Failure":
        raise Refusal(exchange.reply["error"])
    return {key: value for key, value in exchange.reply.items() if key not in _ENVELOPE}


def _print_notice(text: str) -> None:
    say(text, aside=True)


# Gets the notices that the services gave while they ran in this process.
on_notice: Callable[[str], None] = _print_notice


class _Exchange:
    def __init__(self, topic: str, fields: dict[str, Any], report: Report) -> None:
        self._topic, self._report = topic, report
        self._id = os.urandom(16).hex()
        given = {key: value for key, value in fields.items() if value is not None}
        self._payload = json.dumps(
            given | {"id": self._id, "reply_to": self._id}, default=str
        ).encode()
        if len(self._payload) > MAX_MESSAGE_BYTES:
            raise Refusal(TOO_LARGE)
        self._last_sign = time.monotonic()
        self.reply: Reply | None = None
        self.notices: list[str] = []

    def _take(self, topic: str, payload: bytes) -> bool:
        message = json.loads(payload)
        if topic == NOTICE_TOPIC:
            self.notices.append(message["text"])
        elif topic == "reply/default" and message["type"] == "Failure":
            self.reply = message  # too malformed for its envelope to be read
        elif topic.startswith("reply/") and message.get("cause") == self._id:
            self._last_sign = time.monotonic()
            if message["type"] == "Progress":
                self._report(message["text"], message["done"], message["total"])
            else:
                self.reply = message
        return self.reply is not None

    def in_this_process(self, home: Home) -> None:
        services = all_services()
        home.create()
        with wait_for_turn(home):
            if claims(home):
                self._last_sign = time.monotonic()
                return
            serve_one(services, home, self._topic, self._payload, self._take)
        if self.reply is None:
            raise Refusal("That needs the daemon. Run: paribus start")

    def through_daemon(self, home: Home) -> None:
        """Returns without a reply if the daemon or its broker goes away."""
        try:
            if not (endpoint := Endpoint.announced(home)):
                raise ConnectionError("it has not started")
            with closing(Connection(endpoint, [f"reply/{self._id}"])) as connection:
                while self.reply is None and claims(home):
                    self._check_patience(f"The {self._topic.split('/')[0]} service does not answer")
                    connection.publish(self._topic, self._payload)
                    while (received := connection.receive(_RESEND_SECONDS)) and not self._take(
                        *received
                    ):
                        pass
        except OSError as error:
            self._check_patience(f"Cannot reach the broker ({error})")
            time.sleep(0.05)

    def _check_patience(self, cause: str) -> None:
        if time.monotonic() - self._last_sign > _SILENCE_SECONDS:
            raise Refusal(f"{cause}. See: paribus status")
