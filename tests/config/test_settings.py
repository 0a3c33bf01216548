import pytest
from hypothesis import given
from hypothesis import strategies as st

from paribus.config.broker import BrokerSettings
from paribus.config.hours import read_hours
from paribus.config.settings import LiveSettings, load_settings

WEEK = {day: [(540, 1080)] for day in range(5)}


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("mon-fri 09:00-18:00", WEEK),
        (" Monday to Friday 9am – 6pm ", WEEK),
        (
            "mon,wed 9-12:30, 14-18; fri 9-13",
            {0: (s := [(540, 750), (840, 1080)]), 2: s, 4: [(540, 780)]},
        ),
        ("sun-mon 0:00-24:00", {6: [(0, 1440)], 0: [(0, 1440)]}),
    ],
)
def test_working_hours_are_read_as_people_write_them(text, hours):
    assert read_hours(text) == hours


@pytest.mark.parametrize("text", ["", "9-18", "mon-fri", "mon 9-5", "mon 9-25", "lun 9-18"])
def test_unclear_hours_are_refused(text):
    with pytest.raises(ValueError):
        read_hours(text)


@given(st.text("monfri 0123456789:-,;apm", max_size=30))
def test_any_hours_text_is_read_or_refused(text):
    try:
        hours = read_hours(text)
    except ValueError:
        return
    assert all(0 <= start < end <= 1440 for spans in hours.values() for start, end in spans)


def test_the_home_is_private_and_init_keeps_what_it_was_not_given(paribus):
    with paribus.home.settings_file.open("a") as file:
        file.write("# my note\nmeeting_minutes = 45\n")
    paribus("init", "--hours", "mon-thu 8-16")
    settings = load_settings(paribus.home)
    assert (settings.me, settings.meeting_minutes, len(settings.hours)) == ("me@example.org", 45, 4)
    assert "# my note" in paribus.home.settings_file.read_text()
    for path in (paribus.home.path, paribus.home.settings_file):
        assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--tz", "Paris"], "not a time zone"),
        (["--tz", "../x"], "not a time zone"),
        (["--me", "me"], "not a mail address"),
        (["--hours", "always"], "weekday"),
    ],
)
def test_bad_flags_change_nothing(paribus, flags, cause):
    before = paribus.home.settings_file.read_bytes()
    assert cause in paribus.fails("init", *flags)
    assert paribus.home.settings_file.read_bytes() == before


def test_a_file_saved_on_windows_reads_the_same(paribus):
    clean = load_settings(paribus.home)
    file = paribus.home.settings_file
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert load_settings(paribus.home) == clean


@pytest.mark.parametrize(
    ("line", "cause"), [("timezon = 1", "timezon: not a known"), ("a b", "line")]
)
def test_a_bad_file_names_its_fault_and_a_running_daemon_keeps_the_old(paribus, line, cause):
    live = LiveSettings(paribus.home)
    good = live()
    with paribus.home.settings_file.open("a") as file:
        file.write(line)
    assert cause in paribus.fails("undo")
    assert live() is good


@pytest.mark.parametrize(
    ("host", "tls"), [("localhost", False), ("::1", False), ("example.org", True)]
)
def test_a_broker_elsewhere_gets_tls_unasked(host, tls):
    assert BrokerSettings(host=host).endpoint().tls is tls
