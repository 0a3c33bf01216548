"""Settings for reminders and the morning briefing."""

from datetime import time

from pydantic import Field

from .section import Section


class ReminderSettings(Section):
    minutes: int = Field(10, ge=1, le=720, description="How early `event/meeting-soon` is sent.")
    remind: bool = Field(False, description="Also show that as a notice.")
    briefing: time | None = Field(None, description='When to list a working day, as `"08:30"`.')
    desktop: bool = Field(False, description="Show notices as desktop notifications too.")
