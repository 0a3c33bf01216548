"""The code that colleagues exchange to pair: an address, a public key and a mailbox."""

import base64
import re
import zlib
from typing import Annotated

from pydantic import Field

from ....config.refusal import Refusal
from ....config.settings import Address
from ...messages.base import Record

_PREFIX = "paribus1"
_KEY_BYTES, _CHECK_BYTES = 32, 4
# One level of a topic.
MAILBOX = r"^[!\"$-*,-.0-~]{1,254}$"


class Peer(Record):
    address: Address
    mailbox: Annotated[str, Field(pattern=MAILBOX)]
    key: str  # public, in hexadecimal


def write_code(peer: Peer) -> str:
    mailbox = "" if peer.mailbox == peer.address else peer.mailbox
    body = bytes.fromhex(peer.key) + mailbox.encode()
    text = base64.b32encode(body + _check(peer.address, body)).decode().rstrip("=").lower()
    return f"{_PREFIX}:{peer.address}:{text}"


def read_code(text: str) -> Peer:
    """Case, quotes and the line breaks that mail puts in make no difference."""
    found = re.search(rf"{_PREFIX}:([^:]+):([a-z2-7]+)", "".join(text.lower().split()))
    if not found:
        raise Refusal(f'A pairing code starts with "{_PREFIX}:". Ask for: paribus peer code')
    address, digits = found.groups()
    try:
        content = base64.b32decode(digits + "=" * (-len(digits) % 8), casefold=True)
        body, check = content[:-_CHECK_BYTES], content[-_CHECK_BYTES:]
        if len(body) < _KEY_BYTES or check != _check(address, body):
            raise ValueError
        mailbox = body[_KEY_BYTES:].decode() or address
        return Peer(address=address, mailbox=mailbox, key=body[:_KEY_BYTES].hex())
    except ValueError:
        raise Refusal("That pairing code is cut short or mistyped. Copy it again.") from None


def _check(address: str, body: bytes) -> bytes:
    return zlib.crc32(address.encode() + body).to_bytes(_CHECK_BYTES)
