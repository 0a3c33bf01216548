"""Which invitations the user tends to decline when nothing stands in their way."""

from collections import Counter
from datetime import datetime

from ....daemon.messages.invitations import AnswerWithdrawn, InvitationAnswered
from ....daemon.messages.pagoda import FeatureRange, LearnedRule, Reading
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....daemon.store import Table
from ....learners.scheduling.intervals import Interval
from ....learners.scheduling.wording import listed
from ..state import Agenda
from . import lessons

SUBJECT = "declined invitations"
_KEPT = 300
_ORGANIZERS = 60
_FEWEST_DECLINES, _LEAST_SHARE = 3, 2 / 3
_CAUTION = 2.0
_SOMEONE = "someone else"
_LENGTH = FeatureRange(name="minutes", values=(0, 30, 45, 60, 90, 120, 240), ordered=True)


def _answers(agenda: Agenda) -> Table[InvitationAnswered]:
    return agenda.store.table("invitation answers", InvitationAnswered)


def _regulars(agenda: Agenda) -> list[str]:
    counts = Counter(answer.organizer for answer in _answers(agenda).values())
    return [name for name, n in counts.most_common(_ORGANIZERS) if n > 1 and 0 < len(name) < 255]


def _facts(
    agenda: Agenda, slot: Interval, organizer: str, recurring: bool, regulars: list[str]
) -> dict[str, Reading]:
    domains = {address.rpartition("@")[2] for address in agenda.settings.addresses}
    return lessons.calendar_facts(agenda, slot.start) | {
        "minutes": max(low for low in _LENGTH.values if float(low) <= max(0, slot.minutes)),
        "recurring": recurring,
        "outsider": organizer.rpartition("@")[2] not in domains,
        "organizer": organizer if organizer in regulars else _SOMEONE,
    }


def _evidence(agenda: Agenda, regulars: list[str]) -> list[tuple[lessons.Facts, bool]]:
    return [
        (
            _facts(agenda, Interval(a.start, a.end), a.organizer, a.recurring, regulars),
            a.answer in ("decline", "propose"),
        )
        for a in _answers(agenda).values()
    ]


@handles
def note_answer(
    agenda: Agenda, event: InvitationAnswered | AnswerWithdrawn, now: datetime
) -> Outputs:
    answers = _answers(agenda)
    telling = isinstance(event, InvitationAnswered) and event.by_user and not event.clashed
    if not telling and event.item not in answers:
        return
    answers.delete(event.item)
    if telling and isinstance(event, InvitationAnswered):
        answers.put(event.item, event)
    for key, _ in answers.items()[:-_KEPT]:
        answers.delete(key)
    regulars = _regulars(agenda)
    features = [
        lessons.WEEKDAY,
        lessons.TIME,
        _LENGTH,
        lessons.yes_or_no("recurring"),
        lessons.yes_or_no("outsider"),
        FeatureRange(name="organizer", values=(*regulars, _SOMEONE)),
    ]
    evidence = _evidence(agenda, regulars)
    yield lessons.lesson(SUBJECT, features, lessons.yes_or_no("declined"), evidence, _CAUTION)


def decline_pattern(
    agenda: Agenda, slot: Interval, organizer: str, recurring: bool = False
) -> str | None:
    """As in "you declined 7 of 8 invitations on Fridays from 14:00", if such a rule applies."""
    rules, regulars = lessons.learned_rules(agenda, SUBJECT), _regulars(agenda)
    facts = _facts(agenda, slot, organizer, recurring, regulars)
    for rule in lessons.deciding_rules(rules, facts):
        # The default rule may be the one that declines, when the exceptions are what she accepts.
        exceptions = [] if rule.when else [other for other in rules if other.when]
        # Counted here, so that the figures are those of the words and are never out of date.
        declined = [
            answer
            for seen, answer in _evidence(agenda, regulars)
            if lessons.applies(rule, seen) and not any(lessons.applies(e, seen) for e in exceptions)
        ]
        if sum(declined) >= max(_FEWEST_DECLINES, _LEAST_SHARE * len(declined)):
            which = _kind(agenda, rule, facts) or ("like this one" if exceptions else "so far")
            return f"you declined {sum(declined)} of {len(declined)} invitations {which}"
    return None


def _kind(agenda: Agenda, rule: LearnedRule, facts: lessons.Facts) -> str:
    when, words = rule.when, []
    if "recurring" in when:
        words.append("to a series" if facts["recurring"] else "to a single meeting")
    if "outsider" in when:
        words.append("from outsiders" if facts["outsider"] else "from colleagues")
    if "organizer" in when:
        others = [name for name in _regulars(agenda) if name not in when["organizer"]]
        named = [str(name) for name in when["organizer"]]
        if _SOMEONE in named and others:
            words.append(f"from anyone but {listed(others, 'or')}")
        else:
            words.append(f"from {listed(named, 'or')}")
    if "minutes" in when:
        lengths = [length for length in when["minutes"] if isinstance(length, int)]
        longer = [int(length) for length in _LENGTH.values if int(length) > lengths[-1]]
        bounds = [f"at least {agenda.words.length(lengths[0])}"] if lengths[0] else []
        bounds += [f"under {agenda.words.length(longer[0])}"] if longer else []
        words.append(f"for {' and '.join(bounds)}" if bounds else "")
    weekdays = {a.start.astimezone(agenda.zone).weekday() for a in _answers(agenda).values()}
    return " ".join(filter(None, words + lessons.times_of(agenda, rule, weekdays)))
