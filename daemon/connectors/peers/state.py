"""The keys, the peers, and what is on its way to them. PyNaCl is imported once there is a peer."""

from collections import Counter
from functools import cached_property
from urllib.parse import quote

lazy from nacl.public import Box, PrivateKey, PublicKey

from ...messages.base import Record
from ...messages.peers import Letter
from ...service import Context
from .codes import Peer

PREFIX = "paribus-peers/"
_SCHEMA = (
    # The newest letter taken on each thread, which is what tells a replay.
    "heard (peer TEXT, thread TEXT, number INTEGER NOT NULL, PRIMARY KEY (peer, thread))",
    "sent (number INTEGER PRIMARY KEY, time REAL, peer TEXT, letter TEXT)",
)


class Parcel(Record):
    """What is encrypted. Without a letter, it acknowledges the parcel of that number."""

    # Both sides of a box have the same key, so a parcel could be bounced back to its sender.
    to: str
    thread: str
    number: int  # microseconds since 1970, and never the same twice
    letter: Letter | None = None


class Post:
    def __init__(self, context: Context) -> None:
        self.settings, self.db = context.settings, context.store.db
        self.mailbox = quote(self.settings.peers.username or self.settings.me, safe="@")
        self.peers = context.store.table("peers", Peer)
        self.undelivered = context.store.table("undelivered", Parcel)
        self.acquainted = context.store.table("acquainted", bool)
        self._secrets = context.store.table("secrets", str)
        self._boxes: dict[str, Box] = {}
        self.dropped: Counter[str] = Counter()
        for table in _SCHEMA:
            self.db.execute(f"CREATE TABLE IF NOT EXISTS {table}")

    @cached_property
    def by_mailbox(self) -> dict[str, Peer]:
        return {peer.mailbox: peer for peer in self.peers.values()}

    def private_key(self) -> PrivateKey:
        if (secret := self._secrets.get("key")) is None:
            self._secrets.put("key", secret := bytes(PrivateKey.generate()).hex())
        return PrivateKey(bytes.fromhex(secret))

    def box(self, peer: Peer) -> Box:
        if peer.key not in self._boxes:
            self._boxes[peer.key] = Box(self.private_key(), PublicKey(bytes.fromhex(peer.key)))
        return self._boxes[peer.key]
