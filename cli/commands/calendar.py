"""`paribus calendar`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
lazy import tomllib

import click
lazy import tomlkit

from ...config.home import Home
from ...config.refusal import Refusal
from ..client import ask
from ..terminal import show, show_reply
from .sync import synchronise
lazy from ...config.calendars import source_named
lazy from ...config.editing import edit_settings
lazy from ...config.settings import load_settings, read_settings_text


@click.group()
def command() -> None:
    """Add, list and remove calendars."""


@command.command()
@click.argument("name")
@click.argument("source")
@click.option("--username", help="SOURCE is a CalDAV server, and this is your account.")
@click.option("--collection", metavar="NAME", help="Which of the account's calendars.")
@click.option("--password-command", metavar="COMMAND", help="Prints the password.")
@click.option("--password-file", metavar="FILE", help="Holds it. The default is the keyring.")
@click.option("--write", is_flag=True, help="Copy bookings and task blocks to this calendar.")
@click.option("--titles", is_flag=True, help='Give those copies their titles, not "Busy".')
@click.option("--replace", is_flag=True, help="Replace the calendar that has this name.")
def add(name: str, source: str, replace: bool, **options: Any) -> None:
    """Read a calendar, and keep reading it.

    SOURCE is an .ics file, a folder of them, an https or webcal feed, or a CalDAV server.
    With -, it is read from standard input, which keeps a secret address out of your history.
    """
    name = name.strip()
    if "/" in name or "@" in name:  # It may be a secret address, so it is not repeated.
        raise Refusal("The name comes first: paribus calendar add NAME SOURCE")
    entry = {"source": _located(sys.stdin.readline() if source == "-" else source)}
    entry |= {key: value for key, value in options.items() if value}
    if "password_file" in entry:
        entry["password_file"] = _located(entry["password_file"])
    previous = _put(name, entry, replace=replace)
    try:
        report = synchronise(name=name, accept_empty=replace)
        if error := report["calendars"][0]["error"]:
            raise Refusal(f'Cannot read calendar "{name}": {error}.')
    except BaseException:
        if previous != entry:
            _put(name, previous, replace=True)
            with suppress(Refusal):
                synchronise(local_only=True)
        raise
    show_reply(report)


@command.command("list")
def list_() -> None:
    """Show how each calendar was last read."""
    show_reply(ask("agenda/calendars"), "calendars")


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Stop reading a calendar, and forget its events. The calendar itself is not touched."""
    _entry(name)
    _put(name, None, replace=True)
    synchronise(local_only=True)
    show({"removed": name}, f'Removed "{name}".')


@command.command()
@click.argument("name")
@click.option("--edited", is_flag=True, help="Also the events that were changed elsewhere since.")
def purge(name: str, edited: bool) -> None:
    """Remove all that Paribus wrote to a CalDAV calendar, and stop writing to it."""
    entry = _entry(name)
    if entry.get("write"):
        _put(name, entry | {"write": False}, replace=True)
    show_reply(ask("calendars/purge", name=name, edited=edited))


def _located(source: str) -> str:
    """An address as it is; a path made absolute, since the daemon runs elsewhere."""
    source = source.strip()
    scheme, separator, _ = source.lower().partition("://")
    if scheme == "file" and separator:
        source = unquote(urlsplit(source).path)
    elif separator and scheme in ("http", "https", "webcal", "webcals"):
        return source
    elif separator:
        raise Refusal("A calendar's address begins with https:// or webcal://.")
    path = Path(source).expanduser().absolute()
    if not source or not path.exists():
        looks_remote = "." in source.partition("/")[0].strip(".") and "/" in source
        raise Refusal(
            "There is no such file. If that is an address, begin it with https://."
            if looks_remote
            else f"There is no file or folder {source!r}."
        )
    return str(path)


def _entry(name: str) -> dict[str, Any]:
    home = Home.current()
    source_named(load_settings(home).calendars, name)
    return dict(tomllib.loads(read_settings_text(home))["calendars"][name])


def _put(name: str, entry: dict[str, Any] | None, *, replace: bool) -> dict[str, Any] | None:
    """Sets or removes a calendar in the settings, and returns what was there."""
    with edit_settings(Home.current()) as document:
        calendars = document.setdefault("calendars", tomlkit.table(is_super_table=True))
        previous: dict[str, Any] | None = calendars[name].unwrap() if name in calendars else None
        if previous and previous != entry and not replace:
            raise Refusal(f'You have a calendar named "{name}". To replace it, add --replace.')
        if entry:
            calendars[name] = entry
        elif previous:
            del calendars[name]
    return previous
