"""Changing settings.toml without losing its comments or its order."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

import tomlkit
from tomlkit.exceptions import TOMLKitError

from .home import Home, write_private
from .locks import wait_for_lock
from .refusal import Refusal
from .settings import parse_settings, read_settings_text


@contextmanager
def edit_settings(home: Home, *, create: bool = False) -> Iterator[tomlkit.TOMLDocument]:
    """Yield the document, and save it if it is still valid. One editor at a time."""
    if not create:
        read_settings_text(home)
    home.create()
    with wait_for_lock(home.run / "settings.lock"):
        if home.settings_file.exists():
            text = read_settings_text(home)
        else:
            text = files(__package__).joinpath("default.toml").read_text("utf-8")
        try:
            document = tomlkit.parse(text)
        except TOMLKitError as error:
            raise Refusal(f"{home.settings_file}: {error}") from None
        yield document
        edited = tomlkit.dumps(document)
        parse_settings(edited, "Settings not changed")
        write_private(home.settings_file, edited.encode())
