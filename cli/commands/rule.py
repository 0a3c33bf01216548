"""`paribus rule`."""

import click

from ...config.refusal import Refusal
from ..client import ask
from ..terminal import show_reply


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """Set, list and lift firm rules, which no suggestion may break."""
    if context.invoked_subcommand is None:
        context.invoke(list_rules)


@command.command("list")
def list_rules() -> None:
    """Show the firm rules, numbered."""
    show_reply(ask("agenda/rules"), "rules")


@command.command()
@click.argument("text", nargs=-1, required=True)
def add(text: tuple[str, ...]) -> None:
    """Set a rule, such as "never before 9:30" or "at most 4 meetings a day"."""
    reply = ask("agenda/add-rule", text=" ".join(text))
    if reply["readings"]:
        raise Refusal(reply["text"])
    show_reply(reply, "rules")


@command.command()
@click.argument("which", nargs=-1, required=True)
def remove(which: tuple[str, ...]) -> None:
    """Lift a rule, given by its number or in words."""
    show_reply(ask("agenda/remove-rule", which=" ".join(which)), "rules")
