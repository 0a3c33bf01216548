"""Next meeting, busy now and pending invitations, as Home Assistant entities."""

import json
from datetime import datetime

from ... import __version__
from ..messages.agenda import OutlookChanged
from ..messages.lifecycle import Connected, Received, Started
from ..outputs import Connect, Outputs
from ..service import Context, Service, handlers_in, handles
from ..wire import Packet

_ENTITIES = {
    "next": {"platform": "sensor", "name": "Next meeting", "device_class": "timestamp"},
    "title": {"platform": "sensor", "name": "Next meeting title"},
    "busy": {"platform": "binary_sensor", "name": "Busy now"},
    "invitations": {"platform": "sensor", "name": "Pending invitations"},
}
_MAX_STATE = 255  # Home Assistant drops a longer one


class Bridge:
    def __init__(self, context: Context) -> None:
        self.settings = context.settings.home_assistant
        self.outlook = context.store.table("outlook", OutlookChanged)
        # Not under paribus/, which on a shared broker is the bus.
        self.availability_topic = f"paribus-home/{self.settings.device}/status"
        self.state_topic = f"paribus-home/{self.settings.device}/state"


@handles
def connect(bridge: Bridge, message: Started, now: datetime) -> Outputs:
    births = (f"{bridge.settings.discovery_prefix}/status",)
    will = Packet(bridge.availability_topic, b"offline", retain=True)
    yield Connect(bridge.settings.endpoint(), births, will)
    yield from _discovery(bridge)  # the connection may be up already, under older settings


@handles
def announce(bridge: Bridge, message: Connected | Received, now: datetime) -> Outputs:
    if isinstance(message, Connected) or message.payload == b"online":
        yield from _discovery(bridge)


@handles
def update(bridge: Bridge, outlook: OutlookChanged, now: datetime) -> Outputs:
    bridge.outlook.put("latest", outlook)
    yield from _state(bridge)


def _discovery(bridge: Bridge) -> Outputs:
    device = bridge.settings.device
    configuration = {
        "device": {"identifiers": [device], "name": device.replace("_", " ").title()},
        "origin": {"name": "Paribus", "sw_version": __version__},
        "availability_topic": bridge.availability_topic,
        "state_topic": bridge.state_topic,
        "components": {
            key: entity
            | {"unique_id": f"{device}_{key}", "value_template": f"{{{{ value_json.{key} }}}}"}
            for key, entity in _ENTITIES.items()
        },
    }
    topic = f"{bridge.settings.discovery_prefix}/device/{device}/config"
    yield Packet(topic, json.dumps(configuration).encode(), retain=True)
    yield Packet(bridge.availability_topic, b"online", retain=True)
    yield from _state(bridge)


def _state(bridge: Bridge) -> Outputs:
    if outlook := bridge.outlook.get("latest"):
        title = outlook.next_title[:_MAX_STATE] if bridge.settings.titles else ""
        state = {
            "next": outlook.next_start and outlook.next_start.isoformat(),
            "title": outlook.next_start and (title or "Meeting"),
            # null shows as unknown: a calendar in doubt is never taken for free time.
            "busy": {True: "ON", False: "OFF", None: None}[outlook.busy],
            "invitations": outlook.invitations,
        }
        yield Packet(bridge.state_topic, json.dumps(state).encode(), retain=True)


SERVICE = Service("homeassistant", Bridge, handlers_in(__name__))
