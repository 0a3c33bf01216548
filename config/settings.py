"""The typed form of settings.toml."""

import re
import tomllib
from contextlib import suppress
from functools import cached_property
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, Field, ValidationError

from .broker import BrokerSettings
from .calendars import CalendarName, CalendarSource, check_calendars
from .home import Home
from .home_assistant import HomeAssistantSettings
from .hours import read_hours
from .learning import LearningSettings
from .mail import MailSettings
from .peers import PeerSettings
from .planner import PlannerSettings
from .refusal import Refusal, describe_invalid
from .reminders import ReminderSettings
from .section import Section
from .tasks import TaskSettings


def _mail_address(text: str) -> str:
    address = text.strip().lower().removeprefix("mailto:")
    part = r'[^\x00-\x20\x7f-\xa0@<>(),;:\\"\[\]\s]+'
    if len(address) > 254 or not re.fullmatch(f"{part}@{part}", address):
        raise ValueError(f"{text[:60]!r} is not a mail address")
    return address


def as_address(text: str) -> str | None:
    try:
        return _mail_address(text)
    except ValueError:
        return None


def _zone_name(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except KeyError, ValueError, OSError:
        wanted = name.strip().lower().replace(" ", "_")
        for known in sorted(available_timezones()):
            if wanted == known.lower():
                return known
        raise ValueError(f"{name[:60]!r} is not a time zone; write one like Europe/Paris") from None


def _readable_hours(text: str) -> str:
    read_hours(text)
    return text


Address = Annotated[str, AfterValidator(_mail_address)]
ZoneName = Annotated[str, AfterValidator(_zone_name)]


class Settings(Section):
    me: Address = Field(description="Your mail address.")
    aliases: tuple[Address, ...] = Field((), description="Your other addresses.")
    timezone: ZoneName = Field(description="Your time zone, such as `Europe/Paris`.")
    working_hours: Annotated[str, AfterValidator(_readable_hours)] = Field(
        "mon-fri 09:00-18:00", description="Such as `mon-thu 9-12:30, 14-18; fri 9-13`."
    )
    meeting_minutes: int = Field(30, ge=1, le=1440, description="A meeting's length, if unsaid.")
    twelve_hour: bool = Field(False, description="Show times as 3:00pm.")
    calendars: Annotated[dict[CalendarName, CalendarSource], AfterValidator(check_calendars)] = {}
    mail: MailSettings = Field(default_factory=MailSettings)
    learning: LearningSettings = Field(default_factory=LearningSettings)
    tasks: TaskSettings = Field(default_factory=TaskSettings)
    planner: PlannerSettings = Field(default_factory=PlannerSettings)
    peers: PeerSettings = Field(default_factory=PeerSettings)
    reminders: ReminderSettings = Field(default_factory=ReminderSettings)
    home_assistant: HomeAssistantSettings = Field(default_factory=HomeAssistantSettings)
    broker: BrokerSettings = Field(default_factory=BrokerSettings)

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @cached_property
    def hours(self) -> dict[int, list[tuple[int, int]]]:
        return read_hours(self.working_hours)

    @cached_property
    def addresses(self) -> frozenset[str]:
        return frozenset((self.me, *self.aliases))


def parse_settings(text: str, where: str) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"{where}: {error}") from None
    except ValidationError as error:
        raise Refusal(f"{where}: {describe_invalid(error)}") from None


def read_settings_text(home: Home) -> str:
    try:
        return home.settings_file.read_text("utf-8-sig")
    except FileNotFoundError:
        raise Refusal(f"{home.path} is not set up yet. Run: paribus init") from None
    except UnicodeDecodeError:
        raise Refusal(f"{home.settings_file}: save this file as UTF-8") from None


def load_settings(home: Home) -> Settings:
    return parse_settings(read_settings_text(home), str(home.settings_file))


class LiveSettings:
    """Called for the current settings, which are the same object until the file changes.

    A file that cannot be read leaves the last good settings in force.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        self._stamp = self._current_stamp()
        self._settings = load_settings(home)

    def __call__(self) -> Settings:
        stamp = self._current_stamp()
        if stamp != self._stamp:
            with suppress(Refusal, OSError):
                self._settings = load_settings(self._home)
            # Last, so that no other thread takes the old settings for the new.
            self._stamp = stamp
        return self._settings

    def _current_stamp(self) -> tuple[int, ...]:
        try:
            status = self._home.settings_file.stat()
        except OSError:
            return ()
        return status.st_ino, status.st_mtime_ns, status.st_size
