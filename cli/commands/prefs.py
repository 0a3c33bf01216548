"""`paribus prefs`."""

import click

from ..client import ask
from ..terminal import show, show_reply
lazy from ...learners.cpnet.drawing import as_dot, as_tree
lazy from ...learners.cpnet.net import CPNet
lazy from ...learners.cpnet.notation import write_net


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """See and correct what has been learned about when you like to meet."""
    if context.invoked_subcommand is None:
        context.invoke(list_rules)


@command.command("list")
def list_rules() -> None:
    """Show the learned rules, numbered, with the evidence for each."""
    show_reply(ask("agenda/preferences"))


@command.command()
@click.option("--as", "form", type=click.Choice(["tree", "dot", "file"]), default="tree")
def net(form: str) -> None:
    """Draw the CP-net, or write it as DOT or as a file for `paribus cpnet`."""
    data = ask("agenda/preferences")["net"]
    show(data, {"tree": as_tree, "dot": as_dot, "file": write_net}[form](CPNet.from_json(data)))


def _add_correction(name: str, action: str, about: str) -> None:
    @command.command(name, help=about)
    @click.argument("number", type=int)
    def correct(number: int) -> None:
        show_reply(ask("agenda/correct-preference", number=number, action=action))


_add_correction("forget", "drop", "Drop a rule, so that it is not learned again.")
_add_correction("correct", "reverse", "Turn a rule the other way round, for good.")
_add_correction("pin", "pin", "Keep a rule, whatever is seen later.")
_add_correction("restore", "restore", "Take away your correction of a rule.")


@command.command()
@click.argument("text", nargs=-1, required=True)
def say(text: tuple[str, ...]) -> None:
    """State a preference, such as "I prefer mornings for one-to-ones"."""
    show_reply(ask("agenda/state-preference", text=" ".join(text)))


@command.command()
@click.argument("text", nargs=-1, required=True)
def compare(text: tuple[str, ...]) -> None:
    """Ask which you prefer, as in "Monday morning or Tuesday afternoon"."""
    show_reply(ask("agenda/compare", text=" ".join(text)))


@command.command()
@click.argument("text", nargs=-1)
def best(text: tuple[str, ...]) -> None:
    """Ask for your best time, as in "for an interview"."""
    show_reply(ask("agenda/best-time", text=" ".join(text)))


@command.command()
@click.argument("text", nargs=-1, required=True)
def better(text: tuple[str, ...]) -> None:
    """Name a time that would have been better than your last booking's."""
    show_reply(ask("agenda/feedback", text=" ".join(text)))
