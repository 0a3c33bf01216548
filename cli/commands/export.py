"""`paribus export`."""

import json
from pathlib import Path

import click

from ...config.home import Home, write_private
from ...config.refusal import Refusal
from ..terminal import show
lazy from ...skills.transfer import count_entries, export_home


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@click.option("--force", is_flag=True, help="Overwrite FILE.")
def command(file: Path | None, force: bool) -> None:
    """Write all that you have taught Paribus to FILE, or to standard output."""
    export = export_home(Home.current())
    text = json.dumps(export.model_dump())
    if file is None or str(file) == "-":
        print(text)
        return
    if file.exists() and not (force and file.is_file()):
        raise Refusal(f"{file} exists. Name another file, or use --force.")
    write_private(file, f"{text}\n".encode())
    entries = count_entries(export)
    show({"file": str(file), "entries": entries}, f"Wrote {entries:,} entries to {file}.")
