"""Settings for placing tasks."""

from pydantic import Field, field_validator

from .hours import read_hours
from .section import Section


class TaskSettings(Section):
    shortest_block_minutes: int = Field(
        15, ge=1, le=480, description="A task's shortest block, if unsaid."
    )
    liked_hours: str = Field(
        "",
        description="When you like to do tasks, such as `mon-fri 9-12`. If empty, it is learned.",
    )
    solver_seconds: float = Field(
        3, ge=0, le=15, description="The longest search for a placement or an explanation."
    )

    @field_validator("liked_hours")
    @classmethod
    def _readable(cls, text: str) -> str:
        if text:
            read_hours(text)
        return text
