"""`paribus simulate`."""

import click

from .. import simulations
from ..discovery import ModuleGroup


@click.group(cls=ModuleGroup, package=simulations)
def command() -> None:
    """Run the real services in a simulated world. Your own data is not used."""
