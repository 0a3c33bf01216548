"""Settings for agreeing on meetings with colleagues."""

from pydantic import Field

from .broker import OutsideBroker


class PeerSettings(OutsideBroker):
    """The broker that you share with colleagues, and how far Paribus goes with them."""

    times_per_day: int = Field(
        40, ge=0, le=1000, description="Times that a peer may ask about in 24 hours, unchecked."
    )
    reminders: int = Field(
        3, ge=0, le=5, description="The most reminders to a colleague about one proposed time."
    )
