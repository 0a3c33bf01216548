"""Everything that the user has taught Paribus, in one file."""

from pathlib import Path

from ..config.home import Home
from ..config.refusal import Refusal
from ..config.settings import load_settings
from ..daemon.transfer import Export, Manifest, dump_tables, read_export, typed_tables
from .agenda import transfer as agenda
from .pagoda import transfer as pagoda

# Accounts are left out, because their addresses are secrets.
PERSONAL_SETTINGS = {"me", "aliases", "timezone", "working_hours", "meeting_minutes", "twelve_hour"}


def _manifests() -> dict[str, Manifest]:
    return {"agenda": agenda.manifest(), "pagoda": pagoda.MANIFEST}


def export_home(home: Home) -> Export:
    return Export(
        format="paribus-export",
        version=1,
        settings=load_settings(home).model_dump(mode="json", include=PERSONAL_SETTINGS),
        services={
            name: dump_tables(home.database(name), manifest)
            for name, manifest in _manifests().items()
        },
    )


def checked_export(path: Path) -> Export:
    """Refuses the whole file before any service takes its part."""
    export, manifests = read_export(path), _manifests()
    unknown = export.services.keys() - manifests.keys() | export.settings.keys() - PERSONAL_SETTINGS
    if unknown:
        raise Refusal(f"Nothing was imported: {min(unknown)[:60]!r} does not belong in an export.")
    for name, tables in export.services.items():
        typed_tables(tables, manifests[name])
    return export


def count_entries(export: Export) -> int:
    return sum(len(table) for tables in export.services.values() for table in tables.values())
