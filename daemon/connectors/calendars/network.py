"""Says why a request failed, without the library's own message, which may quote the address."""

import socket
import ssl


def describe_failure(error: BaseException) -> str:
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
