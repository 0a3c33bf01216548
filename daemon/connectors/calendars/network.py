"""Bounds a download, and says why a request failed."""

import socket
import ssl
import time
from collections.abc import Iterable, Iterator

from .document import too_large
from .limits import DOWNLOAD_SECONDS, HURRIED_SECONDS, MAX_BYTES
from .model import Unreadable


def bounded(chunks: Iterable[bytes], hurried: bool) -> Iterator[bytes]:
    seconds = HURRIED_SECONDS if hurried else DOWNLOAD_SECONDS
    deadline, size = time.monotonic() + seconds, 0
    for chunk in chunks:
        size += len(chunk)
        if size > MAX_BYTES:
            raise too_large()
        if time.monotonic() > deadline:
            raise Unreadable(f"the download took over {seconds} seconds")
        yield chunk


def describe_failure(error: BaseException) -> str:
    """Without the library's own message, which may quote the address."""
    causes: list[BaseException] = []
    cause: BaseException | None = error
    while cause and cause not in causes:
        causes.append(cause)
        cause = cause.__cause__ or cause.__context__
    for cause in reversed(causes):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                "the server's certificate is not trusted; for an authority of your own, "
                "name its certificate in SSL_CERT_FILE"
            )
        if isinstance(cause, ssl.SSLError):
            return "no encrypted connection could be made; check the address and its port"
        if isinstance(cause, socket.gaierror):
            return "the server's name was not found; check the network and the address"
        if isinstance(cause, ConnectionRefusedError):
            return "the server refused the connection; check the address and its port"
        if isinstance(cause, TimeoutError):
            return "the server did not answer in time"
    return f"the exchange with the server failed ({type(error).__name__})"
