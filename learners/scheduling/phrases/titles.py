"""What is left once the times are read: a title, unless it may say something about time."""

import re
from difflib import get_close_matches

from ..wording import MONTHS, WEEKDAYS
from .dates import MONTH, WEEKDAY
from .scanner import SMALL, Scanner, Unreadable

# Phrases that only look like times or negations.
IDIOM = (
    r"(?:1|one)[- ]?(?::|on|to)[- ]?(?:1|one)s?|1-(?:2-)?1|(?:kick|sign|hand)[- ]off|all[- ]hands"
    r"|(?:first|second|third|1st|2nd|3rd|final) (?:interview|round|draft|floor|meeting|session)"
    r"|(?:room|sprint|phase|version|floor|chapter|round|team|level|step|part) #?\d+(?![-:.]"
    r"| ?(?:[ap]m|m|h|min|hour|to))|#\d+"
    r"|next steps|(?:year|month)[- ]end(?= [a-z]+)(?= review| close| report)|q ?& ?a|r ?& ?d"
)
_FILLER = (
    r"an?|the|some|any|me|us|my|i|i'd|i'm|we|we'd|you|it|is|are|be|am|can|could|would|will|shall"
    r"|should|let'?s|let|please|pls|thanks?|hi|hey|ok|okay|find|suggest|schedule|book|set|up|get"
    r"|give|show|needs?|want|like|to|for|of|on|in|at|about|re|regarding|called|titled|and|or|with"
    r"|w|times?|slots?|somewhere|when|what|what's|how|free|available|open|do|does|have|has|there"
    r"|maybe|perhaps|preferably|ideally|possibly|if|possible|rather|either|just|only|also|long"
    r"|around|roughly|approx|arrange|organi[sz]e|make|add|put|new|something|works|good|fine|best"
    r"|meet|look|looking|may|say|then|lasting|due|from|by|prefer|love|right|both|as|failing|otherwise|nor"
    r"|\W*"
)
_GENERIC = frozenset({"meeting", "meetings", "appointment", "event", "work"})
_REPEATING = r"every|each|recurring|repeating|repeats?|biweekly|fortnightly|alternate"
_ABOUT_TIME = (
    rf"(?:{WEEKDAY}|{MONTH}|{SMALL}|today|tomorrow|yesterday|tonight|noon|midnight|morning"
    r"|afternoon|evening|night|overnight|day|week|weekend|weekday|wk|fortnight|month|year|hour|hr"
    r"|min|minute|sec|second|half|quarter|o'clock|pm|next|last|previous|following|coming|early"
    r"|earlier|late|later|latest|before|after|between|until|till?|during|within|since|ago|past"
    r"|prior|ahead|through|not|no|never|except|unless|without|instead|busy|away|unavailable|bad"
    r"|cannot|cant|dont|wont|impossible|skip|avoid|same|other|another|christmas|xmas|easter|eve"
    r"|thanksgiving|halloween|holiday|spring|summer|autumn|fall|winter|sunrise|sunset|dawn|dusk"
    r"|teatime|bedtime|eoy|eoq|\w+teenth|twelfth|eleventh|tenth|ninth|eighth|seventh|sixth|fifth"
    r"|fourth|third|first|twent\w+|thirt\w+|fifteen|forty|timezone|zone|outside|off|out)(?:'?s)?"
    r"|while|whilst|once|excluded|excepted|aside|(?:noon|morning|afternoon)-?ish"
    r"|demain|morgen|mañana|(?:lun|mar|mercre|jeu|vendre)di|(?:mon|diens|donners|frei)tag|mittwoch"
    r"|\w+n't|[^a-z]*\d.*|[<>+]"
)
_OFTEN_MISSPELT = [
    *(name.lower() for name in (*WEEKDAYS, *MONTHS) if len(name) > 4),
    *("today", "tomorrow", "tonight", "morning", "afternoon", "evening", "weekend", "minutes"),
    *("before", "after", "between", "except", "next"),
]
_NOT_MISSPELT = frozenset(
    {"expect", "expert", "excerpt", "event", "moving", "match", "arch", "marc", "mines"}
)


def leftover(s: Scanner) -> str:
    """Take one word that no reader wanted. Refuses it if ignoring it could change the meaning."""
    start = s.at
    named = s.follows(r"with(?: \w+ and)?|w ?/|dr\.?|mrs?\.?|ms\.?")
    if s.peek(
        r"(?:in|by|for) q[1-4]|(?:by|from) (?:then|the end|the time)"
        r"|(?:\w+'s|their|his|her|this|that) time|(?:black|good) friday|when \w+ (?:is|are)"
    ):
        raise _not_understood(s.text[start:].strip())
    if not (m := s.take(r"[\w']+(?:[-:./@][\w']+)*|\S")):
        s.at += 1
        return ""
    typed, word = s.since(start), m[0].strip().strip("'")
    if named and typed.isalpha() and typed.istitle() and not re.fullmatch(WEEKDAY, word):
        return f'"{typed}"'
    if "@" in word:
        raise Unreadable(f"“{typed}” is not a mail address.")
    if re.fullmatch(_REPEATING, word):
        raise Unreadable("I cannot arrange a repeating meeting; name one day.")
    pieces = (
        [word]
        if re.match(r"[a-z]+-(?:off|out|\d+)$", word)
        and not re.match(rf"(?:{WEEKDAY}|{MONTH})-", word)
        else re.split("[-/.:]", word)
    )
    if any(re.fullmatch(_ABOUT_TIME, piece) for piece in (word, *pieces)) and word != "may":
        raise _not_understood(typed)
    if re.fullmatch(rf"(?:{WEEKDAY}|{MONTH}|at|after|before|today|tomorrow)\d.*", word):
        raise _not_understood(typed)
    if len(word) > 2 and not _is_filler(word) and word not in _NOT_MISSPELT:
        for meant in get_close_matches(
            word, _OFTEN_MISSPELT, 1, 0.8 if word[-3:] != "day" else 0.7
        ):
            raise s.ask(f"Is “{typed}” {meant}, or part of the title?", start, meant, f'"{typed}"')
    return typed


def _is_filler(word: str) -> bool:
    return bool(re.fullmatch(_FILLER, word.lower()))


def _not_understood(words: str) -> Unreadable:
    return Unreadable(
        f"I did not understand “{words}”. If it is part of the title, put the title in quotes."
    )


def title_from(runs: list[list[str]]) -> str | None:
    """Join runs of leftover words, without the filler at their edges. Quoted words all stay."""
    kept: list[str] = []
    for run in runs:
        real = [i for i, word in enumerate(run) if not _is_filler(word)]
        if real:
            opens = real[0] - (real[0] > 0 and run[real[0] - 1].lower() in ("with", "w"))
            closes = real[-1] + (run[real[-1] + 1 : real[-1] + 2] in (["time"], ["up"]))
            kept += (word.strip('"') for word in run[opens : closes + 1])
    if all(word.lower() in _GENERIC for word in kept):
        return None
    title = re.sub(r" (?=[,.:;!?)])|(?<=\() ", "", " ".join(kept))
    return f"Meeting {title}" if kept[0].lower() == "with" else title
