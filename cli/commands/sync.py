"""`paribus sync`."""

import threading
from typing import Any

import click

from ...config.home import Home
from ...config.locks import claims
from ...config.refusal import Refusal
from ..client import ask
from ..terminal import progress, say, show_reply, wants_json

_QUIET_SECONDS = 0.5


@click.command()
@click.argument("name", required=False)
@click.option("--accept-empty", is_flag=True, help="Believe a calendar that is suddenly empty.")
def command(name: str | None, accept_empty: bool) -> None:
    """Read what has changed in your calendars."""
    report = synchronise(name=name, accept_empty=accept_empty)
    failed = [calendar for calendar in report["calendars"] if calendar["error"]]
    if not failed:
        show_reply(report)
        return
    if len(report["calendars"]) > 1 and not wants_json():
        say(report["text"])
    kept = " The last good copy stays in use." if failed[0]["read_at"] else ""
    raise Refusal(f'Cannot read calendar "{failed[0]["name"]}": {failed[0]["error"]}.{kept}')


def synchronise(**fields: Any) -> dict[str, Any]:
    """The daemon reports its progress. Without one, this process is too busy to."""
    if claims(Home.current()):
        return ask("calendars/sync", **fields)
    with progress() as report:
        timer = threading.Timer(_QUIET_SECONDS, report, ("Reading calendars", None, None))
        timer.start()
        try:
            return ask("calendars/sync", **fields)
        finally:
            timer.cancel()
            timer.join()
