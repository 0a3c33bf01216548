"""Keeping notices until the user has seen them."""

from datetime import datetime

from ...daemon.messages.notices import Noticed, ReadNotices, UnreadNotices
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from .state import Agenda

_KEPT = 200


@handles
def keep(agenda: Agenda, notice: Noticed, now: datetime) -> None:
    if notice.keep:
        unread = agenda.store.table("notices", str)
        unread.put(agenda.new_id(), notice.text)
        for key, _ in unread.items()[:-_KEPT]:
            unread.delete(key)


@handles
def read(agenda: Agenda, command: ReadNotices, now: datetime) -> Outputs:
    unread = agenda.store.table("notices", str)
    notices = list(dict.fromkeys(unread.values()))
    for key, _ in unread.items():
        unread.delete(key)
    yield UnreadNotices(notices=notices, text="\n".join(notices) or "Nothing new.")
