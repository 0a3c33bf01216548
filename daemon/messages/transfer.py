"""Taking in an export. It can be larger than a message, so it is staged in the home folder."""

from .base import Command, Reply


class ImportIntoAgenda(Command[Reply]):
    topic = "agenda/import"
    internal = True
    replace: bool = False


class ImportIntoPagoda(Command[Reply]):
    topic = "pagoda/import"
    internal = True
    replace: bool = False
