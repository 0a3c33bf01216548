"""Command groups that import a command only when it is needed."""

import importlib
from pathlib import Path
from types import ModuleType
from typing import Any

import click


def module_names(package: ModuleType) -> list[str]:
    return sorted(file.stem for file in Path(next(iter(package.__path__))).glob("[!_]*.py"))


class ModuleGroup(click.Group):
    """Each module of `package` is a command, which it holds under the name `command`."""

    def __init__(self, *arguments: Any, package: ModuleType, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name.strip("_").replace("_", "-") for name in module_names(self._package)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        modules = dict(zip(self.list_commands(ctx), module_names(self._package), strict=True))
        if cmd_name not in modules:
            return None
        module = importlib.import_module(f"{self._package.__name__}.{modules[cmd_name]}")
        command: click.Command = module.command
        command.name = cmd_name
        offer_json(command)
        return command


def offer_json(command: click.Command) -> None:
    """Accept --json at every level, so that it can stand anywhere on the line."""

    def remember(context: click.Context, parameter: click.Parameter, value: bool) -> None:
        context.meta["json"] = value or context.meta.get("json", False)

    if not any("--json" in parameter.opts for parameter in command.params):
        help = "Print the result as one JSON value."
        command.params.append(
            click.Option(["--json"], is_flag=True, expose_value=False, callback=remember, help=help)
        )
    if isinstance(command, click.Group):
        for child in command.commands.values():
            offer_json(child)
