"""How to reach an MQTT broker. The command imports this, so it needs no pydantic."""

import json
from pathlib import Path
from typing import NamedTuple
lazy from ssl import SSLContext, create_default_context

from .home import Home, write_private

MAX_MESSAGE_BYTES = 4_000_000
TOO_LARGE = f"The message is larger than the limit of {MAX_MESSAGE_BYTES // 1_000_000} MB."


class Endpoint(NamedTuple):
    host: str
    port: int
    username: str | None = None
    password_file: str | None = None
    tls: bool = False
    ca_file: str | None = None
    prefix: str = "paribus/"

    def password(self) -> str | None:
        if self.password_file is None:
            return None
        return Path(self.password_file).read_text("utf-8-sig").rstrip("\r\n")

    def tls_context(self) -> SSLContext | None:
        if not self.tls:
            return None
        return create_default_context(cafile=self.ca_file)

    def announce(self, home: Home) -> None:
        """Tell the commands and the other processes of this home where the broker is."""
        write_private(home.endpoint_file, json.dumps(self._asdict()).encode())

    @classmethod
    def announced(cls, home: Home) -> Endpoint | None:
        try:
            return cls(**json.loads(home.endpoint_file.read_bytes()))
        except FileNotFoundError:
            return None
