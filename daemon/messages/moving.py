"""Moving a booking."""

from pydantic import Field

from .base import Command, Line, Reply


class Move(Reply):
    moved: bool = Field(description="False if it is not a booking that is yours alone.")


class MoveBooking(Command[Move]):
    """Move a booking that nobody else has agreed to, if the new time is free."""

    topic = "agenda/move"
    which: Line = Field(min_length=1, description="Its uid, its title, or its time in words.")
    text: Line = Field("", description="`friday at 11`; or only a day, or only an hour.")
    force: bool = Field(False, description="Break a firm rule or a deadline. Never a meeting.")
