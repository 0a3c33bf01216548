"""The daemon: a process that runs the broker and the services until it is told to stop."""

import asyncio
import logging
import signal
from collections.abc import Callable, Collection, Sequence
from contextlib import AsyncExitStack, ExitStack

from ..config.endpoint import Endpoint
from ..config.home import Home
from ..config.locks import claim, wait_for_turn
from ..config.refusal import Refusal
from ..config.settings import LiveSettings
from .alarms import AlarmClock
from .jobs import run_apart
from .logs import logging_to
from .mqtt import MqttBus
from .node import running_services
from .service import Service
from .surroundings import Surroundings
lazy from .broker import embedded_broker

log = logging.getLogger(__name__)

BROKER = "broker"
_CONNECT_SECONDS = 5.0
_TAKEOVER_SECONDS = 1.0


def run_daemon(
    services: Sequence[Service], home: Home, only: Collection[str], ready: Callable[[str], None]
) -> None:
    """Run every service, or `only` some. `ready` gets one line once they are up."""
    known = [service.name for service in services]
    if unknown := set(only) - {*known, BROKER}:
        raise Refusal(f"No service is named {min(unknown)!r}. There are: {', '.join(known)}.")
    names = [name for name in known if name in only or not only]
    settings = LiveSettings(home)
    home.create()
    with ExitStack() as held:
        # Commands wait while the daemon starts, and the daemon waits for a command to finish.
        turn = held.enter_context(wait_for_turn(home))
        for name in names:
            if not (lock := claim(home, name)):
                raise Refusal(f"Paribus already runs {name} in {home.path}.")
            held.enter_context(lock)
        held.enter_context(logging_to(home))

        def started(line: str) -> None:
            turn.close()
            log.info("%s", line)
            ready(line)

        try:
            asyncio.run(_serve(services, names, home, settings, started))
        except Exception:
            log.exception("The daemon failed.")  # in the background, nobody sees its output
            raise


async def _serve(
    services: Sequence[Service],
    names: Collection[str],
    home: Home,
    settings: LiveSettings,
    started: Callable[[str], None],
) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    bus, clock = MqttBus(lambda: Endpoint.announced(home)), AlarmClock()
    around = Surroundings(
        bus, clock, run_apart, lambda to, will: MqttBus(lambda: to, will), threaded=True
    )
    broker = settings().broker
    async with AsyncExitStack() as broker_stack, AsyncExitStack() as stack:

        async def host_broker(tries: int) -> bool:
            if lock := claim(home, BROKER, tries):
                broker_stack.enter_context(lock)
                await broker_stack.enter_async_context(embedded_broker(home, broker))
            return lock is not None

        async def take_over_broker() -> None:
            while not await host_broker(tries=1):
                await asyncio.sleep(_TAKEOVER_SECONDS)

        def keep(task: asyncio.Task[None]) -> None:
            around.activity.watch(task)
            stack.callback(task.cancel)

        if outside := broker.endpoint(f"{broker.prefix}/"):
            outside.password(), outside.tls_context()  # a missing file stops the start
            outside.announce(home)
        elif not await host_broker(tries=20):
            keep(asyncio.create_task(take_over_broker()))
        keep(asyncio.create_task(clock.run()))
        runners = await stack.enter_async_context(
            running_services(services, home, settings, around, only=names)
        )
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                for runner in runners.values():
                    await runner.connected.wait()
            endpoint = Endpoint.announced(home)
            assert endpoint
            started(f"Paribus is running. Its broker is at {endpoint.host}:{endpoint.port}.")
        except TimeoutError:
            started(f"Paribus is running, and keeps trying to reach its broker: {bus.fault}")
        ends = [asyncio.create_task(stop.wait()), asyncio.create_task(around.activity.crashed())]
        done, pending = await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        for task in pending:
            task.cancel()
        for task in done:
            task.result()
    log.info("Stopped.")
