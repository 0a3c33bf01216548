"""Some of a home's services, running together in this process."""

import sqlite3
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from ..config.home import Home
from ..config.refusal import Refusal
from ..config.settings import Settings
from .runner import Runner
from .service import Context, Service, event_routes, random_id
from .store import Store, describe_fault
from .surroundings import Surroundings


@asynccontextmanager
async def running_services(
    services: Sequence[Service],
    home: Home,
    settings: Callable[[], Settings],
    surroundings: Surroundings,
    *,
    only: Collection[str] | None = None,
    open_store: Callable[[str], Store] | None = None,
    new_id: Callable[[], str] = random_id,
) -> AsyncIterator[dict[str, Runner]]:
    """`services` are all of the home's, because events go to those that run elsewhere too."""
    routes = event_routes(services)
    runners: dict[str, Runner] = {}
    async with AsyncExitStack() as stack:
        for service in services:
            if only is not None and service.name not in only:
                continue
            path = home.database(service.name)
            try:
                store = open_store(service.name) if open_store else Store(path)
                if not open_store:
                    stack.callback(store.close)
                context = Context(settings(), store, home, new_id)
                runners[service.name] = Runner(service, routes, context, settings, surroundings)
            except sqlite3.Error as error:
                raise Refusal(describe_fault(error, path) or f"{path}: {error}") from None
        for runner in runners.values():
            await stack.enter_async_context(runner.running())
        yield runners
