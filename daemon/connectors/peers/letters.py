"""Sealing letters, resending them until acknowledged, and dropping all that should not come in."""

import json
from datetime import UTC, datetime, timedelta

lazy from nacl.exceptions import CryptoError

from ...messages.base import Message
from ...messages.lifecycle import Connected, Received
from ...messages.negotiation import Attend, TakeStance
from ...messages.peers import Call, ListSentLetters, SendLetter, SentLetter, SentLetters, Stance
from ...outputs import Cancel, Outputs, Wake
from ...service import handles
from ...wire import Packet
from .codes import Peer
from .state import Parcel, Post

MAX_PACKET_BYTES = 16_384
# An older letter is not taken, so nothing older need be remembered to tell a replay.
LIFETIME = timedelta(days=60)
_MAX_THREADS = 2000  # for one peer, within a lifetime
_FIRST_WAIT, _LONGEST_WAIT = 2, 300  # seconds
_PADDING = 1024  # so that a packet's length does not show how many times were refused


class Resend(Message):
    key: str
    wait: int = _FIRST_WAIT


class _Dropped(Exception):
    pass


def _number_at(moment: datetime) -> int:
    return int(moment.timestamp() * 1_000_000)


def _thread(letter: Call | Stance) -> str:
    return f"{letter.kind} {letter.meeting}"


def _sealed(post: Post, peer: Peer, parcel: Parcel) -> Packet:
    plain = parcel.model_dump_json().encode()
    padded = plain + b" " * (-len(plain) % _PADDING)
    return Packet(f"{peer.mailbox}/{post.mailbox}", bytes(post.box(peer).encrypt(padded)))


@handles
def send(post: Post, command: SendLetter, now: datetime) -> Outputs:
    if command.peer not in post.peers:
        return
    (last,) = post.db.execute("SELECT max(number) FROM sent").fetchone()
    number, letter = max((last or 0) + 1, _number_at(now)), command.letter
    row = (number, now.timestamp(), command.peer, letter.model_dump_json())
    post.db.execute("INSERT INTO sent VALUES (?, ?, ?, ?)", row)
    post.db.execute("DELETE FROM sent WHERE number < ?", (_number_at(now - LIFETIME),))
    parcel = Parcel(to=command.peer, thread=_thread(letter), number=number, letter=letter)
    key = f"{parcel.to} {parcel.thread}"
    post.undelivered.put(key, parcel)
    yield Resend(key=key)


@handles
def resend(post: Post, due: Resend, now: datetime) -> Outputs:
    parcel = post.undelivered.get(due.key)
    if parcel and parcel.number > _number_at(now - LIFETIME):
        if peer := post.peers.get(parcel.to):
            yield _sealed(post, peer, parcel)
        again = Resend(key=due.key, wait=min(2 * due.wait, _LONGEST_WAIT))
        yield Wake(due.key, now + timedelta(seconds=due.wait), again)
    else:
        post.undelivered.delete(due.key)


@handles
def catch_up(post: Post, message: Connected, now: datetime) -> Outputs:
    return [Resend(key=key) for key, _ in post.undelivered.items()]


@handles
def receive(post: Post, packet: Received, now: datetime) -> Outputs:
    try:
        peer, parcel = _opened(post, packet, now)
        if peer.address not in post.acquainted:
            post.acquainted.put(peer.address, True)
        yield from _take(post, peer, parcel, now)
    except _Dropped as cause:
        post.dropped[str(cause)] += 1


def _opened(post: Post, packet: Received, now: datetime) -> tuple[Peer, Parcel]:
    if len(packet.payload) > MAX_PACKET_BYTES:
        raise _Dropped("oversized")
    if (peer := post.by_mailbox.get(packet.on.partition("/")[2])) is None:
        raise _Dropped("unpaired")
    try:
        parcel = Parcel.model_validate_json(post.box(peer).decrypt(packet.payload))
    except CryptoError:
        raise _Dropped("forged") from None
    except ValueError:
        raise _Dropped("malformed") from None
    if parcel.to not in post.settings.addresses:
        raise _Dropped("forged")
    if parcel.letter and parcel.thread != _thread(parcel.letter):
        raise _Dropped("malformed")
    if not _number_at(now - LIFETIME) < parcel.number < _number_at(now + LIFETIME):
        raise _Dropped("out of date")
    return peer, parcel


def _take(post: Post, peer: Peer, parcel: Parcel, now: datetime) -> Outputs:
    if parcel.letter is None:
        key = f"{peer.address} {parcel.thread}"
        if (waiting := post.undelivered.get(key)) and waiting.number == parcel.number:
            post.undelivered.delete(key)
            yield Cancel(key)
        return
    is_new = _note_heard(post, peer, parcel, now)
    # A repeat is acknowledged too: the first acknowledgement may be what was lost.
    yield _sealed(post, peer, Parcel(to=peer.address, thread=parcel.thread, number=parcel.number))
    if not is_new:
        raise _Dropped("repeated")
    if isinstance(parcel.letter, Call):
        yield Attend(organiser=peer.address, call=parcel.letter)
    else:
        yield TakeStance(guest=peer.address, stance=parcel.letter)


def _note_heard(post: Post, peer: Peer, parcel: Parcel, now: datetime) -> bool:
    db, old = post.db, _number_at(now - LIFETIME)
    db.execute("DELETE FROM heard WHERE peer = ? AND number < ?", (peer.address, old))
    others = "SELECT count(*) FROM heard WHERE peer = ? AND thread != ?"
    if db.execute(others, (peer.address, parcel.thread)).fetchone()[0] >= _MAX_THREADS:
        raise _Dropped("too many")
    noted = db.execute(
        "INSERT INTO heard VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET number = ?3"
        " WHERE number < ?3",
        (peer.address, parcel.thread, parcel.number),
    )
    return noted.rowcount > 0


@handles
def list_sent(post: Post, query: ListSentLetters, now: datetime) -> Outputs:
    rows = post.db.execute(
        "SELECT time, peer, letter FROM sent WHERE time >= ? AND instr(peer, ?) ORDER BY number",
        (query.since.timestamp(), query.whom),
    )
    yield SentLetters(
        letters=[
            SentLetter(at=datetime.fromtimestamp(time, UTC), peer=peer, letter=json.loads(letter))
            for time, peer, letter in rows
        ]
    )
