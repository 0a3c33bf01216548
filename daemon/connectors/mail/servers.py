"""Signed-in connections to IMAP and SMTP servers, and their faults in words."""

import smtplib
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

lazy from imapclient import IMAPClient, exceptions

from ....config.mail import ImapServer, MailServer
from ....config.refusal import Refusal
from ....config.secrets import read_password

TIMEOUT_SECONDS = 15
_IMAP_PORTS = {"tls": 993, "starttls": 143, "none": 143}
_SMTP_PORTS = {"tls": 465, "starttls": 587, "none": 25}


@contextmanager
def imap_session(server: ImapServer, me: str) -> Iterator[Any]:
    port = server.port or _IMAP_PORTS[server.security]
    context, credentials = _tls_context(server), _credentials(server, me)
    try:
        secure = server.security == "tls"
        client = IMAPClient(
            server.host, port, ssl=secure, ssl_context=context, timeout=TIMEOUT_SECONDS
        )
        try:
            if server.security == "starttls":
                client.starttls(context)
            if credentials:
                # LOGIN carries ASCII only.
                sign_in = client.login if "".join(credentials).isascii() else client.plain_login
                sign_in(*credentials)
            yield client
            client.logout()
        finally:
            with suppress(OSError):
                client.shutdown()
    except exceptions.LoginError:
        raise _wrong_password(server) from None
    except (OSError, UnicodeError, exceptions.IMAPClientError) as error:
        raise _fault(server, port, error) from None


@contextmanager
def smtp_session(server: MailServer, me: str) -> Iterator[smtplib.SMTP]:
    port = server.port or _SMTP_PORTS[server.security]
    context, credentials = _tls_context(server), _credentials(server, me)
    client: smtplib.SMTP | None = None
    # Without a name, the greeting would give away this computer's.
    where = (server.host, port, "[127.0.0.1]")
    try:
        if server.security == "tls":
            client = smtplib.SMTP_SSL(*where, timeout=TIMEOUT_SECONDS, context=context)
        else:
            client = smtplib.SMTP(*where, timeout=TIMEOUT_SECONDS)
        if server.security == "starttls":
            client.starttls(context=context)
        client.ehlo_or_helo_if_needed()
        if credentials:
            client.login(*credentials)
        yield client
    except smtplib.SMTPAuthenticationError:
        raise _wrong_password(server) from None
    except UnicodeError:
        raise Refusal(f"{server.host}: its name, the user and the password must be ASCII") from None
    except OSError as error:
        raise _fault(server, port, error) from None
    finally:
        if client:
            with suppress(OSError):
                client.quit()
            client.close()


def _credentials(server: MailServer, me: str) -> tuple[str, str] | None:
    username = me if server.username is None else server.username
    if not username:
        return None
    return username, read_password(username, server.password_command, server.password_file)


def _tls_context(server: MailServer) -> ssl.SSLContext:
    try:
        authority = Path(server.ca_file).expanduser() if server.ca_file else None
        return ssl.create_default_context(cafile=authority)
    except OSError:
        raise Refusal(f"{server.ca_file} is not a readable PEM certificate; mend ca_file") from None


def _wrong_password(server: MailServer) -> Refusal:
    return Refusal(
        f"{server.host} refused the user name or password; most providers want an app password"
    )


def _fault(server: MailServer, port: int, error: Exception) -> Refusal:
    """A server's own words are left out, since they may repeat what was sent to it."""
    place = f"{server.host}:{port}"
    match error:
        case ssl.SSLCertVerificationError():
            return Refusal(
                f"the certificate of {place} is not trusted ({error.verify_message}); "
                "check the host name, or set ca_file for a private authority"
            )
        case ssl.SSLError():
            return Refusal(f'{place} does not speak TLS there; try security = "starttls"')
        case socket.gaierror():
            return Refusal(f"{server.host} was not found; check the name and the network")
        case smtplib.SMTPNotSupportedError():
            return Refusal(f"{place} offers no STARTTLS or no sign-in; check security and username")
        case ConnectionRefusedError() | TimeoutError():
            return Refusal(f"{place} does not answer; check the port, security and the network")
    return Refusal(f"{place} broke off the exchange; check the port and security")
