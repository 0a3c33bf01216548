"""Small calendars for tests."""

from paribus.config.settings import Settings
from paribus.daemon.messages.calendars import Sync


def write_calendar(path, *events):
    """Each event is (start, end, title), with times like 20270302T100000 in Paris."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:test"]
    for start, end, title in events:
        lines += ["BEGIN:VEVENT", f"UID:{start}", "DTSTAMP:20270101T000000Z", f"SUMMARY:{title}"]
        lines += [f"DTSTART;TZID=Europe/Paris:{start}", f"DTEND;TZID=Europe/Paris:{end}"]
        lines += ["END:VEVENT"]
    path.write_text("\r\n".join([*lines, "END:VCALENDAR", ""]), "utf-8")
    return path


def configure(computer, **changes):
    """Change the settings and have the calendars read."""
    current = {name: getattr(computer.settings, name) for name in Settings.model_fields}
    computer.settings = Settings.model_validate(current | changes)
    computer.restart()
    computer.ask(Sync())
