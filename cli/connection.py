"""A blocking MQTT connection to the daemon's broker, light enough for a quick command."""

import socket
import time
from collections import deque
from collections.abc import Sequence
from typing import Any

from ..config.endpoint import Endpoint
from ..config.extras import PAHO_EXTRA, without
from ..config.refusal import Refusal

with without(PAHO_EXTRA):
    from paho.mqtt.client import Client, MQTTMessage
    from paho.mqtt.enums import CallbackAPIVersion

_HANDSHAKE_SECONDS = 10.0


class Connection:
    """Its methods raise `OSError` when the broker cannot be reached or goes away."""

    def __init__(self, endpoint: Endpoint, filters: Sequence[str]) -> None:
        self._prefix = endpoint.prefix
        self._received: deque[MQTTMessage] = deque()
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        client.on_message = lambda client, data, message: self._received.append(message)
        verdicts: list[Any] = []
        client.on_connect = lambda client, data, flags, code, extra: verdicts.append(code)
        client.on_subscribe = lambda client, data, number, codes, extra: verdicts.extend(codes)
        if endpoint.username:
            client.username_pw_set(endpoint.username, endpoint.password())
        if endpoint.tls:
            client.tls_set_context(endpoint.tls_context())
        client.connect(endpoint.host, endpoint.port)
        link: Any = client.socket()
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._await_verdicts(verdicts, 1)
        client.subscribe([(self._prefix + topic, 0) for topic in filters])
        self._await_verdicts(verdicts, 1 + len(filters))

    def _await_verdicts(self, verdicts: list[Any], count: int) -> None:
        deadline = time.monotonic() + _HANDSHAKE_SECONDS
        while len(verdicts) < count:
            failed = self._client.loop(0.5)
            for verdict in verdicts:
                if verdict.is_failure:
                    raise Refusal(f"The broker refused the connection: {verdict}.")
            if failed or time.monotonic() > deadline:
                raise ConnectionError("the broker does not answer")

    def publish(self, topic: str, payload: bytes) -> None:
        self._client.publish(self._prefix + topic, payload)

    def receive(self, seconds: float) -> tuple[str, bytes] | None:
        deadline = time.monotonic() + seconds
        while not self._received:
            if (left := deadline - time.monotonic()) <= 0:
                return None
            if self._client.loop(left) and not self._received:
                raise ConnectionError("the broker closed the connection")
        message = self._received.popleft()
        return message.topic.removeprefix(self._prefix), bytes(message.payload)

    def close(self) -> None:
        self._client.disconnect()
