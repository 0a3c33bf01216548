"""`paribus completion`."""

import click
from click.shell_completion import get_completion_class

from ..terminal import show


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print shell completion: eval "$(paribus completion bash)"."""
    kind = get_completion_class(shell)
    assert kind
    script = kind(context.find_root().command, {}, "paribus", "_PARIBUS_COMPLETE").source()
    show(script, script)
