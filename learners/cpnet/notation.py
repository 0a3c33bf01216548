"""Nets, rules and outcomes as text. See docs/cpnets.md for the format."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from .net import CPNet, CPNetError, Order, Outcome, Rule, Variables

MAX_CHARACTERS = 5_000_000
_AND = r"[,;&]|\band\b"
_IF = r"\b(?:if|when)\b"
_PLAIN = re.compile(rf'(?!.*(?:{_AND}|{_IF}))[^\s"#<>=:](?:[^"#<>=]*[^\s"#<>=])?', re.IGNORECASE)


def _split(text: str, separator: str, most: int | None = None) -> list[str]:
    """Split outside quotes."""
    cuts = [m for m in re.finditer(f'"[^"]*"|({separator})', text, re.IGNORECASE) if m[1]][:most]
    starts, ends = [0, *(m.end() for m in cuts)], [*(m.start() for m in cuts), len(text)]
    return [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]


def _name(text: str) -> str:
    if re.fullmatch(r'"(?:[^"]|"")+"', text):
        name = text[1:-1].replace('""', '"')
    elif not (name := " ".join(text.split())):
        raise CPNetError("a name is missing")
    elif re.search('["<>=]', name):
        raise CPNetError(f"{text!r} is not a name; put it in double quotes if it is")
    if not name.isprintable():
        raise CPNetError(f"{name!r} has a control character in it")
    return name


class _Names:
    """Finds a name as it was declared, whatever its case in the text."""

    def __init__(self, names: Collection[str]) -> None:
        self._declared = {name.casefold(): name for name in reversed(list(names))}
        self._declared |= {name: name for name in names}

    def find(self, text: str) -> str:
        name = _name(text)
        return self._declared.get(name) or self._declared.get(name.casefold(), name)


class _Reader:
    def __init__(self, variables: Variables) -> None:
        self._variables = _Names(variables)
        self._values = defaultdict(lambda: _Names(()), {n: _Names(v) for n, v in variables.items()})
        self._owners: dict[str, set[str]] = defaultdict(set)
        for name, values in variables.items():
            for value in values:
                self._owners[value.casefold()].add(name)

    def outcome(self, text: str) -> dict[str, str]:
        outcome: dict[str, str] = {}
        for part in filter(None, _split(text, _AND)):
            *named, value = _split(part, "=", 1)
            if named:
                name = self._variables.find(named[0])
            elif len(owners := self._owners[_name(value).casefold()]) == 1:
                (name,) = owners
            else:
                whose = "several variables" if owners else "no variable"
                raise CPNetError(f"{value!r} is a value of {whose}; write VARIABLE=VALUE")
            value = self._values[name].find(value)
            if outcome.setdefault(name, value) != value:
                raise CPNetError(f"{name!r} is given two values")
        return outcome

    def rule(self, text: str) -> Rule:
        head, *body = _split(text, ":", 1)
        order, *condition = _split("".join(body), _IF, 1)
        if len(values := _split(order, ">")) < 2 or condition == [""]:
            raise CPNetError("a rule looks like “wine: white > red if main=fish”")
        name, when = self._variables.find(head), self.outcome("".join(condition))
        return Rule(name, tuple(map(self._values[name].find, values)), when)


def _quoted(name: str, is_variable: bool = False) -> str:
    if not name or not name.isprintable():
        raise CPNetError(f"the name {name!r} cannot be written as text")
    plain = _PLAIN.fullmatch(name) and "  " not in name and not (is_variable and ":" in name)
    return name if plain else '"' + name.replace('"', '""') + '"'


def read_outcome(text: str, variables: Variables) -> dict[str, str]:
    """As in "main=fish, wine=white". A value that only one variable has may stand alone."""
    return _Reader(variables).outcome(text)


def write_outcome(outcome: Outcome) -> str:
    return ", ".join(f"{_quoted(name)}={_quoted(value)}" for name, value in outcome.items())


def read_rule(text: str, variables: Variables) -> Rule:
    """As in "wine: white > red if main=fish"."""
    return _Reader(variables).rule(text)


def _lines(text: str) -> list[tuple[int, str]]:
    if len(text) > MAX_CHARACTERS:
        raise CPNetError(f"the text is over {MAX_CHARACTERS:,} characters long")
    lines = (_split(line, "#", 1)[0] for line in text.splitlines())
    return [(number, line) for number, line in enumerate(lines, 1) if line]


@contextmanager
def _on_line(number: int) -> Iterator[None]:
    try:
        yield
    except CPNetError as error:
        raise CPNetError(f"line {number}: {error}") from None


def read_net(text: str) -> CPNet:
    variables: dict[str, tuple[str, ...]] = {}
    statements = []
    for number, line in _lines(text):
        if len(_split(line, ">", 1)) > 1:
            statements.append((number, line))
            continue
        with _on_line(number):
            head, *body = _split(line, ":", 1)
            if not body:
                raise CPNetError("expected “NAME: VALUE, VALUE” or “NAME: VALUE > VALUE”")
            values = [_name(value) for value in _split(body[0], "[,;]") if value]
            if (name := _name(head)) in variables:
                raise CPNetError(f"{name!r} is defined twice; a rule has “>” between its values")
            variables |= CPNet({name: values}).variables
    if not variables:
        raise CPNetError("no variable is defined; write a line such as “wine: white, red”")
    bare, reader, rules = CPNet(variables), _Reader(variables), []
    for number, line in statements:
        with _on_line(number):
            rules.append(reader.rule(line))
            bare.check_rule(rules[-1])
    return CPNet(variables, rules)


def read_outcomes(text: str, net: CPNet) -> list[Outcome]:
    """One whole outcome a line."""
    reader = _Reader(net.variables)
    outcomes: list[Outcome] = []
    for number, line in _lines(text):
        with _on_line(number):
            if outcome := reader.outcome(line):  # A spreadsheet saves an empty row as commas.
                net.check(outcome)
                outcomes.append(outcome)
    return outcomes


def _chains(order: Order) -> Iterator[list[str]]:
    """Chains of neighbours in the order, which together imply all of it."""
    beaten = Counter(worse for _, worse in order)
    values = {value for pair in order for value in pair}
    steps = [
        (a, b) for a, b in order if not any((a, c) in order and (c, b) in order for c in values)
    ]
    steps.sort(key=lambda step: (beaten[step[0]], step))
    while steps:
        chain = list(steps.pop(0))
        while step := next((step for step in steps if step[0] == chain[-1]), None):
            steps.remove(step)
            chain.append(step[1])
        yield chain


def written_rules(net: CPNet, name: str) -> list[str]:
    """A variable's rules, as in "white > red if main=fish", joined where they share a condition."""
    grouped: dict[tuple[tuple[str, str], ...], list[Rule]] = {}
    for rule in net.rules_on(name):
        grouped.setdefault(tuple(sorted(rule.when.items())), []).append(rule._replace(when={}))
    lines: list[str] = []
    for when in sorted(grouped, key=lambda when: [(p, net.variables[p].index(v)) for p, v in when]):
        order = CPNet({name: net.variables[name]}, grouped[when]).order(name, {})
        condition = f" if {write_outcome(dict(when))}" if when else ""
        lines += (" > ".join(map(_quoted, chain)) + condition for chain in _chains(order))
    return lines


def write_net(net: CPNet) -> str:
    heads = {name: _quoted(name, is_variable=True) for name in net.variables}
    lines = [
        f"{heads[n]}: {', '.join(map(_quoted, values))}" for n, values in net.variables.items()
    ]
    rules = [
        f"{heads[name]}: {rule}" for name in net.variables for rule in written_rules(net, name)
    ]
    return "\n".join([*lines, "", *rules]).rstrip() + "\n"
