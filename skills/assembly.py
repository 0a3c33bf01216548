"""Puts the services together, for the daemon, the command and the simulator alike."""

import importlib
from functools import cache

from ..daemon.connectors import desktop, home_assistant
from ..daemon.service import Service

_ROOT = __name__.split(".")[0]
_SKILLS = ("agenda", "pagoda", "planner", "negotiation")
_CONNECTORS = ("calendars", "mail", "peers")


def _load(package: str, names: tuple[str, ...]) -> list[Service]:
    found = []
    for name in names:
        module = f"{_ROOT}.{package}.{name}.service"
        try:
            found.append(importlib.import_module(module).SERVICE)
        except ModuleNotFoundError as error:
            if not module.startswith(error.name or "?"):
                raise
    return found


@cache
def skills() -> list[Service]:
    return _load("skills", _SKILLS)


@cache
def connectors() -> list[Service]:
    return [*_load("daemon.connectors", _CONNECTORS), desktop.SERVICE, home_assistant.SERVICE]


def all_services() -> list[Service]:
    return [*skills(), *connectors()]
