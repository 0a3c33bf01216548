"""Pairing, and the connection to the shared broker, which is kept only while there are peers."""

from collections import Counter
from datetime import datetime

lazy from nacl.exceptions import CryptoError

from ....config.refusal import Refusal
from ...messages import peers as messages
from ...messages.base import Reply
from ...messages.grants import WriteLog
from ...messages.lifecycle import Started
from ...outputs import Cancel, Connect, Outputs
from ...service import handles
from .codes import Peer, read_code, write_code
from .state import PREFIX, Post

MAX_PEERS = 1000


def _connection(post: Post) -> Connect:
    endpoint = post.settings.peers.endpoint(PREFIX) if len(post.peers) else None
    return Connect(endpoint, (f"{post.mailbox}/#",))


@handles
def connect(post: Post, started: Started, now: datetime) -> Outputs:
    yield _connection(post)


def _own_code(post: Post) -> str:
    if post.settings.peers.host is None:
        raise Refusal("Name the broker that you share with colleagues first: paribus peer broker")
    key = bytes(post.private_key().public_key).hex()
    return write_code(Peer(address=post.settings.me, mailbox=post.mailbox, key=key))


@handles
def give_code(post: Post, command: messages.GetPairingCode, now: datetime) -> Outputs:
    code = _own_code(post)
    yield messages.PairingCode(code=code, text=code)


@handles
def pair(post: Post, command: messages.Pair, now: datetime) -> Outputs:
    peer, own = read_code(command.code), _own_code(post)
    if peer.address in post.settings.addresses or peer.mailbox == post.mailbox:
        raise Refusal("That is your own code, or one for your broker account. Add a colleague's.")
    known = post.peers.get(peer.address) or post.by_mailbox.get(peer.mailbox)
    if known and known != peer:
        raise Refusal(
            f"{known.address} is paired under another code. If you are sure of the new one, "
            f"first run: paribus peer remove {known.address}"
        )
    if len(post.peers) >= MAX_PEERS:
        raise Refusal(f"You have {MAX_PEERS:,} peers, which is the limit.")
    try:
        post.box(peer)
    except CryptoError:
        raise Refusal("That pairing code holds no usable key.") from None
    post.peers.put(peer.address, peer)
    post.by_mailbox[peer.mailbox] = peer
    granted = (
        f"Paired with {peer.address}. This lets me answer their assistant unasked, with ranks for "
        f"up to {post.settings.peers.times_per_day} proposed times a day and no titles or reasons."
    )
    if not known:
        yield _connection(post)
        yield messages.PairingChanged(address=peer.address, paired=True)
        yield WriteLog(by="you", text=granted)
    yield Reply(text=f"{granted}\nThey must add your code too: {own}")


@handles
def unpair(post: Post, command: messages.Unpair, now: datetime) -> Outputs:
    if (peer := post.peers.get(command.address)) is None:
        raise Refusal(f"{command.address} is not paired. See: paribus peer list")
    post.by_mailbox.pop(peer.mailbox)
    post.peers.delete(peer.address)
    post.acquainted.delete(peer.address)
    for key, parcel in post.undelivered.items():
        if parcel.to == peer.address:
            post.undelivered.delete(key)
            yield Cancel(key)
    text = f"Unpaired {peer.address}. Agreed meetings stay in your calendar."
    yield _connection(post)
    yield messages.PairingChanged(address=peer.address, paired=False)
    yield WriteLog(by="you", text=text)
    yield Reply(text=text)


@handles
def show(post: Post, query: messages.ListPeers, now: datetime) -> Outputs:
    undelivered = Counter(parcel.to for parcel in post.undelivered.values())
    peers = [
        messages.PeerState(
            address=address, heard=address in post.acquainted, undelivered=undelivered[address]
        )
        for address, _ in post.peers.items()
    ]
    lines = [
        peer.address
        + ("" if peer.heard else ", not heard from yet")
        + (f", letters not yet delivered: {peer.undelivered}" if peer.undelivered else "")
        for peer in peers
    ]
    lines += [f"Packets dropped as {cause}: {count}" for cause, count in post.dropped.items()]
    text = "\n".join(lines) or "No peers. See: paribus peer --help"
    yield messages.Peers(peers=peers, dropped=post.dropped, text=text)
