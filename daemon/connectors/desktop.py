"""Notices as desktop notifications, if the user has turned that on."""

import html
import logging
import subprocess
import sys
from datetime import datetime

from ..messages.notices import Noticed
from ..service import Context, Service, handlers_in, handles

log = logging.getLogger(__name__)

_APPLESCRIPT = 'on run argv\ndisplay notification (item 1 of argv) with title "Paribus"\nend run'


def notification_command(text: str, platform: str = sys.platform) -> list[str]:
    """The text is one argument, and never part of a script or of markup."""
    if platform == "darwin":
        return ["osascript", "-e", _APPLESCRIPT, "--", text]
    # notify-send reads backslash escapes, and notification servers read a little HTML.
    body = html.escape(text, quote=False).replace("\\", "\\\\")
    return ["notify-send", "--app-name=Paribus", "--", "Paribus", body]


@handles
def notify(context: Context, notice: Noticed, now: datetime) -> None:
    if context.settings.reminders.desktop:
        command = notification_command(notice.text.replace("\0", "")[:2000])
        try:
            subprocess.run(command, capture_output=True, timeout=5, check=True)
        except (OSError, subprocess.SubprocessError) as error:
            log.warning("%s showed no notification: %s", command[0], type(error).__name__)


SERVICE = Service("desktop", lambda context: context, handlers_in(__name__))
