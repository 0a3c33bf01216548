"""Adding, changing and closing tasks."""

import re
from typing import Any

from ....config.refusal import Refusal
from ....learners.scheduling.naming import named_by
from ...client import ask
from ..conversation import Conversation, intent
lazy from ....learners.scheduling.phrases import Ambiguous, Unreadable, read_length

_PRIORITY = r",? \b(?:(?P<level>high|low|normal) priority\b|urgent(?=,|$))"
_SHORTEST = (
    r",? \bin (?:blocks|chunks) of (?:at least )?(?P<count>\d{1,4}(?:\.\d+)?) ?(?P<unit>[hm])[a-z]*"
)
_EARLIEST = r",? \b(?:not before|starting) (?P<when>[^,]+?)(?=,| by | due |$)"
_AMOUNT = r"(?:[\w.]+ ){0,3}?[\d.]*(?:h|m|hrs?|hours?|min(?:ute)?s?)(?: and a half| ?\d+)?"
_NOT_WORK = r"(?!.*(?:@|\b(?:meet|meeting with|call with)\b))(?!(?:to )?(?:be|leave|go|get)\b)"
_DONE = r"(?:done|finished|completed?)"


def _names_a_task(conversation: Conversation, which: str) -> bool:
    """Sentences such as "X takes 3 hours" are about a task only if there is one."""
    if which.isdecimal() and conversation.listed != "tasks":
        return False
    titles = {str(task["number"]): task["title"] for task in ask("agenda/tasks")["tasks"]}
    return bool(named_by(which, titles))


@intent(
    r"(?:(?:add |new |create )(?:a )?(?:new )?(?:task|to-?do)\b:?(?: to\b)?|task add\b|remind me to"
    r"|(?:task|to-?do)(?::| (?!\d+\b|(?:done|remove|edit|missed|help)\b))"
    rf"|i need {_NOT_WORK}(?=.+ (?:for|to) .+ (?:by|before|due) )"
    rf"|i (?:need to|have to|must) {_NOT_WORK}(?=.+ (?:by|before|due) ))\s*(?P<what>.+)",
    "add task report, 10 hours, by friday",
    "place work before a deadline",
    order=25,
    acts=True,
)
def add(conversation: Conversation, match: re.Match[str]) -> None:
    text, fields = match["what"], dict[str, Any]()
    if found := re.search(_PRIORITY, text, re.I):
        text, fields["priority"] = text.replace(found[0], ""), (found["level"] or "high").lower()
    if found := re.search(_SHORTEST, text, re.I):
        minutes = round(float(found["count"]) * (60 if found["unit"] in "hH" else 1))
        text, fields["shortest_minutes"] = text.replace(found[0], ""), minutes
    if found := re.search(_EARLIEST, text, re.I):
        text, fields["earliest"] = text.replace(found[0], ""), found["when"]
    _add(conversation, text, fields)


def _add(conversation: Conversation, text: str, fields: dict[str, Any]) -> None:
    def with_length(line: str) -> bool:
        said = re.sub(r"(?i)^(?:it takes |maybe |about |around |roughly |say |~)+", "", line)
        if re.fullmatch(r"[\d.]+", said):
            conversation.expect(with_length)
            raise Refusal(f'Say "{said} hours" or "{said} minutes".')
        try:
            hours = read_length(said) / 60
        except Ambiguous, Unreadable:
            return False
        _add(conversation, text, fields | {"hours": hours})
        return True

    reply = ask("agenda/task/add", text=text, may_ask=True, **fields)
    if readings := reply["readings"]:
        conversation.choose(reply["text"], readings, lambda one: _add(conversation, one, fields))
        return
    conversation.say(reply["text"])
    if not reply["task"]:
        conversation.expect(with_length)


@intent(
    r"(?:(?:show|list|what are)(?: me)? )?(?:my |the |all )?(?:tasks|to-?dos?|deadlines)"
    r"(?: list| (?:for )?(?:today|this week))?|task list|what(?:'?s| is) (?:due|left|overdue)\b.*"
    r"|when(?:'?s| is) .+ due|how much\b.* left\b.*|is .+ (?:done|finished|on track|at risk)"
    r"|(?:will|can) i (?:finish|(?:make|meet) .*deadline).*|am i on track",
    "tasks",
    "list tasks and their blocks",
    order=20,
)
def list_tasks(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/tasks")
    conversation.listed = "tasks"


@intent(
    rf"(?:i(?:'m| am|'ve| have)? |task )?(?:just )?{_DONE}(?: with)?:? (?!for )(?P<first>.+)"
    rf"|mark (?P<marked>.+?)(?: as)? {_DONE}"
    rf"|(?P<last>.+?)(?: is| are)?(?<!not)(?<!n't)(?<!almost)(?<!nearly)(?<!half) {_DONE}",
    "done report",
    "close a task",
    order=31,
    acts=True,
)
def finish(conversation: Conversation, match: re.Match[str]) -> Any:
    if match["last"] and not _names_a_task(conversation, match["last"]):
        return NotImplemented
    return conversation.relay(
        "agenda/task/done", which=match["first"] or match["marked"] or match["last"]
    )


@intent(
    r"(?:i(?:'ve| have)? )?(?:worked|did(?! i )|done|spent) (?:for )?"
    rf"(?:(?P<length>{_AMOUNT}) (?:on|of) (?P<which>.+?)|on (?P<on>.+?) for (?P<time>{_AMOUNT}))"
    r"(?: today| this (?:morning|afternoon)| (?P<earlier>yesterday|last \w+|on \w+day))?",
    "worked 2 hours on the report",
    "report today's work",
    order=30,
    acts=True,
)
def report_work(conversation: Conversation, match: re.Match[str]) -> None:
    which = match["which"] or match["on"]
    if match["earlier"]:
        raise Refusal(f'Past blocks count as done. To correct that: "{which} has 2 hours left".')
    conversation.relay("agenda/task/done", which=which, length=match["length"] or match["time"])


@intent(
    r"(?:(?:i |task )?missed|(?:i )?did(?:n'?t| not) (?:work on|get to))"
    r"(?: (?:it|that|(?:the|my|that) (?:last )?block)(?: (?:of|for))?)?"
    r"(?: (?P<which>.+?))??(?: since (?P<since>.+)| (?P<day>today))?",
    "missed report",
    "place the last block again",
    order=30,
    acts=True,
)
def miss(conversation: Conversation, match: re.Match[str]) -> None:
    since = match["since"] or match["day"]
    conversation.relay("agenda/task/missed", which=match["which"], since=since)


@intent(
    r"(?:(?P<sure>task (?:remove|delete)|(?:remove|delete|drop|cancel) (?:the )?(?:task|to-?do))"
    r"|remove|delete|drop) (?P<which>.+)",
    "remove task report",
    "forget a task and its blocks",
    order=29,
    acts=True,
)
def remove(conversation: Conversation, match: re.Match[str]) -> Any:
    if not (match["sure"] or _names_a_task(conversation, match["which"])):
        return NotImplemented
    return conversation.relay("agenda/task/remove", which=match["which"])


_EDITS = (
    r"(?P<which>.+?) (?:is|are) (?:now )?due (?P<due>.+)",
    r"(?:move|push|postpone|extend|change) (?:back )?(?:the deadline (?:of|for) )?"
    r"(?P<which>.+?)(?:(?:'s)? deadline)?(?: back)? (?:to|until) (?P<due>.+)",
    r"(?:make )?(?P<which>.+?)(?: is| are)? (?:(?P<priority>high|low|normal) priority|urgent)",
    r"(?P<which>.+?) (?:takes?|will take|needs?) (?P<left>.+)",
    r"(?P<which>.+?) (?:has|have) (?P<left>.+) left",
    r"rename (?P<which>.+?) (?:to|as) \"?(?P<title>.+?)\"?",
)


@intent(
    "|".join(re.sub(r"\?P<\w+>", "?:", pattern) for pattern in _EDITS),
    "the report is due next friday",
    'change a task; also "… needs 3 hours"',
    order=45,
)
def edit(conversation: Conversation, match: re.Match[str]) -> Any:
    for pattern in _EDITS:
        found = re.fullmatch(pattern, match[0], re.I)
        if found and _names_a_task(conversation, found["which"]):
            fields = found.groupdict()
            if "priority" in fields:
                fields["priority"] = (fields["priority"] or "high").lower()
            return conversation.doubts(conversation.sentence) or conversation.relay(
                "agenda/task/edit", **fields
            )
    return NotImplemented
