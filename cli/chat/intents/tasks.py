"""Tasks and travel time."""

import re
from typing import Any

from ...client import ask
from ..conversation import Conversation, intent

_LENGTH = r"(?:[\w.]+ ){0,3}[\d.]*(?:h|m|hrs?|hours?|min(?:ute)?s?)(?: and a half| ?\d+)?"
_PRIORITY = r",? \b(?P<level>high|low|normal) priority\b"
_SHORTEST = (
    r",? \bin (?:blocks|chunks) of (?:at least )?(?P<count>\d{1,4}(?:\.\d+)?) ?(?P<unit>[hm])[a-z]*"
)
_EARLIEST = r",? \b(?:not before|starting) (?P<when>[^,]+?)(?=,| by | due |$)"


def _names_a_task(which: str) -> bool:
    """Sentences such as "X takes 3 hours" are about a task only if there is one."""
    wanted = re.sub(r"^(?:the |my )?(?:task )?", "", which.strip("\"'").casefold())
    tasks = ask("agenda/tasks")["tasks"]
    return any(
        wanted in task["title"].casefold() or wanted == str(task["number"]) for task in tasks
    )


@intent(
    r"(?:(?:show|list|what are)(?: me)? )?(?:my |the )?"
    r"(?:tasks|to-?dos?|deadlines)(?: list)?|task list",
    "tasks",
    "list tasks and their blocks",
    20,
)
def list_tasks(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/tasks")
    conversation.listed = "tasks"


@intent(
    r"(?:(?:add |new )(?:a )?(?:task|to-?do)\b:?|task add\b"
    r"|(?:task|to-?do)(?::| (?!\d+ (?:is|takes|needs|has) ))"
    r"|i need (?=.+ (?:for|to) .+ (?:by|before|due) )"
    r"|i (?:need|have) to (?=.+ (?:by|before|due) ))\s*(?P<what>.+)",
    "add task report, 10 hours, by friday",
    "place work before a deadline",
    order=25,
)
def add(conversation: Conversation, match: re.Match[str]) -> None:
    text, fields = match["what"], dict[str, Any]()
    if found := re.search(_PRIORITY, text, re.I):
        text, fields["priority"] = text.replace(found[0], ""), found["level"].lower()
    if found := re.search(_SHORTEST, text, re.I):
        minutes = round(float(found["count"]) * (60 if found["unit"] in "hH" else 1))
        text, fields["shortest_minutes"] = text.replace(found[0], ""), minutes
    if found := re.search(_EARLIEST, text, re.I):
        text, fields["earliest"] = text.replace(found[0], ""), found["when"]
    _add(conversation, text, fields)


def _add(conversation: Conversation, text: str, fields: dict[str, Any]) -> None:
    def with_length(line: str) -> bool:
        if answered := bool(re.fullmatch(_LENGTH, line, re.I)):
            _add(conversation, f"{text}, {line}", fields)
        return answered

    reply = conversation.relay("agenda/task/add", text=text, may_ask=True, **fields)
    if readings := reply["readings"]:
        conversation.say("\n".join(f"{n}. {reading}" for n, reading in enumerate(readings, 1)))
        conversation.choose(readings, lambda reading: _add(conversation, reading, fields))
    elif not reply["task"]:
        conversation.expect(with_length)


@intent(
    r"(?:i )?(?:worked|did|spent) (?P<length>.+?) (?:on|of) (?P<which>.+?)(?: today)?",
    order=30,
)
def report_work(conversation: Conversation, match: re.Match[str]) -> None:
    length = match["length"].removeprefix("for ")
    conversation.relay("agenda/task/done", which=match["which"], length=length)


@intent(
    r"(?:(?:i(?:'m| am|'ve| have)? )?(?:done|finished|completed)(?: with)?:? (?P<first>.+))"
    r"|(?P<last>.+) is (?:done|finished)",
    "done report",
    "close a task",
    order=30,
)
def finish(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/task/done", which=match["first"] or match["last"])


@intent(
    r"(?:i )?missed(?: (?:it|that|(?:the|my|that) (?:last )?block)(?: (?:of|for))?)?"
    r"(?: (?P<which>.+?))??(?: since (?P<since>.+))?",
    "missed report",
    "place the last block again",
    order=30,
)
def miss(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/task/missed", which=match["which"], since=match["since"])


@intent(r"(?:remove|delete|drop|cancel) (?:the )?(?:task|to-?do) (?P<which>.+)", order=20)
def remove(conversation: Conversation, match: re.Match[str]) -> None:
    conversation.relay("agenda/task/remove", which=match["which"])


@intent(
    r"(?P<which>.+?) (?:is (?:now )?due (?P<due>.+)|is (?P<priority>high|low|normal) priority"
    r"|(?:takes|needs) (?P<left>.+)|has (?P<rest>.+) left)",
    "the report is due monday",
    'change a task; also "… needs 3 hours"',
    order=45,
)
def edit(conversation: Conversation, match: re.Match[str]) -> Any:
    if not _names_a_task(match["which"]):
        return NotImplemented
    priority, left = match["priority"] and match["priority"].lower(), match["left"] or match["rest"]
    return conversation.relay(
        "agenda/task/edit", which=match["which"], due=match["due"], priority=priority, left=left
    )


@intent(
    r"(?:the )?(?P<place>.+?) is (?P<minutes>\d{1,4}) ?min(?:ute)?s? "
    r"(?:away|from (?:the )?(?P<origin>.+))",
    order=30,
)
def set_journey(conversation: Conversation, match: re.Match[str]) -> None:
    origin = None if (match["origin"] or "").lower() == "here" else match["origin"]
    conversation.relay(
        "agenda/journey/set", place=match["place"], origin=origin, minutes=int(match["minutes"])
    )
