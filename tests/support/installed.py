"""Running the `paribus` command from tests."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

from paribus.cli.main import main
from paribus.config.home import Home
from paribus.daemon import clock

PROCESS = [sys.executable, "-m", "paribus.cli"]


class Paribus:
    """Calls the command's entry point in this process, which saves a second of imports."""

    def __init__(self, path):
        self.home = Home(path)

    def run(self, *arguments, input=""):
        out, err = io.StringIO(), io.StringIO()
        clock._offset.cache_clear()  # as in a new process
        with (
            patch.object(sys, "argv", ["paribus", *map(str, arguments)]),
            patch.object(sys, "stdin", io.StringIO(input)),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as exit:
                status = exit.code or 0
        return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())

    def __call__(self, *arguments, input=""):
        """Standard output, of a command that must succeed."""
        result = self.run(*arguments, input=input)
        assert result.returncode == 0, result.stderr or result.stdout
        return result.stdout

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def fails(self, *arguments):
        """The one line of a command that must fail."""
        result = self.run(*arguments)
        assert result.returncode != 0, result.stdout
        (line,) = result.stderr.splitlines()
        return line

    def chat(self, *lines):
        return self.run("chat", input="\n".join(lines) + "\n").stdout
