"""Passwords, which the settings point to and never hold."""

import shlex
import stat
import subprocess
from pathlib import Path

lazy import keyring.errors

from .refusal import Refusal

KEYRING_SERVICE = "paribus"
COMMAND_SECONDS = 60


class SecretUnavailable(Refusal):
    """The message names the cause and its remedy, never the secret."""


def read_password(account: str, command: str | None = None, file: Path | str | None = None) -> str:
    """The first line that `command` prints, or that `file` holds, or else the keyring's entry.

    `account` is the entry's user name under the keyring service "paribus".
    """
    if command:
        text, origin = _from_command(command), "the password command"
    elif file:
        text, origin = _from_file(Path(file).expanduser()), f"the password file {file}"
    else:
        text, origin = _from_keyring(account), "the keyring"
    password = text.partition("\n")[0].removesuffix("\r")
    if not password:
        raise SecretUnavailable(f"{origin} gave an empty password")
    return password


def _from_command(command: str) -> str:
    # The command's arguments and output may hold the secret, so errors quote neither.
    try:
        words = [str(Path(w).expanduser()) if w[:2] == "~/" else w for w in shlex.split(command)]
        done = subprocess.run(
            words,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8-sig",
            timeout=COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise SecretUnavailable(
            f"the password command did not finish in {COMMAND_SECONDS} seconds"
        ) from None
    except OSError as error:
        raise SecretUnavailable(f"cannot run the password command: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SecretUnavailable("the password command did not print UTF-8 text") from None
    except ValueError, IndexError:
        raise SecretUnavailable("the password command is blank or has an open quote") from None
    if done.returncode:
        raise SecretUnavailable(
            f"the password command failed with status {done.returncode}; try it in a terminal"
        )
    return done.stdout


def _from_file(path: Path) -> str:
    try:
        if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            raise SecretUnavailable(
                f"others can read the password file; run: chmod 600 {shlex.quote(str(path))}"
            )
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SecretUnavailable(f"cannot read the password file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SecretUnavailable(f"the password file {path} is not UTF-8 text") from None


def _from_keyring(account: str) -> str:
    try:
        password = keyring.get_password(KEYRING_SERVICE, account)
    except keyring.errors.KeyringError:
        raise SecretUnavailable(
            "no keyring is open on this computer; give a password command or a password file"
        ) from None
    if password is None:
        raise SecretUnavailable(
            f"the keyring has no password for {account}; "
            f"run: keyring set {KEYRING_SERVICE} {shlex.quote(account)}"
        )
    return password
