"""Setting and listing travel times."""

from datetime import datetime

from ....config.refusal import Refusal
from ....daemon.messages.base import Reply
from ....daemon.messages.tasks import Journey, Journeys, ListJourneys, SetJourney
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....learners.scheduling.travel import place_name
from ..state import Agenda
from .planning import replan

MAX_JOURNEYS = 500


@handles
def set_journey(agenda: Agenda, command: SetJourney, now: datetime) -> Outputs:
    journeys, ends = agenda.tasks.journeys, (place_name(command.place), place_name(command.origin))
    if not ends[0] or ends[0] == ends[1]:
        raise Refusal("Name a place, by words that occur in its events' locations.")
    key = "/".join(sorted(ends))
    if command.minutes is None:
        if (journey := journeys.get(key)) is None:
            raise Refusal(f'No such journey to "{command.place}" is known.')
        journeys.delete(key)
    else:
        if key not in journeys and len(journeys) >= MAX_JOURNEYS:
            raise Refusal(f"The limit is {MAX_JOURNEYS} journeys.")
        journey = Journey(place=command.place, origin=command.origin, minutes=command.minutes)
        journeys.put(key, journey)
    warnings = yield from replan(agenda, {}, now)
    verb = "Forgot" if command.minutes is None else "Noted"
    yield Reply(text="\n".join([f"{verb}: {_describe(agenda, journey)}.", *warnings]))


@handles
def list_journeys(agenda: Agenda, query: ListJourneys, now: datetime) -> Outputs:
    journeys = agenda.tasks.journeys.values()
    text = "\n".join(_describe(agenda, journey) for journey in journeys)
    yield Journeys(journeys=journeys, text=text or "No travel times.")


def _describe(agenda: Agenda, journey: Journey) -> str:
    origin = journey.origin or "your usual place"
    return f"{journey.place} is {agenda.words.length(journey.minutes)} from {origin}"
