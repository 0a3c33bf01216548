"""Settings for Home Assistant's MQTT discovery."""

from pydantic import Field

from .broker import OutsideBroker


class HomeAssistantSettings(OutsideBroker):
    """Off until `host` names the broker that Home Assistant uses."""

    device: str = Field("paribus", pattern=r"^[a-z0-9_]{1,40}$", description="One for each person.")
    discovery_prefix: str = Field(
        "homeassistant", pattern=r"^[\w-]+(/[\w-]+)*$", description="As set in Home Assistant."
    )
    titles: bool = Field(False, description='Send the next meeting\'s title, not just "Meeting".')
