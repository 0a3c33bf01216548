"""The embedded MQTT broker: on loopback only, and only for those who have the password."""

import asyncio
import hmac
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from amqtt.adapters import StreamReaderAdapter, StreamWriterAdapter
from amqtt.broker import Broker
from amqtt.plugins.base import BaseAuthPlugin
from amqtt.session import Session

from ..config.broker import BrokerSettings
from ..config.endpoint import MAX_MESSAGE_BYTES, Endpoint
from ..config.home import Home, write_private
from ..config.refusal import Refusal

_LOOPBACK = "127.0.0.1"


class PasswordCheck(BaseAuthPlugin):  # type: ignore[misc]
    @dataclass
    class Config:
        password: str = ""

    async def authenticate(self, *, session: Session) -> bool:
        return hmac.compare_digest((session.password or "").encode(), self.config.password.encode())


class _BoundedReader(StreamReaderAdapter):  # type: ignore[misc]
    """amqtt would buffer packets of up to 256 MB."""

    async def read(self, n: int = -1) -> bytes:
        if n > 2 * MAX_MESSAGE_BYTES:
            # Not an OSError, after which amqtt would read the packet's content as new packets.
            raise ValueError("packet too large")
        content: bytes = await super().read(n)
        return content


@asynccontextmanager
async def embedded_broker(home: Home, settings: BrokerSettings) -> AsyncIterator[Endpoint]:
    endpoint = Endpoint(
        _LOOPBACK, 0, "paribus", str(home.password_file), prefix=f"{settings.prefix}/"
    )
    if not (home.password_file.exists() and endpoint.password()):
        write_private(home.password_file, secrets.token_hex(24).encode())
    broker = Broker(
        {
            # An external listener lets the system pick the port.
            "listeners": {"default": {"type": "external"}},
            "plugins": {f"{__name__}.{PasswordCheck.__name__}": {"password": endpoint.password()}},
        }
    )
    await broker.start()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # Whatever a client sends, the worst that it does is end its own connection.
        with suppress(Exception, asyncio.CancelledError):
            await broker.external_connected(
                _BoundedReader(reader), StreamWriterAdapter(writer), "default"
            )
        writer.close()

    # The last port is tried first, so that other clients find the broker again.
    previous = Endpoint.announced(home)
    usual = previous.port if previous and previous.password_file == endpoint.password_file else 0
    try:
        server = await asyncio.start_server(serve, _LOOPBACK, settings.port or usual)
    except OSError as error:
        if settings.port:
            await broker.shutdown()
            raise Refusal(f"Cannot listen on port {settings.port}: {error.strerror}") from None
        server = await asyncio.start_server(serve, _LOOPBACK, 0)
    try:
        endpoint = endpoint._replace(port=server.sockets[0].getsockname()[1])
        endpoint.announce(home)
        yield endpoint
    finally:
        server.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(broker.shutdown(), 2)
