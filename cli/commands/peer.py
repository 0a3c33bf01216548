"""`paribus peer`."""

from pathlib import Path
from typing import Any

import click

from ...config.home import Home
from ..client import ask
from ..terminal import show, show_reply
lazy from ...config.editing import edit_settings

_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


@click.group()
def command() -> None:
    """Pair with colleagues' assistants, and see what they were told.

    Each of you runs `broker` and `code`, and then `add` with the other's code.
    """


@command.command()
@click.argument("host")
@click.option("--port", type=click.IntRange(1, 65535), help="By default 8883, or 1883 in clear.")
@click.option("--username", help="Your account on the broker.")
@click.option("--password-file", type=_FILE, help="A private file with its password.")
@click.option("--ca-file", type=_FILE, help="Trust this authority, not the system's.")
def broker(**given: Any) -> None:
    """Name the MQTT broker that you share with colleagues."""
    with edit_settings(Home.current()) as settings:
        section = settings.setdefault("peers", {})
        for key, value in given.items():
            section.pop(key, None)
            if value is not None:
                section[key] = value if key == "port" else str(value).strip()
    text = f"Negotiation will go through {given['host']}. Next: paribus peer code"
    show({"text": text}, text)


@command.command()
def code() -> None:
    """Print your pairing code. It is no secret, but must reach colleagues unaltered."""
    show_reply(ask("peers/code"))


@command.command()
@click.argument("code", nargs=-1, required=True)
def add(code: tuple[str, ...]) -> None:
    """Pair with a colleague. This grants answering her assistant with ranks."""
    show_reply(ask("peers/pair", code=" ".join(code)))


@command.command("list")
def list_() -> None:
    """Show who is paired, and what is not yet delivered."""
    show_reply(ask("peers/list"), "peers")


@command.command()
@click.argument("address")
def remove(address: str) -> None:
    """Unpair a colleague."""
    show_reply(ask("peers/unpair", address=address))


@command.command()
@click.argument("whom", default="")
@click.option("--days", type=click.IntRange(1, 60), default=7, show_default=True)
def shared(whom: str, days: int) -> None:
    """List exactly what was sent to arrange meetings, to everyone or to one address."""
    show_reply(ask("negotiation/shared", whom=whom, days=days))
