"""The base of every group of settings."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Unknown keys are errors, because a misspelt one would silently do nothing."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
