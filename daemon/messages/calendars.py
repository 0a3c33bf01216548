"""Reading and writing calendars."""

from ..connectors.calendars.model import Occurrence, Origin, Series, Todo

__all__ = ["Occurrence", "Origin", "Series", "Todo"]
