"""Settings for learning when the user likes to meet."""

from pydantic import Field

from .section import Section


class LearningSettings(Section):
    questions_per_day: int = Field(
        1, ge=0, le=20, description="The most questions about your preferences asked unprompted."
    )
