"""The folder that holds all settings and state."""

import os
from pathlib import Path

lazy from platformdirs import user_data_path


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.settings_file = self.path / "settings.toml"
        self.password_file = self.path / "broker-password"
        self.log_file = self.path / "paribus.log"
        self.state = self.path / "state"
        self.run = self.path / "run"
        self.endpoint_file = self.run / "broker.json"

    @classmethod
    def current(cls) -> Home:
        if chosen := os.environ.get("PARIBUS_HOME"):
            return cls(Path(chosen))
        return cls(user_data_path("paribus"))

    def create(self) -> None:
        for folder in (self.path, self.state, self.run):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The folder may have been made by the user, open to others.
            if folder.stat().st_mode & 0o077:
                folder.chmod(0o700)

    def database(self, service: str) -> Path:
        return self.state / f"{service}.sqlite"


def write_private(path: Path, content: bytes) -> None:
    """Replace a file all at once, readable by its owner alone."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
