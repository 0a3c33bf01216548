"""The files with which systemd and launchd run the daemon at login."""

import plistlib
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from .home import Home

LAUNCHD_LABEL = "paribus.daemon"


def systemd_unit(command: Sequence[str], home: Home) -> bytes:
    template = Template(files(__package__).joinpath("paribus.service").read_text("utf-8"))
    return template.substitute(
        # Variables are expanded in a command's arguments, but not in Environment=.
        command=" ".join(_quoted(word).replace("$", "$$") for word in command),
        environment=_quoted(f"PARIBUS_HOME={home.path}"),
    ).encode()


def launchd_agent(command: Sequence[str], home: Home) -> bytes:
    return plistlib.dumps(
        {
            "Label": LAUNCHD_LABEL,
            "ProgramArguments": list(command),
            "EnvironmentVariables": {"PARIBUS_HOME": str(home.path)},
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
        }
    )


def _quoted(word: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "%": "%%"}
    return f'"{word.translate(str.maketrans(escapes))}"'
