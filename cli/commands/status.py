"""`paribus status`."""

from collections.abc import Iterable
from typing import Any

import click

from ...config.endpoint import Endpoint
from ...config.home import Home
from ...config.locks import claim_file, claims, wait_for_turn
from ...config.refusal import Refusal
from ..terminal import show
lazy from ...config.settings import load_settings
lazy from ...daemon.inspection import inspect
lazy from ..connection import Connection


@click.command()
def command() -> None:
    """Say what runs, where its broker is, and what has gone wrong."""
    home = Home.current()
    if claims(home):
        wait_for_turn(home).close()  # a daemon that is still starting has no broker yet
    running = claims(home)
    faults = []
    endpoint = Endpoint.announced(home) if running else None
    try:
        if not endpoint or _edited_since_start(home, running):
            broker = load_settings(home).broker
            endpoint = endpoint or broker.endpoint(f"{broker.prefix}/")
    except Refusal as refusal:
        if not running:
            raise
        faults.append(f"{refusal} (the daemon keeps the last good settings)")
    if running and endpoint and (fault := _broker_fault(endpoint)):
        faults.append(fault)
    endpoint = endpoint or Endpoint("127.0.0.1", 0, "paribus", str(home.password_file))
    report = inspect(home)
    mqtt: dict[str, Any] = endpoint._asdict() | {"port": endpoint.port or None}
    lines = [f"Not running in {home.path}. Commands work all the same; `paribus start` starts it."]
    if running:
        processes = ", ".join(map(str, sorted(set(running.values()))))
        lines = [
            f"Running in {home.path} (process {processes}): {', '.join(running)}",
            f"MQTT: {endpoint.host}:{endpoint.port}, user {endpoint.username},"
            f" password in {endpoint.password_file}",
        ]
    lines += [f"Waiting for {name}: {count}" for name, count in report.waiting.items()]
    lines += [
        f"Parked in {p['service']} at {p['time']}: {p['type']}: {p['error']}" for p in report.parked
    ]
    faults += report.faults
    value = {"running": bool(running), "mqtt": mqtt, "services": running, "home": str(home.path)}
    show(value | report._asdict() | {"faults": faults}, "\n".join(lines + faults))


def _edited_since_start(home: Home, running: Iterable[str]) -> bool:
    """If not, the daemon has checked the settings already, which takes longer than all the rest."""
    started = min(claim_file(home, name).stat().st_mtime for name in running)
    return not home.settings_file.exists() or home.settings_file.stat().st_ctime >= started


def _broker_fault(endpoint: Endpoint) -> str | None:
    try:
        Connection(endpoint, ["reply/status"]).close()
    except (OSError, Refusal) as error:
        return f"The broker cannot be reached: {error}"
    return None
