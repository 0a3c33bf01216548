import shlex
import sys

import keyring
import pytest

from paribus.config.secrets import SecretUnavailable, read_password


def python(code):
    return shlex.join([sys.executable, "-S", "-c", code])


def test_a_file_gives_its_first_line_and_must_be_private(tmp_path):
    file = tmp_path / "password"
    file.write_bytes(b"\xef\xbb\xbfopen sesame\r\nnotes\r\n")
    file.chmod(0o644)
    with pytest.raises(SecretUnavailable, match="chmod 600"):
        read_password("me", file=file)
    file.chmod(0o600)
    assert read_password("me", file=file) == "open sesame"


def test_a_command_gives_its_first_line():
    assert read_password("me", python("print('sesame'); print('notes')")) == "sesame"


@pytest.mark.parametrize(
    "command", [python("exit('sesame')"), python("'sesame'"), "no-such sesame", "echo 'sesame", " "]
)
def test_a_failing_command_is_not_quoted(command):
    with pytest.raises(SecretUnavailable, match="password command") as refusal:
        read_password("me", command)
    assert "sesame" not in str(refusal.value)


def test_the_keyring_is_the_default(monkeypatch):
    monkeypatch.setattr(keyring, "get_password", lambda *key: {("paribus", "me"): "x"}.get(key))
    assert read_password("me") == "x"
    with pytest.raises(SecretUnavailable, match="keyring set paribus other"):
        read_password("other")
