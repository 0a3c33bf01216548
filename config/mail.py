"""Where mail comes from, and how replies leave."""

import ipaddress
from typing import Literal, Self

from pydantic import Field, model_validator

from .section import Section


class MailServer(Section):
    host: str = Field(pattern=r"^[\w.:-]+$", description="Such as `imap.example.org`.")
    port: int | None = Field(None, ge=1, le=65535, description="The usual one, if unsaid.")
    security: Literal["tls", "starttls", "none"] = Field(
        "tls", description="`none` is allowed only for a server on this computer."
    )
    username: str | None = Field(
        None, description="Your address, if unsaid. Empty: do not sign in."
    )
    password_command: str | None = Field(None, description="Prints the password.")
    password_file: str | None = Field(
        None, description="Holds the password. With neither, it comes from the keyring."
    )
    ca_file: str | None = Field(None, description="A private authority's certificate (PEM).")

    @model_validator(mode="after")
    def _encrypted_unless_local(self) -> Self:
        if self.security == "none" and not _is_loopback(self.host):
            raise ValueError('security = "none" is only for a server on this computer')
        return self


class ImapServer(MailServer):
    folder: str = Field("INBOX", description="The folder to watch.")


class MailSettings(Section):
    imap: ImapServer | None = None
    smtp: MailServer | None = Field(None, description="Without it, replies are saved as drafts.")
    maildir: str | None = Field(None, description="A Maildir folder to watch.")
    trusted_server: str | None = Field(
        None,
        min_length=1,
        description="The name with which your own mail server opens its "
        "`Authentication-Results` header. Without it, no sender counts as authenticated.",
    )
    poll_seconds: int = Field(60, ge=1, le=86_400, description="How often to look for new mail.")
    undo_seconds: int = Field(60, ge=0, le=86_400, description="How long a reply waits for undo.")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
