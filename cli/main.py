"""The `paribus` command."""

import atexit
import gc
import io
import os
import sys
from typing import NoReturn

import click

from .. import __version__
from ..config.refusal import Refusal
from . import commands
from .discovery import ModuleGroup, offer_json
from .terminal import say


@click.group(
    cls=ModuleGroup, package=commands, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="paribus")
def paribus() -> None:
    """A scheduling assistant that runs on your own computer, learns, and explains.

    Start with `init`, `calendar add` and `chat`.
    """


offer_json(paribus)


def main() -> None:
    # The matrices are small, and a pool of threads costs memory and start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many lasting objects, which the collector would scan again and again.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        sys.exit(paribus.main(prog_name="paribus", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        print(error.format_message())
        sys.exit(2)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except Refusal as refusal:
        _fail(str(refusal))
    except OSError as error:
        _fail(describe_os_error(error))
    except click.Abort:
        _fail("Interrupted.", 130)


def describe_os_error(error: OSError) -> str:
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}" if error.filename else cause


def _fail(cause: str, status: int = 1) -> NoReturn:
    say(" ".join(cause.split()), aside=True)
    sys.exit(status)
