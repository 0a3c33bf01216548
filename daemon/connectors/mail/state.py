"""What the mail connector remembers."""

from ...service import Context
from .sources import Seen


class Mailroom:
    def __init__(self, context: Context) -> None:
        self.settings, self.db = context.settings, context.store.db
        self.drafts = context.home.path / "drafts"
        self.seen = Seen(self.db)
        self.db.execute("CREATE TABLE IF NOT EXISTS sent_mail (key TEXT PRIMARY KEY, time REAL)")
        # Kept in memory on purpose: see `sending.transmit`.
        self.about_to_send: set[str] = set()
        self.failed_checks = 0
