"""Settings of the planner service."""

from pydantic import Field

from .section import Section


class PlannerSettings(Section):
    memory_mb: int = Field(
        4096, ge=1, description="A model that needs more memory to solve is refused."
    )
