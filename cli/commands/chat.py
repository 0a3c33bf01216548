"""`paribus chat`."""

import sys

import click


@click.command()
def command() -> None:
    """Talk to Paribus. It reads piped lines too."""
    if sys.stdin.isatty() and sys.stdout.isatty():
        from ..chat.prompt import chat_in_terminal

        chat_in_terminal()
    else:
        from ..chat.script import chat_from_lines

        if hasattr(sys.stdin, "reconfigure"):
            sys.stdin.reconfigure(errors="replace")
        chat_from_lines(sys.stdin)
