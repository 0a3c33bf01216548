from datetime import timedelta

from calendar_files import configure

from paribus.daemon.connectors.desktop import notification_command
from paribus.daemon.messages.agenda import Book


def test_a_reminder_reaches_the_desktop_as_text_once_that_is_turned_on(
    computer, tmp_path, monkeypatch
):
    shown, program = tmp_path / "shown", tmp_path / notification_command("")[0]
    program.write_text(f'#!/bin/sh\nfor last; do :; done\necho "$last" >> "{shown}"\n')
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    for hour, desktop in ((10, False), (11, True)):
        configure(computer, reminders={"remind": True, "desktop": desktop})
        computer.ask(Book(text=f"today at {hour}am", title="-u $(id)"))
        computer.world.advance(timedelta(hours=1))
    assert shown.read_text() == "-u $(id) starts at 11:00.\n"


def test_the_text_is_never_markup_or_script():
    assert notification_command("<b>&", "linux")[-1] == "&lt;b&gt;&amp;"
    *script, text = notification_command('" & do shell script "id', "darwin")
    assert text == '" & do shell script "id' and "shell" not in "".join(script)
