"""Where the calendars are."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, SecretStr, StringConstraints, model_validator

from .refusal import Refusal
from .section import Section

# Where the agenda files Paribus's own bookings and the invitations that were accepted.
OWN_CALENDARS = ("paribus", "invitations")

CalendarName = Annotated[str, StringConstraints(pattern=r"^\w[\w .-]{0,59}$")]


class CalendarSource(Section):
    """One table `[calendars.NAME]`."""

    model_config = ConfigDict(hide_input_in_errors=True, str_strip_whitespace=True)

    source: SecretStr = Field(
        description="An .ics file, a folder of them, a feed's address or a CalDAV server's."
    )
    username: str | None = Field(None, description="Makes the source a CalDAV account.")
    collection: str | None = Field(
        None, description="The name of the calendar on the CalDAV server, if it has several."
    )
    password_command: str | None = Field(None, repr=False, description="Prints the password.")
    password_file: Path | None = Field(None, description="Holds the password; mode 600.")
    write: bool = Field(False, description="Copy bookings and task blocks to this CalDAV calendar.")
    titles: bool = Field(False, description="Give those copies their titles, in place of 'Busy'.")
    poll_minutes: float | None = Field(
        None, ge=0.05, le=10_080, description="Between checks: files 1, CalDAV 5, feeds 15."
    )

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.username and self.kind == "local":
            raise ValueError("a username needs the https address of a CalDAV server")
        account = self.write or self.collection or self.password_command or self.password_file
        if account and not self.username:
            raise ValueError("write, collection and passwords are for CalDAV, and need a username")
        return self

    @property
    def kind(self) -> Literal["local", "feed", "caldav"]:
        scheme = self.source.get_secret_value().strip().partition("://")[0].lower()
        if scheme not in ("http", "https", "webcal", "webcals"):
            return "local"
        return "caldav" if self.username else "feed"

    @property
    def poll_seconds(self) -> float:
        return 60 * (self.poll_minutes or {"local": 1, "caldav": 5, "feed": 15}[self.kind])


def source_named(calendars: dict[str, CalendarSource], name: str) -> CalendarSource:
    if name not in calendars:
        raise Refusal(f"No calendar is named {name!r}. You have: {', '.join(calendars) or 'none'}.")
    return calendars[name]


def check_calendars(calendars: dict[str, CalendarSource]) -> dict[str, CalendarSource]:
    """What must hold across the whole `[calendars]` table."""
    if taken := [name for name in calendars if name.lower() in OWN_CALENDARS]:
        raise ValueError(f'the calendar name "{taken[0]}" is reserved; choose another')
    if len(writable := [name for name, source in calendars.items() if source.write]) > 1:
        raise ValueError(f"only one calendar can be written to, not {' and '.join(writable)}")
    return calendars
