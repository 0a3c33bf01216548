"""`paribus chat`."""

import sys

import click

lazy from ..chat.prompt import chat_in_terminal
lazy from ..chat.script import chat_from_lines


@click.command()
def command() -> None:
    """Talk to Paribus. It reads piped lines too."""
    if sys.stdin.isatty() and sys.stdout.isatty():
        chat_in_terminal()
    else:
        if hasattr(sys.stdin, "reconfigure"):
            sys.stdin.reconfigure(errors="replace")
        chat_from_lines(sys.stdin)
