"""Questions that the user asks about her own preferences."""

from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

from ....config.refusal import Refusal
from ....daemon.messages.base import Reply
from ....daemon.messages.preferences import (
    ComparePreferences,
    Comparison,
    ExplainOrder,
    GetBestTime,
)
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....learners.scheduling.intervals import lasting
from ....learners.scheduling.wording import listed
from ..state import Agenda
lazy from ....learners.scheduling.attributes import Meeting
lazy from ....learners.scheduling.taste.queries import Verdict, best_times, compare
lazy from ....learners.scheduling.taste.statements import Reading, Side, Unclear, read_sides
lazy from ....learners.scheduling.taste.traits import fits
lazy from ....learners.scheduling.taste.vocabulary import situation, values_named


def _read(text: str) -> Reading:
    try:
        return read_sides(text, r"or|over|to|vs\.?|versus|rather than|than")
    except Unclear as error:
        raise Refusal(str(error).partition(" Try ")[0]) from None


def _name(agenda: Agenda, side: Side) -> str:
    names = sorted(side, key=lambda attribute: attribute != "weekday")
    return " ".join(values_named(name, side[name], agenda.words) for name in names)


@handles
def compare_times(agenda: Agenda, query: ComparePreferences, now: datetime) -> Outputs:
    sides, trait, meeting = _read(query.text)
    if len(sides) != 2 or sides[0] == sides[1]:
        raise Refusal('Name two times, as in "Monday morning or Tuesday afternoon".')
    verdict = compare(agenda.preferences.taste, sides[0], sides[1], meeting)
    names = [_name(agenda, side) for side in sides]
    text = _worded(agenda, verdict, names, sides)
    text = f"{situation(trait)}: {text}" if trait else text
    known = verdict.kind == "dominates" or (verdict.sure and verdict.kind != "equal")
    yield Comparison(
        verdict=verdict.kind,
        winner=(2 if verdict.winner else 1) if known else None,
        text=text[0].upper() + text[1:],
    )


def _worded(agenda: Agenda, verdict: Verdict, names: list[str], sides: list[Side]) -> str:
    winner, loser = names[verdict.winner], names[1 - verdict.winner]
    odds = f"{min(verdict.probability, 0.99):.0%} sure"
    if verdict.kind == "dominates":
        steps = [
            f"{after[name]} beats {before[name]}"
            for before, after in pairwise(verdict.proof)
            for name in after
            if after[name] != before[name]
        ]
        proof = f": {listed(steps)}" if len(steps) > 1 else ""
        return f"{winner}, over {loser}. It follows from your rules, all else being equal{proof}."
    if verdict.kind == "incomparable":
        pulls = [_name(agenda, {name: sides[side][name]}) for name, side in verdict.favours.items()]
        weighed = (
            f"Weighing them, {winner} ({odds})." if verdict.sure else "I cannot tell which wins."
        )
        both = listed(pulls, "but also")
        return f"by your rules they are incomparable: you prefer {both}. {weighed}"
    if verdict.kind == "likely":
        return f"probably {winner} ({odds}), though no rule settles it."
    if verdict.kind == "equal":
        return f"you seem to like {names[0]} and {names[1]} about equally."
    return f"I do not know yet whether you prefer {names[0]} or {names[1]}."


@handles
def best_time(agenda: Agenda, query: GetBestTime, now: datetime) -> Outputs:
    sides, trait, meeting = _read(query.text)
    taste = agenda.preferences.taste
    best = best_times(taste, meeting, sides[0] if sides else {})
    about = f" {situation(trait)}" if trait else ""
    about += f" ({_name(agenda, sides[0])})" if sides else ""
    if not best:
        yield Reply(text=f"I do not know your best time{about} yet.")
        return
    text = f"Your best time{about}: {_name(agenda, best)}."
    if "weekday" not in best and not sides:
        text += " No weekday stands out."
    told = any(correction.claim.parent == trait for correction in taste.in_force)
    if trait and not told and not any(fits(trait, e.traits) for e in taste.evidence.values()):
        text += " I have seen no such meeting, so that is your habit in general."
    yield Reply(text=text)


@handles
def explain_order(agenda: Agenda, query: ExplainOrder, now: datetime) -> Outputs:
    if query.first == query.second:
        raise Refusal("Those are the same time.")
    zone = ZoneInfo(query.other_zone) if query.other_zone else None
    meeting = Meeting(query.minutes, query.title, query.people, zone)
    slots = [lasting(start, query.minutes) for start in (query.first, query.second)]
    ranking = agenda.preferences.rank(meeting, slots, now)
    high = int(ranking.scores.argmax())
    names = [agenda.words.moment(slot.start) for slot in (slots[high], slots[1 - high])]
    pros, cons = ranking.reasons(high, 1 - high), ranking.reasons(1 - high, high)
    text = f"{'In fact ' if high else ''}{names[0]} ranks above {names[1]}"
    if pros:
        text += f": {', '.join(pros)}."
        text += f" That outweighs what favours {names[1]}: {', '.join(cons)}." if cons else ""
    elif abs(ranking.scores[0] - ranking.scores[1]) < 0.01 and slots[high] < slots[1 - high]:
        text += " only because it is earlier. I know of no habit that separates them."
    else:
        text += ", but barely: no habit separates them by much."
    yield Reply(text=text)
