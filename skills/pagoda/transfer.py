"""PAGODA's subjects, as far as export and import are concerned."""

from datetime import datetime

from ...daemon.messages.pagoda import Observe
from ...daemon.messages.transfer import ImportIntoPagoda
from ...daemon.service import handles
from ...daemon.transfer import Manifest, merge_tables, read_export, staged_file, typed_tables
from .subjects import Subject, Subjects

MANIFEST: Manifest = {"subjects": Subject, "observations of *": Observe}


@handles
def take_in(subjects: Subjects, command: ImportIntoPagoda, now: datetime) -> None:
    """A subject is taken whole or not at all. One that is here already stays, unless replaced."""
    export = read_export(staged_file(subjects.home))
    tables = typed_tables(export.services.get("pagoda", {}), MANIFEST)
    for name, subject in tables.get("subjects", {}).items():
        if name in subjects.stored:
            if not command.replace:
                continue
            subjects.forget(name)
        recent = f"observations of {name}"
        own = {"subjects": {name: subject}, recent: tables.get(recent, {})}
        merge_tables(subjects.store, own, MANIFEST)
