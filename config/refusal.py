"""The one kind of error that a person is meant to read."""

lazy from pydantic import ValidationError


class Refusal(Exception):
    """What was asked cannot be done. The message is one line and names the cause."""


def describe_invalid(error: ValidationError) -> str:
    """The first fault and its place. Never the value, which may be a secret."""
    fault = error.errors(include_input=False, include_url=False)[0]
    place = ".".join(str(part)[:60] for part in fault["loc"])
    cause = "not a known name" if fault["type"] == "extra_forbidden" else fault["msg"]
    cause = cause.removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause
