"""The export format, and moving a service's tables in and out of it."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from ..config.home import Home
from ..config.refusal import Refusal, describe_invalid
from .messages.base import Record
from .store import Store, describe_fault

MAX_EXPORT_BYTES = 200_000_000

Tables = dict[str, dict[str, Any]]
# For the name of each table that moves, or a pattern of names, the type of its values.
Manifest = Mapping[str, Any]


class Export(Record):
    format: Literal["paribus-export"]
    version: Literal[1]
    settings: dict[str, Any]
    services: dict[str, Tables]


def staged_file(home: Home) -> Path:
    return home.run / "import.json"


def read_export(path: Path) -> Export:
    with path.open("rb") as file:
        content = file.read(MAX_EXPORT_BYTES + 1)
    if len(content) > MAX_EXPORT_BYTES:
        raise Refusal(f"{path} is larger than the limit of {MAX_EXPORT_BYTES // 10**6} MB.")
    try:
        return Export.model_validate_json(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8 text.") from None
    except ValidationError as error:
        raise Refusal(
            f"{path} is not an export that I can read: {describe_invalid(error)}"
        ) from None


def dump_tables(path: Path, manifest: Manifest) -> Tables:
    """One consistent reading, whether or not the service is running."""
    tables: Tables = {}
    if not path.exists():
        return tables
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
            rows = db.execute("SELECT collection, key, value FROM records ORDER BY rowid")
            for name, key, value in rows:
                if _kind(manifest, name):
                    tables.setdefault(name, {})[key] = json.loads(value)
    except sqlite3.Error as error:
        raise Refusal(describe_fault(error, path) or f"{path}: {error}") from None
    return tables


def typed_tables(tables: Tables, manifest: Manifest) -> Tables:
    typed: Tables = {}
    for name, values in tables.items():
        if not (kind := _kind(manifest, name)):
            raise Refusal(f"Nothing was imported: {name[:60]!r} is not a table that I know.")
        try:
            typed[name] = TypeAdapter(dict[str, kind]).validate_json(json.dumps(values))  # type: ignore[valid-type]
        except ValidationError as error:
            raise Refusal(f"Nothing was imported: {name}.{describe_invalid(error)}") from None
    return typed


def refuse_overwriting(store: Store, tables: Tables, manifest: Manifest) -> None:
    for name, values in tables.items():
        table = store.table(name, _kind(manifest, name))
        for key, value in values.items():
            if table.get(key) not in (None, value):
                raise Refusal(
                    f'Nothing was imported: this home has another "{key}" among its {name}.'
                    " Use --replace to let the file win."
                )


def merge_tables(store: Store, tables: Tables, manifest: Manifest) -> None:
    for name, values in tables.items():
        table = store.table(name, _kind(manifest, name))
        for key, value in values.items():
            table.put(key, value)


def _kind(manifest: Manifest, name: str) -> Any:
    return next((kind for pattern, kind in manifest.items() if fnmatchcase(name, pattern)), None)
