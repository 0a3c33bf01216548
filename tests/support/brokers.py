"""A real Mosquitto on loopback."""

import shutil
import socket
import subprocess
import time

import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def need(program):
    path = shutil.which(program) or shutil.which(program, path="/usr/sbin:/usr/local/sbin")
    return path or pytest.skip(f"{program} is not installed")


class Mosquitto:
    """`configuration` is added to a listener on a free port."""

    def __init__(self, folder, configuration="allow_anonymous true"):
        self._program = need("mosquitto")
        self.port = free_port()
        self._file = folder / "mosquitto.conf"
        # Started by root, it would otherwise become a user who cannot read the test's files.
        common = f"user root\nset_tcp_nodelay true\nlistener {self.port} 127.0.0.1\n"
        self._file.write_text(common + configuration + "\n")

    def start(self):
        self._process = subprocess.Popen(
            [self._program, "-c", self._file], stderr=subprocess.DEVNULL
        )
        wait_until(lambda: listens(self.port))

    def kill(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.kill()
