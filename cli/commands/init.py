"""`paribus init`."""

import sys

import click
lazy from tzlocal import get_localzone_name

from ...config.home import Home
from ..terminal import show
lazy from ...config.editing import edit_settings
lazy from ...config.settings import load_settings


@click.command()
@click.option("--me", multiple=True, metavar="ADDRESS", help="Your address. Repeat it for others.")
@click.option("--tz", metavar="ZONE", help="Your time zone, such as Europe/Paris.")
@click.option("--hours", help='Working hours. The default is "mon-fri 09:00-18:00".')
def command(me: tuple[str, ...], tz: str | None, hours: str | None) -> None:
    """Set up your home folder, or change these settings. Nothing else is touched."""
    home = Home.current()
    if not home.settings_file.exists():
        if not me and not sys.stdin.isatty():
            raise click.UsageError("Give your mail address with --me.")
        if not me:
            me = (click.prompt("Your mail address"),)
            tz = tz or click.prompt("Your time zone", default=get_localzone_name())
        tz = tz or get_localzone_name()
    with edit_settings(home, create=True) as document:
        chosen = {"me": me[0] if me else None, "aliases": list(me[1:]) or None}
        chosen |= {"timezone": tz, "working_hours": hours}
        document.update({key: value for key, value in chosen.items() if value is not None})
    settings = load_settings(home)
    show(
        {"home": str(home.path), **settings.model_dump(include=set(chosen))},
        f"Set up {home.path} for {settings.me} in {settings.timezone},"
        f" working {settings.working_hours}.\nNext: paribus calendar add NAME FILE-OR-URL",
    )
