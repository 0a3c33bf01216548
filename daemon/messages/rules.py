"""Firm rules: limits that no suggestion may break."""

from pydantic import Field

from .base import Command, Event, Line, Query, Reply


class FirmRules(Reply):
    rules: list[str] = Field(description="Every firm rule now in force, in words.")
    readings: list[str] = Field(
        [], description="If `text` was ambiguous, what it could mean. Nothing was changed."
    )


class AddFirmRule(Command[FirmRules]):
    """Set a firm rule. Meetings that break it stay where they are."""

    topic = "agenda/add-rule"
    text: Line = Field(min_length=1, description="Everyday words: `never before 9:30`.")


class RemoveFirmRule(Command[FirmRules]):
    """Lift a firm rule."""

    topic = "agenda/remove-rule"
    which: Line = Field(min_length=1, description="Its number in the list, or the rule in words.")


class GetFirmRules(Query[FirmRules]):
    """Ask for the firm rules."""

    topic = "agenda/rules"


class FirmRulesChanged(Event):
    """A firm rule was set or lifted."""

    topic = "event/rules-changed"
