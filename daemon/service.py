"""What a service is: a name, its own state, and handlers."""

import importlib
import os
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, get_args

from ..config.home import Home
from ..config.settings import Settings
from .messages.base import Event, Message, Request
from .outputs import Outputs
from .store import Store

Handler = Callable[..., Outputs | None]


def random_id() -> str:
    return os.urandom(16).hex()


@dataclass(frozen=True)
class Context:
    """What a service's state is built from. It is built anew after a rollback."""

    settings: Settings
    store: Store
    home: Home
    new_id: Callable[[], str] = random_id


def handles[HandlerT: Handler](handler: HandlerT) -> HandlerT:
    """Label `handler(state, message, now)`. The annotation of `message` is the subscription.

    A handler for the reply to a request that its service sent takes that request as a fourth
    argument, and is called only for requests of the annotated type.
    """
    handler.__dict__["is_handler"] = True
    return handler


def handlers_in(*modules: str) -> list[Handler]:
    """The labelled functions of these modules, and of every module in these packages."""
    found: list[Handler] = []
    for name in modules:
        module = importlib.import_module(name)
        found += [
            value
            for value in vars(module).values()
            if getattr(value, "__module__", None) == name and "is_handler" in dir(value)
        ]
        for child in pkgutil.iter_modules(vars(module).get("__path__", ())):
            found += handlers_in(f"{name}.{child.name}")
    return found


def _annotated(handler: Handler, position: int) -> tuple[type[Message], ...]:
    if position >= handler.__code__.co_argcount:
        return ()
    annotation = handler.__annotations__[handler.__code__.co_varnames[position]]
    return get_args(annotation) or (annotation,)


class Service:
    def __init__(
        self, name: str, state: Callable[[Context], Any], handlers: Iterable[Handler]
    ) -> None:
        self.name = name
        self.state = state
        self.types: dict[str, type[Message]] = {}
        self.requests: dict[str, type[Request[Any]]] = {}
        # By the name of the message and, for a reply, of the request that it answers.
        self._handlers: dict[tuple[str, str | None], list[Handler]] = {}
        for handler in handlers:
            for kind in _annotated(handler, 1):
                for request in _annotated(handler, 3) or (None,):
                    self._subscribe(handler, kind, request)

    def _subscribe(
        self, handler: Handler, kind: type[Message], request: type[Message] | None
    ) -> None:
        for named in filter(None, (kind, request)):
            if self.types.setdefault(named.__name__, named) is not named:
                raise TypeError(f"{self.name} handles two messages named {named.__name__}")
        if issubclass(kind, Request):
            if kind.topic in self.requests or not kind.topic.startswith(f"{self.name}/"):
                raise TypeError(f"{kind.topic} needs one handler, in the service that it names")
            self.requests[kind.topic] = kind
        key = (kind.__name__, request.__name__ if request else None)
        self._handlers.setdefault(key, []).append(handler)

    def handlers(self, message: str, request: str | None = None) -> list[Handler]:
        return self._handlers.get((message, request), [])


def event_routes(services: Iterable[Service]) -> dict[str, list[str]]:
    """For the name of each event, the services that must get it."""
    routes: dict[str, list[str]] = {}
    for service in services:
        for name, kind in service.types.items():
            if issubclass(kind, Event):
                routes.setdefault(name, []).append(service.name)
    return routes
