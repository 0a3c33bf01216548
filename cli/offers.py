"""Choosing among suggested times, in the chat or from one command to the next."""

import json
from typing import Any

from ..config.home import Home, write_private
from ..config.refusal import Refusal
from .client import Reply

# A pick says nothing about the end of a long list, which the user has hardly read.
_COMPARED = 20


def booking_of(offer: Reply | None, number: int) -> dict[str, Any]:
    """The fields of `agenda/book` for one numbered option."""
    if not offer or not offer["options"]:
        raise Refusal("There are no suggestions to choose from. Ask for some first.")
    starts = [option["start"] for option in offer["options"]]
    if not 1 <= number <= len(starts):
        raise Refusal(f"Choose a number from 1 to {len(starts)}.")
    meeting = {key: offer[key] for key in ("minutes", "title", "people")}
    return meeting | {"start": starts[number - 1], "over": starts[:_COMPARED]}


def keep_offer(offer: Reply) -> None:
    write_private(Home.current().run / "offer.json", json.dumps(offer).encode())


def last_offer() -> Reply | None:
    try:
        offer: Reply = json.loads((Home.current().run / "offer.json").read_bytes())
    except FileNotFoundError:
        return None
    return offer
