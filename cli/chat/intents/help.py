"""Help: the everyday phrases, or all those of one subject."""

import re
import shutil
import textwrap

from ..conversation import Conversation, Intent, intent, known_intents

# Each subject's modules, with how many of their first examples are for every day.
_SUBJECTS = {
    "times": {"finding": 2, "booking": 2, "diary": 1, "reasoning": 1, "calendars": 0},
    "tasks": {"tasks": 3, "travel": 0},
    "invitations": {"inbox": 2, "grants": 0},
    "colleagues": {"meetings": 1},
    "preferences": {"rules": 1, "preferences": 1, "habits": 0, "reachability": 0},
}


def _module(known: Intent) -> str:
    return known.respond.__module__.rpartition(".")[2]


def _examples(module: str) -> list[tuple[str, str]]:
    return [(k.example, k.about) for k in known_intents() if k.example and _module(k) == module]


def _everything() -> dict[str, list[tuple[str, str]]]:
    placed = {module for modules in _SUBJECTS.values() for module in modules}
    subjects = {**_SUBJECTS, "other": sorted({*map(_module, known_intents())} - placed)}
    return {name: [e for m in modules for e in _examples(m)] for name, modules in subjects.items()}


@intent(
    r"(?:help(?! me (?!with))|how (?:do|can) i(?= ))(?P<subject>.*)|\?+|commands"
    r"|what can (?:you do|i (?:say|ask|do))",
    order=10,
)
def show_help(conversation: Conversation, match: re.Match[str]) -> None:
    words = set(re.findall(r"\w{3,}", (match["subject"] or "").lower())) - {"the", "with"}
    stems = {word.removesuffix("s") for word in words}
    everything = _everything()
    groups = {name: e for name, e in everything.items() if "all" in words or name[:-1] in stems}
    groups = groups or {
        name: found
        for name, examples in everything.items()
        if (found := [e for e in examples if any(stem in " ".join(e) for stem in stems)])
    }
    if groups:
        conversation.say(_table(groups))
        return
    everyday = {
        name: [e for module, count in modules.items() for e in _examples(module)[:count]]
        for name, modules in _SUBJECTS.items()
    }
    conversation.say(_table(everyday))
    more = 'For more, say "help times", "help tasks" and so on. "undo" takes back the last thing.'
    conversation.say(textwrap.fill(more, shutil.get_terminal_size().columns))


def _table(groups: dict[str, list[tuple[str, str]]]) -> str:
    column = max(len(example) for examples in groups.values() for example, _ in examples) + 2
    width, lines = shutil.get_terminal_size().columns, []
    for name, examples in groups.items():
        lines += [name.capitalize()] if examples else []
        for example, about in examples:
            if len(row := f"  {example:{column}}{about}") <= width:
                lines.append(row)
            else:
                below = textwrap.wrap(
                    about, width, initial_indent=" " * 6, subsequent_indent=" " * 6
                )
                lines += [f"  {example}", *below]
    return "\n".join(lines)
