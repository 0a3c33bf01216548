"""`paribus grant`."""

import sys

import click

from ...config.refusal import Refusal
from ..client import ask
from ..terminal import say, show_reply

_ACTION = click.argument("action", type=click.Choice(["accept", "propose", "decline", "agree"]))


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """Let Paribus answer some people without asking you.

    \b
    accept    accept invitations when nothing clashes
    propose   propose another time when an invitation clashes
    decline   decline invitations that clash and cannot be moved
    agree     confirm times for meetings that you ask me to arrange
    """
    if context.invoked_subcommand is None:
        context.invoke(list_grants)


@command.command("list")
def list_grants() -> None:
    """Show what is granted."""
    show_reply(ask("agenda/grants"), "grants")


@command.command()
@_ACTION
@click.argument("whom")
def preview(action: str, whom: str) -> None:
    """Show what a grant would have done in the last 30 days. WHOM is an address or a domain."""
    show_reply(ask("agenda/grant-preview", action=action, whom=whom), "chances")


@command.command()
@_ACTION
@click.argument("whom")
@click.option("--yes", is_flag=True, help="Do not ask after the preview.")
def add(action: str, whom: str, yes: bool) -> None:
    """Show the preview, then grant it. WHOM is an address or a domain."""
    say(ask("agenda/grant-preview", action=action, whom=whom)["text"], aside=True)
    if not (yes or (sys.stdin.isatty() and click.confirm("Grant it?", err=True))):
        raise Refusal("Not granted. To grant it without being asked, add --yes.")
    show_reply(ask("agenda/grant", action=action, whom=whom), "grants")


@command.command()
@click.argument("grant", metavar="ID")
def revoke(grant: str) -> None:
    """Withdraw a grant, or `all` of them."""
    show_reply(ask("agenda/revoke", grant=grant), "grants")
