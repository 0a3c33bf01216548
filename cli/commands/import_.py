"""`paribus import`."""

from pathlib import Path

import click

from ...config.home import Home, write_private
from ...config.locks import wait_for_lock
from ..client import ask
from ..terminal import show
lazy from ...config.editing import edit_settings
lazy from ...daemon.transfer import staged_file
lazy from ...skills.transfer import checked_export, count_entries


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Where this home differs, let the file win.")
def command(file: Path, replace: bool) -> None:
    """Add what `export` wrote to this home, which need not be set up yet."""
    home, export = Home.current(), checked_export(file)
    with edit_settings(home, create=True) as document:
        for name, value in export.settings.items():
            if replace or name not in document:
                document[name] = value
    with wait_for_lock(home.run / "import.lock"):
        write_private(staged_file(home), export.model_dump_json().encode())
        try:
            for service in export.services:
                ask(f"{service}/import", replace=replace)
        finally:
            staged_file(home).unlink()
    entries = count_entries(export)
    show(
        {"entries": entries}, f"Imported {entries:,} entries. Accounts do not move: add them again."
    )
