"""`paribus mail`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
lazy import tomlkit

from ...config.home import Home
from ...config.refusal import Refusal
from ..client import ask
from ..terminal import show, show_reply
lazy from ...config.editing import edit_settings
lazy from ...config.settings import parse_settings
lazy from ...daemon.connectors.mail.checks import check_account

_SERVER_OPTIONS = (
    click.argument("host"),
    click.option("--port", type=int),
    click.option(
        "--security", type=click.Choice(["tls", "starttls", "none"]), help="Default: tls."
    ),
    click.option("--username", help="Default: your address."),
    click.option("--password-command", metavar="COMMAND", help="Prints the password."),
    click.option("--password-file", metavar="FILE", help="Holds it. The default is the keyring."),
    click.option("--ca-file", metavar="FILE", help="A private authority's certificate."),
)


def _server_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SERVER_OPTIONS):
        function = option(function)
    return function


@click.group()
def command() -> None:
    """Set where invitations come from, and how replies leave."""


@command.command()
@_server_options
@click.option("--folder", help="Default: INBOX.")
def imap(**server: Any) -> None:
    """Watch an IMAP folder. Nothing in it is changed or marked as read."""
    _set("imap", _entry(server))


@command.command()
@_server_options
def smtp(**server: Any) -> None:
    """Send replies through this server. Without one, they are saved as drafts."""
    _set("smtp", _entry(server))


@command.command()
@click.argument("folder")
def maildir(folder: str) -> None:
    """Watch a Maildir. Nothing in it is changed."""
    _set("maildir", _absolute(folder))


@command.command()
@click.argument("server")
def trust(server: str) -> None:
    """Name your own mail server, whose word on senders is believed. Grants need this.

    SERVER is the name that opens the topmost Authentication-Results header of mail that you
    receive from outside, such as mx.google.com. It covers its subdomains.
    """
    _set("trusted_server", server.strip().rstrip(";").lower())


@command.command()
@click.argument("what", type=click.Choice(["imap", "smtp", "maildir", "trust"]))
def remove(what: str) -> None:
    """Stop using an account, or trusting a server."""
    _set("trusted_server" if what == "trust" else what, None)


@command.command()
def check() -> None:
    """Look for new mail now."""
    show_reply(ask("mail/check"))


def _absolute(path: str) -> str:
    return str(Path(path.strip()).expanduser().absolute())


def _entry(options: dict[str, Any]) -> dict[str, Any]:
    entry = {key: value for key, value in options.items() if value is not None}
    entry |= {key: _absolute(entry[key]) for key in entry if key.endswith("_file")}
    if entry.get("port") in (143, 587):
        entry.setdefault("security", "starttls")
    return entry | {"host": entry["host"].strip()}


def _set(key: str, value: str | dict[str, Any] | None) -> None:
    """An account is tried first, and kept only if it works."""
    text = "Removed." if value is None else f"Senders now count as genuine if {value} says so."
    with edit_settings(Home.current()) as document:
        mail = document.setdefault("mail", tomlkit.table())
        if value is None:
            mail.pop(key, None)
        else:
            mail[key] = value
        if value is not None and key != "trusted_server":
            settings = parse_settings(tomlkit.dumps(document), "Not set")
            name, works, found = check_account(settings, key)
            if not works:
                raise Refusal(f"Not set: {found}.")
            text = f"{name}: {found}."
    show({"text": text}, text)
