"""Firm rules: "never before 9:30", "15 minutes between meetings", "at most 4 meetings a day"."""

import re
from datetime import UTC, datetime

from ..rules import DAY_MINUTES, EVERY_DAY, Buffer, DailyCap, FirmRule, Never
from .clauses import Clause, Sentence, read_sentence
from .clocks import Hours
from .lengths import length
from .scanner import NUMBER, Ambiguous, Scanner, Unreadable, attempt, number
from .titles import title_from

_MEETINGS = r"(?:meetings?|calls?|appointments?|bookings?)"
_VERB = r"(?:ever )?(?:want|book|schedule|have|take|do|accept|put|plan|meet|work|allow|suggest|offer)(?: me)?"
_NO = rf"(?:i )?(?:never|do not|don'?t|can'?t|cannot|won'?t)(?: {_VERB})?|i want no|no more|no|not|nothing|avoid"
_OUTSIDERS = (
    rf"(?:outside|external) (?:{_MEETINGS}|people)"
    rf"|(?:{_MEETINGS} )?with (?:outsiders|externals|(?:outside|external) people|people (?:from )?outside)|outsiders|externals"
)
_EXAMPLES = "“never before 9:30”, “no meetings on Wednesdays”, “15 minutes between meetings” or “at most 4 meetings a day”"
_A_MONDAY = datetime(2001, 1, 1, tzinfo=UTC)  # rules repeat weekly, so any date will do
_MAX_BUFFER = 240


def read_rules(text: str) -> tuple[FirmRule, ...]:
    """The rules in a sentence. "Only between 10 and 4" makes two."""
    plain = Scanner(text, _A_MONDAY).text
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
        raise Unreadable(f"That is not a firm rule that I know. Try {_EXAMPLES}.")
    return tuple(dict.fromkeys(rules))


def _read_rule(text: str) -> list[FirmRule]:
    s = Scanner(text, _A_MONDAY, "ban")
    s.take(r"please|always")
    if rule := _buffer(s) or _cap(s):
        return [rule]
    if s.peek(r".*back[- ]to[- ]back.*"):
        raise Ambiguous("How long a break?", [f"{n} minutes between meetings" for n in (5, 10, 15)])
    if only := re.search(r"\bonly\b", s.lower):
        return list(_only(s, only))
    return list(_never(s))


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
        rf"(?:in )?between(?: my| all| any two)?(?: {_MEETINGS})?|(?:around|before and after) (?:each |every )?{_MEETINGS}"
    )
    if not (named or where) or not s.done:
        return None
    if not 0 < minutes <= _MAX_BUFFER:
        raise Unreadable(f"A break between meetings lasts 1 to {_MAX_BUFFER} minutes.")
    return Buffer(minutes)


@attempt
def _cap(s: Scanner) -> DailyCap | None:
    most = rf"(?:i want )?at most|max(?:imum|\.)?(?: of)?|a maximum of|up to|only|(?:{_NO}) more than|(?:limit|cap)(?: me| {_MEETINGS})?(?: to| at| of)?"
    daily = r"(?:a|per|each|/|in a|in one|on any) ?day|daily"
    m = s.take(
        rf"({most}|(?:fewer|less) than)? ?({NUMBER})(?: {_MEETINGS})?( max| at most)? ?(?:{daily})(,? max(?:imum)?|,? at most| tops)?"
    )
    if not m or not s.done or not (m[1] or m[3] or m[4]):
        return None
    meetings = number(m[2]) - (m[1] in ("fewer than", "less than"))
    if meetings < 1:
        raise Unreadable("That would forbid every meeting.")
    return DailyCap(meetings)


def _times(s: Scanner, text: str) -> tuple[Sentence, bool]:
    """The times in `text`, which is the rule with its other words blanked out in place."""
    outsiders = re.search(_OUTSIDERS, text)
    noise = rf"{_OUTSIDERS}|\b(?:{_MEETINGS}|anything|at all|ever|every ?day|daily|every|each|all day(?: long)?|any)\b"
    s.lower = re.sub(noise, lambda m: "·" * len(m[0]), text)
    s.text, original = (
        "".join(c if c == "·" else o for c, o in zip(s.lower, s.text, strict=True)),
        s.text,
    )
    s.at = 0
    try:
        sentence = read_sentence(s)
    except Ambiguous as doubt:
        blanks = iter(())
        options = []
        for option in doubt.options:
            blanks = iter(o for c, o in zip(s.text, original, strict=True) if c == "·")
            options.append("".join(next(blanks, c) if c == "·" else c for c in option))
        raise Ambiguous(doubt.question, options) from None
    extra = title_from(
        [
            [w for w in run if w.lower() not in ("lunch", "dinner", "breakfast")]
            for run in sentence.words
        ]
    )
    if (
        sentence.people
        or sentence.minutes
        or sentence.zone
        or extra
        or not sentence.wanted
        and not sentence.unwanted
    ):
        raise Unreadable(f"That is not a firm rule that I know. Try {_EXAMPLES}.")
    if any(h.name == "lunch" for clause in sentence.wanted for h in clause.hours):
        lunches = ("12:00-13:00", "12:30-13:30", "13:00-14:00")
        options = [
            re.sub(r"(?i)lunch(?: ?time| break| hour)?", f"lunch {t}", original, count=1)
            for t in lunches
        ]
        raise Ambiguous("When is lunch?", options)
    return sentence, bool(outsiders)


def _blank(text: str, start: int, end: int) -> str:
    return text[:start] + re.sub(r"\S", "·", text[start:end]) + text[end:]


def _never(s: Scanner) -> list[Never]:
    text = s.lower
    tail = re.search(
        r"\b(?:(?:is|are) )?(?:(?:meeting[- ])?free(?: of meetings| from meetings)?|clear|blocked|off(?:[- ]limits)?)\b",
        text,
    )
    head = s.take(rf"{_NO}|block(?: out| off)?|protect|reserve|(?=lunch)") or s.peek("lunch")
    keep = None if head else s.take("keep|leave")
    if not head and not (
        tail and (keep or tail[0] not in ("free", "is free", "are free", "clear"))
    ):
        raise Unreadable(f"That is not a firm rule that I know. Try {_EXAMPLES}.")
    if tail:
        text = _blank(text, *tail.span())
    sentence, outsiders = _times(s, _blank(text, 0, s.at))
    wanted = _minutes(sentence.wanted or [Clause()])
    return _as_rules(wanted - _minutes(sentence.unwanted), outsiders)


def _only(s: Scanner, only: re.Match[str]) -> list[Never]:
    s.purpose = "meeting"
    text = re.sub(
        rf"\b{_VERB}\b(?! (?:days?|hours))",
        lambda m: "·" * len(m[0]),
        _blank(s.lower, *only.span()),
    )
    sentence, outsiders = _times(s, text)
    allowed = _minutes(sentence.wanted or [Clause()]) - _minutes(sentence.unwanted)
    scope = _minutes([Clause()])
    if any(clause.days and clause.hours for clause in sentence.wanted):
        # "On Fridays only mornings" says nothing of Mondays; "only Friday mornings" does.
        before = re.search(r"day|\b(?:mon|tue|wed|thu|fri|sat|sun)\b", s.lower[: only.start()])
        if before:
            scope = _minutes([Clause(clause.days) for clause in sentence.wanted])
    return _as_rules(scope - allowed, outsiders)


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
