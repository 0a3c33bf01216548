"""Firm rules: "never before 9:30", "15 minutes between meetings", "at most 4 meetings a day"."""

import re

from ..rules import DAY_MINUTES, EVERY_DAY, Buffer, DailyCap, FirmRule, Never
from .clauses import Clause, Sentence, read_sentence
from .clocks import MEALS, Hours
from .dates import WEEKDAY
from .lengths import length
from .scanner import NUMBER, Ambiguous, Scanner, Unreadable, attempt, number
from .titles import title_from

_MEETINGS = r"(?:meetings?|calls?|appointments?|bookings?)"
_VERB = (
    r"(?:ever )?(?:want|book|schedule|have|take|do|accept|put|plan|meet|work|allow|suggest"
    r"|offer)(?: me)?"
)
_NO = (
    rf"(?:i )?(?:never|do not|don'?t|can'?t|cannot|won'?t)(?: {_VERB})?|i want no|no more|no|not"
    r"|nothing|avoid"
)
_OUTSIDERS = (
    rf"(?:outside|external) (?:{_MEETINGS}|people)"
    rf"|(?:{_MEETINGS} )?with (?:outsiders|externals|(?:outside|external) people"
    r"|people (?:from )?outside)|outsiders|externals"
)
_CLOSED = r"meeting[- ]free|free (?:of|from) meetings|blocked|off(?:[- ]limits)?"
_FREE = rf"{_CLOSED}|free|clear"
_WORDS_OF_RULES = (
    rf"{_OUTSIDERS}|is|are|(?:no )?{_MEETINGS}|{_FREE}|{_VERB}(?! days?| hours)|only|anything"
    r"|at all|ever"
    r"|(?:every|each|any) ?day(?! but)|daily|every(?! ?day| other)|each|all day(?: long)?"
    r"|any(?! day)"
)
_UNKNOWN = (
    "That is not a firm rule that I know. Try “never before 9:30”, “no meetings on Wednesdays”, "
    "“15 minutes between meetings” or “at most 4 meetings a day”."
)
_MAX_BUFFER = 240


def read_rules(text: str) -> tuple[FirmRule, ...]:
    """The rules in a sentence. "Only between 10 and 4" makes two."""
    plain = Scanner(text).text
    # A second sentence starts wherever a rule's opening word follows a break.
    opening = r"never|no|nothing|keep|block|at most|max|don'?t|only|\d+ ?min"
    parts = re.split(rf"(?i)(?<![ap]\.m)\. |; ?|(?:,|,? and) (?=(?:{opening}))", plain)
    rules: list[FirmRule] = []
    for part in filter(None, (part.strip(" .!") for part in parts)):
        try:
            rules += _read_rule(part)
        except Ambiguous as doubt:
            options = [plain.replace(part, option, 1) for option in doubt.options]
            raise Ambiguous(doubt.question, options) from None
    if not rules:
        raise Unreadable(_UNKNOWN)
    return tuple(dict.fromkeys(rules))


def _read_rule(text: str) -> list[FirmRule]:
    s = Scanner(text, purpose="ban")
    s.take(r"please|always")
    if rule := _buffer(s) or _cap(s):
        return [rule]
    if s.peek(r".*back[- ]to[- ]back.*"):
        raise Ambiguous("How long a break?", [f"{n} minutes between meetings" for n in (5, 10, 15)])
    only = re.search(r"\bonly\b", s.lower)
    if only and re.search(rf"\b(?:no|never|nothing|don'?t|block|{_FREE})\b", s.lower):
        raise Unreadable(_UNKNOWN)  # "no meetings, only on Fridays" can be read both ways
    banned = _outside_of(s, only.start()) if only else _banned(s)
    return list(_as_rules(banned, bool(re.search(_OUTSIDERS, s.lower))))


@attempt
def _buffer(s: Scanner) -> Buffer | None:
    gap = r"(?:buffers?|gaps?|breaks?|pause|free)"
    s.take(r"(?:i )?(?:keep|leave|need|want|add|give me)")
    s.take(r"at least|min(?:imum)?(?: of)?")
    named = s.take(rf"(?:an? )?{gap}(?: of|:)?(?: at least)?")
    s.take(r"a(?= \d| ten| five| fifteen)")
    if (minutes := length(s)) is None:
        return None
    named = s.take(gap) or named
    where = s.take(
        rf"(?:in )?between(?: my| all| any two)?(?: {_MEETINGS})?"
        rf"|(?:around|before and after) (?:each |every )?{_MEETINGS}"
    )
    if not (named or where) or not s.done:
        return None
    if not 0 < minutes <= _MAX_BUFFER:
        raise Unreadable(f"A break between meetings lasts 1 to {_MAX_BUFFER} minutes.")
    return Buffer(minutes)


@attempt
def _cap(s: Scanner) -> DailyCap | None:
    most = (
        rf"(?:i want )?at most|max(?:imum|\.)?(?: of)?|a maximum of|up to|only|(?:{_NO}) more than"
        rf"|(?:limit|cap)(?: me| {_MEETINGS})?(?: to| at| of)?"
    )
    daily = r"(?:a|per|each|/|in a|in one|on any) ?day|daily"
    m = s.take(
        rf"({most}|(?:fewer|less) than)? ?({NUMBER})(?: {_MEETINGS})?( max"
        rf"| at most)? ?(?:{daily})(,? max(?:imum)?|,? at most| tops)?"
    )
    if not m or not s.done or not (m[1] or m[3] or m[4]):
        return None
    meetings = number(m[2]) - (m[1] in ("fewer than", "less than"))
    if meetings < 1:
        raise Unreadable("That would forbid every meeting.")
    return DailyCap(meetings)


def _times(s: Scanner) -> Sentence:
    """The days and hours in the rest of a rule, which may say nothing else."""
    sentence = read_sentence(s, ignoring=_WORDS_OF_RULES)
    extra = title_from([[w for w in run if w.lower() not in MEALS] for run in sentence.words])
    if extra or sentence.people or sentence.minutes or sentence.zone:
        raise Unreadable(_UNKNOWN)
    if not sentence.wanted and not sentence.unwanted and not re.search(_OUTSIDERS, s.lower):
        raise Unreadable(_UNKNOWN)
    lunch = re.search("lunch(?: ?time| break| hour)?", s.lower)
    if lunch and any(h.name == "lunch" for clause in sentence.wanted for h in clause.hours):
        s.at = lunch.end()
        times = ("12:00-13:00", "12:30-13:30", "13:00-14:00")
        raise s.ask("When is lunch?", lunch.start(), *(f"lunch {span}" for span in times))
    return sentence


def _named(sentence: Sentence) -> set[int]:
    return _minutes(sentence.wanted or [Clause()]) - _minutes(sentence.unwanted)


def _banned(s: Scanner) -> set[int]:
    opens = s.take(rf"{_NO}|block(?: out| off)?|protect|reserve") or s.peek("(?:my )?lunch")
    kept_free = s.take("keep|leave") and re.search(rf"\b(?:{_FREE}|for lunch)\b", s.lower)
    if not (opens or kept_free or re.search(rf"\b(?:no {_MEETINGS}|{_CLOSED})\b", s.lower)):
        raise Unreadable(_UNKNOWN)
    return _named(_times(s))


def _outside_of(s: Scanner, only: int) -> set[int]:
    """What "only between 10 and 4" rules out."""
    s.purpose = "meeting"
    sentence = _times(s)
    scope = [Clause()]
    # "On Fridays only mornings" says nothing of Mondays; "only Friday mornings" does.
    days_first = re.search(rf"\b(?:{WEEKDAY}|weekday|weekend)s?\b", s.lower[:only])
    if days_first and any(clause.hours for clause in sentence.wanted) and s.lower[only:] != "only":
        scope = [Clause(clause.days) for clause in sentence.wanted]
    return _minutes(scope) - _named(sentence)


def _minutes(clauses: list[Clause]) -> set[int]:
    """The minutes of the week, from Monday 00:00, that the clauses name."""
    named: set[int] = set()
    for clause in clauses:
        for choice in clause.days or [[]]:
            weekdays = set(EVERY_DAY)
            for days in choice:
                if days.weekdays is None or (days.first and not days.pivot):
                    raise Unreadable(
                        "A firm rule holds every week. For one date, put an event in your calendar."
                    )
                weekdays &= days.weekdays
            for hours in clause.hours or [Hours()]:
                if hours.exact:
                    raise Unreadable(
                        "A firm rule needs a range, such as 12:30-13:30, or “before” or “after”."
                    )
                end = DAY_MINUTES if hours.name == "afternoon" else hours.end
                named.update(
                    (day * DAY_MINUTES + m) % (7 * DAY_MINUTES)
                    for day in weekdays
                    for m in range(hours.start, end)
                )
    return named


def _as_rules(banned: set[int], outsiders: bool) -> list[Never]:
    if not banned:
        raise Unreadable("That would forbid nothing.")
    if len(banned) == 7 * DAY_MINUTES and not outsiders:
        raise Unreadable("That would forbid every meeting.")
    weekdays: dict[tuple[int, int], list[int]] = {}
    for day in EVERY_DAY:
        marks = "".join("x" if day * DAY_MINUTES + m in banned else " " for m in range(DAY_MINUTES))
        for run in re.finditer("x+", marks):
            weekdays.setdefault(run.span(), []).append(day)
    return [Never(tuple(days), *span, outsiders) for span, days in sorted(weekdays.items())]
