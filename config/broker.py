"""Settings for MQTT brokers."""

from ipaddress import ip_address
from pathlib import Path

from pydantic import Field

from .endpoint import Endpoint
from .section import Section


class OutsideBroker(Section):
    host: str | None = Field(None, description="The broker's host name.")
    port: int | None = Field(None, ge=1, le=65535, description="Default: 8883, or 1883 in clear.")
    tls: bool | None = Field(None, description="Default: on, unless the host is this computer.")
    ca_file: Path | None = Field(None, description="Trust this authority, not the system's.")
    username: str | None = Field(None, description="The account on the broker.")
    password_file: Path | None = Field(None, description="A private file with its password.")

    def endpoint(self, prefix: str = "") -> Endpoint | None:
        if self.host is None:
            return None
        tls = self.tls
        if tls is None:
            tls = self.ca_file is not None or not _is_loopback(self.host)
        return Endpoint(
            host=self.host,
            port=self.port or (8883 if tls else 1883),
            username=self.username,
            password_file=_absolute(self.password_file),
            tls=tls,
            ca_file=_absolute(self.ca_file),
            prefix=prefix,
        )


class BrokerSettings(OutsideBroker):
    """The bus. Without `host`, the embedded broker runs on loopback, on `port` or a free one."""

    prefix: str = Field(
        "paribus",
        pattern=r"^[\w-]+(/[\w-]+)*$",
        description="The first part of every topic. Homes that share a broker each need their own.",
    )


def _absolute(path: Path | None) -> str | None:
    return str(path.expanduser().absolute()) if path else None


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
