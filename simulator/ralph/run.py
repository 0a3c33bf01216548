"""One life of a ralph: the world's service and the PAGODA skill, on the in-memory bus."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from ...config.refusal import Refusal, describe_invalid
from ...config.settings import Settings
from ...daemon.messages.pagoda import GetTheory, LearnedTheory
from ...learners.pagoda import settings as agents
from ...learners.pagoda.features import PagodaError
from ...skills.pagoda import service as pagoda
from ..world import World
from . import service
from .world import Layout, layout_of

AGENTS = {"default": agents.DEFAULT, "thesis": agents.THESIS}
_LARGEST_FILE = 100_000


class Life(NamedTuple):
    ticks: list[service.Tick]
    theory: LearnedTheory


def read_setup(
    world: str, size: int | None, agent: str, path: Path | None
) -> tuple[Layout, agents.Settings]:
    """A named world and agent, changed by the [layout] and [agent] tables of a TOML file."""
    try:
        changes = _read_toml(path) if path else {}
        for name, table in changes.items():
            if name not in ("layout", "agent") or not isinstance(table, dict):
                raise Refusal(f"{path}: {name[:40]!r} is neither [layout] nor [agent]")
        layout = dict(changes.get("layout", {}))
        named = asdict(layout_of(world, size))
        if unknown := layout.keys() - named.keys():
            raise Refusal(f"{path}: a layout has no setting called {min(unknown)[:40]!r}")
        settings = AGENTS[agent].changed(changes.get("agent", {}))
        return TypeAdapter(Layout).validate_python(named | layout), settings
    except ValidationError as error:
        raise Refusal(f"{path}: {describe_invalid(error)}") from None
    except UnicodeDecodeError:
        raise Refusal(f"{path}: save this file as UTF-8") from None
    except (tomllib.TOMLDecodeError, PagodaError) as error:
        raise Refusal(f"{path}: {error}") from None
    except ValueError as error:
        raise Refusal(str(error)) from None


def _read_toml(path: Path) -> Mapping[str, Any]:
    if path.stat().st_size > _LARGEST_FILE:
        raise Refusal(f"{path} is larger than the limit of {_LARGEST_FILE:,} bytes")
    return tomllib.loads(path.read_text("utf-8-sig"))


def live(
    opening: service.OpenWorld,
    ticks: int,
    watch: Callable[[list[service.Tick], str], None] = lambda ticks, picture: None,
    every: int = 100,
) -> Life:
    """Run a world. `watch` gets the ticks so far and a picture, `every` so many ticks."""
    lived: list[service.Tick] = []
    with World(datetime(2027, 1, 1, tzinfo=UTC)) as bus:
        owner = Settings(me="ralph@example.org", timezone="UTC")
        computer = bus.add(owner, [service.SERVICE, pagoda.SERVICE])
        computer.ask(opening)
        while len(lived) < ticks:
            reply = computer.ask(service.RunTicks(count=min(every, ticks - len(lived))))
            lived += reply.ticks
            watch(lived, reply.text)
        return Life(lived, computer.ask(GetTheory(subject=service.SUBJECT)))
