"""Showing the learned rules, and letting the user overrule them."""

from datetime import datetime

from ....config.refusal import Refusal
from ....daemon.messages.base import Message, Reply
from ....daemon.messages.preferences import (
    CorrectPreference,
    GetPreferences,
    LearnedDependency,
    LearnedPreferences,
    LearnedRule,
    PreferencesChanged,
    StatePreference,
)
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....learners.cpnet.utility.claims import Claim, Correction
from ....learners.scheduling.wording import counted, listed
from ..state import Agenda
lazy from ....learners.cpnet.utility.export import Explanation, Habit
lazy from ....learners.scheduling.taste.statements import Unclear, read_statement
lazy from ....learners.scheduling.taste.vocabulary import claimed, dependence

_NOTES = {
    "tentative": "tentative",
    "pinned": "pinned",
    "stated": "you said so",
    "corrected": "your correction",
    "dropped": "dropped",
    "lapsed": "you said so, but have since chosen otherwise",
}


class RestoreCorrections(Message):
    corrections: tuple[Correction, ...]


def _listing(agenda: Agenda, explanation: Explanation) -> list[tuple[Claim, LearnedRule]]:
    """The rules of the net, and then the corrections that are not among them."""
    taste, listing = agenda.preferences.taste, []
    idle = [
        Habit(c.claim, {}, 0, status="dropped" if c.kind == "dropped" else "lapsed")
        for c in taste.corrections
        if c.kind == "dropped" or c not in taste.in_force
    ]
    special = {(habit.claim.parent, habit.claim.attribute) for habit in explanation.habits}
    for number, habit in enumerate([*explanation.habits, *idle], 1):
        learned = "tentative" if habit.tentative else "confident"
        excepted = any((parent, habit.claim.attribute) in special for parent in habit.when)
        fields = {
            "number": number,
            "sentence": claimed(habit.claim, agenda.words, excepted),
            "status": learned if habit.status == "learned" else habit.status,
            "confidence": habit.confidence,
        }
        listing.append((habit.claim, LearnedRule.model_validate(fields | habit.support._asdict())))
    return listing


def _line(rule: LearnedRule) -> str:
    tally = f"{rule.agreeing} of {rule.tested}" if rule.tested else ""
    # A rare value can be preferred and still be taken less often than a common one.
    if rule.by_chance < rule.agreeing < 0.6 * rule.tested:
        tally += f" where chance gives {rule.by_chance:.0f}"
    notes = ", ".join(filter(None, (tally, _NOTES.get(rule.status))))
    return f"{rule.number}. {rule.sentence}" + (f" ({notes})." if notes else ".")


def _unworded(agenda: Agenda, explanation: Explanation) -> list[str]:
    """The dependencies that sway the ranking but that no rule shows."""
    worded = {(habit.claim.parent, habit.claim.attribute) for habit in explanation.habits}
    worded |= agenda.preferences.taste.dropped
    return [
        dependence(one.parent, one.child) + (" (tentative)." if one.tentative else ".")
        for one in explanation.dependencies
        if (one.parent, one.child) not in worded
    ]


@handles
def show(agenda: Agenda, query: GetPreferences, now: datetime) -> Outputs:
    taste = agenda.preferences.taste
    explanation = taste.explain()
    listing = _listing(agenda, explanation)
    shown, claims = agenda.store.table("preference_numbers", list[Claim]), [c for c, _ in listing]
    if shown.get("") != claims:
        shown.put("", claims)
    choices = sum(evidence.said for evidence in taste.evidence.values())
    meetings = len(taste.evidence) - choices
    sources = [counted(n, noun) for n, noun in ((meetings, "meeting"), (choices, "choice")) if n]
    lines = [_line(rule) for _, rule in listing] + _unworded(agenda, explanation)
    if not sources:
        lines.append('Nothing is learned yet. Add a calendar, book some times, or try "teach".')
    elif not lines:
        lines.append(f"No habit stands out yet, from {listed(sources)}.")
    else:
        lines.append(f"From {listed(sources)}. Each rule holds all else being equal.")
    yield LearnedPreferences(
        rules=[rule for _, rule in listing],
        dependencies=[LearnedDependency(**one._asdict()) for one in explanation.dependencies],
        net=explanation.net.to_json(),
        meetings=meetings,
        choices=choices,
        text="\n".join(lines),
    )


@handles
def correct(agenda: Agenda, command: CorrectPreference, now: datetime) -> Outputs:
    claims = agenda.store.table("preference_numbers", list[Claim]).get("")
    if claims is None:
        claims = [claim for claim, _ in _listing(agenda, agenda.preferences.taste.explain())]
    number, action = command.number, command.action
    if not 1 <= number <= len(claims):
        raise Refusal(f"There is no preference {number}. To list them: paribus prefs")
    claim, corrections = claims[number - 1], agenda.preferences.taste.corrections
    own = [c for c in corrections if c.claim in (claim, claim.reversed())]
    kept = [correction for correction in corrections if correction not in own]
    at, sentence = agenda.preferences.next_moment(now), claimed(claim, agenda.words)
    if action == "restore" and not own:
        raise Refusal(f"You have not corrected {number}.")
    if action == "restore" or (action == "drop" and any(c.kind == "stated" for c in own)):
        text = f"Forgot what you said of {number} ({sentence}). The evidence decides again."
    elif action == "drop":
        kept.append(Correction(claim, "dropped", at))
        text = f"Dropped {number} ({sentence}). I will not learn it again."
    elif action == "pin":
        hers = any(c.kind in ("stated", "corrected") for c in own)
        kept = _with(kept, Correction(claim, "corrected" if hers else "pinned", at))
        text = f"Pinned {number} ({sentence}). It stays whatever I see later."
    else:
        kept = _with(kept, Correction(claim.reversed(), "corrected", at))
        text = f"Reversed {number}. {claimed(claim.reversed(), agenda.words)}."
    yield from _lay_down(agenda, kept, text, now)


@handles
def state(agenda: Agenda, command: StatePreference, now: datetime) -> Outputs:
    try:
        claims = read_statement(command.text)
    except Unclear as error:
        raise Refusal(str(error)) from None
    corrections = list(agenda.preferences.taste.corrections)
    for claim in claims:
        statement = Correction(claim, "stated", agenda.preferences.next_moment(now))
        corrections = _with(corrections, statement)
    text = " ".join(["Noted.", *(f"{claimed(claim, agenda.words)}." for claim in claims)])
    yield from _lay_down(agenda, corrections, text, now)


def _with(corrections: list[Correction], new: Correction) -> list[Correction]:
    """The last word counts."""
    kept = [c for c in corrections if c.claim != new.claim and not c.claim.contradicts(new.claim)]
    return [*kept, new]


def _lay_down(agenda: Agenda, corrections: list[Correction], text: str, now: datetime) -> Outputs:
    before = RestoreCorrections(corrections=agenda.preferences.taste.corrections)
    agenda.preferences.correct(corrections)
    agenda.on_undo(agenda.new_id(), before, now)
    yield PreferencesChanged()
    yield Reply(text=text)


@handles
def restore(agenda: Agenda, message: RestoreCorrections, now: datetime) -> Outputs:
    agenda.preferences.correct(message.corrections)
    yield PreferencesChanged()
    yield Reply(text="Took back your last change to the preferences.")
