"""`paribus doctor`."""

from itertools import chain

import click

from ...config.home import Home
from ...config.refusal import Refusal
from ..terminal import say, show, wants_json
lazy from ...config.settings import load_settings
lazy from ...daemon.clock import WallClock
lazy from ...daemon.connectors.calendars.checks import check_calendars
lazy from ...daemon.connectors.mail.checks import check_mail


@click.command()
def command() -> None:
    """Check each calendar and mail account, and say how to mend it. Nothing is changed or sent."""
    home = Home.current()
    settings = load_settings(home)
    findings = []
    for name, ok, text in chain(
        [("settings", True, str(home.settings_file))],
        check_calendars(settings, home, WallClock().now()),
        check_mail(settings),
    ):
        findings.append({"name": name, "ok": ok, "text": text})
        if not wants_json():
            say(f"{'ok  ' if ok else 'FAIL'}  {name}: {text}")
    show(findings, "")
    if failed := [str(finding["name"]) for finding in findings if not finding["ok"]]:
        raise Refusal(f"To mend: {', '.join(failed)}.")
