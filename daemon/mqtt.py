"""The bus over MQTT. It reconnects by itself."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from ..config.endpoint import Endpoint
from ..config.extras import PAHO_EXTRA, without
from .bus import Publish
from .service import random_id
from .wire import Packet

with without(PAHO_EXTRA):
    import aiomqtt

log = logging.getLogger(__name__)

_FIRST_RETRY, _LONGEST_RETRY = 0.1, 5.0
_MAX_UNSENT = 10_000


class MqttBus:
    def __init__(self, endpoint: Callable[[], Endpoint | None], will: Packet | None = None) -> None:
        """`endpoint` is asked at each attempt, because the embedded broker's port can change."""
        self._endpoint = endpoint
        self._will = will
        self.fault: str | None = None

    @asynccontextmanager
    async def connect(
        self,
        filters: Sequence[str],
        receive: Callable[[Packet], None],
        connected: Callable[[], None] = lambda: None,
    ) -> AsyncIterator[Publish]:
        unsent: asyncio.Queue[Packet] = asyncio.Queue(_MAX_UNSENT)

        def publish(packet: Packet) -> None:
            with suppress(asyncio.QueueFull):
                unsent.put_nowait(packet)

        keeper = asyncio.create_task(self._keep_connected(filters, receive, connected, unsent))
        try:
            yield publish
        finally:
            if self._will:  # a broker does not send the will after a clean goodbye
                publish(self._will)
            if not self.fault:
                with suppress(TimeoutError):
                    await asyncio.wait_for(unsent.join(), 0.5)
            keeper.cancel()
            await asyncio.wait([keeper], timeout=2)

    async def _keep_connected(
        self,
        filters: Sequence[str],
        receive: Callable[[Packet], None],
        connected: Callable[[], None],
        unsent: asyncio.Queue[Packet],
    ) -> None:
        retry = _FIRST_RETRY
        task = asyncio.current_task()
        # A failing goodbye to the broker can replace the cancellation with an MqttError.
        while task and not task.cancelling():
            try:
                if endpoint := self._endpoint():
                    async with self._client(endpoint) as client, asyncio.TaskGroup() as tasks:
                        for topic in filters:
                            await client.subscribe(endpoint.prefix + topic)
                        retry, self.fault = _FIRST_RETRY, None
                        connected()
                        tasks.create_task(_send(client, endpoint.prefix, unsent))
                        async for message in client.messages:
                            # A retained command would run again at each reconnection.
                            if not message.retain:
                                topic = message.topic.value.removeprefix(endpoint.prefix)
                                receive(Packet(topic, message.payload))
            except* (aiomqtt.MqttError, OSError, UnicodeError) as errors:
                fault = str(errors.exceptions[0])
                if fault != self.fault:
                    log.warning("No connection to the broker: %s", fault)
                self.fault = fault
            if not task.cancelling():
                await asyncio.sleep(retry)
            retry = min(2 * retry, _LONGEST_RETRY)

    def _client(self, endpoint: Endpoint) -> aiomqtt.Client:
        will = self._will
        return aiomqtt.Client(
            endpoint.host,
            endpoint.port,
            username=endpoint.username,
            password=endpoint.password(),
            # amqtt drops the session of a known id before it checks the newcomer's password.
            identifier=f"paribus{random_id()[:16]}",
            tls_context=endpoint.tls_context(),
            will=will and aiomqtt.Will(endpoint.prefix + will.topic, will.payload, 1, will.retain),
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )


async def _send(client: aiomqtt.Client, prefix: str, unsent: asyncio.Queue[Packet]) -> None:
    while True:
        packet = await unsent.get()
        try:
            # QoS 0: the broker's receipt proves nothing about the consumer, whose reply does.
            await client.publish(prefix + packet.topic, packet.payload, retain=packet.retain)
        finally:
            unsent.task_done()
