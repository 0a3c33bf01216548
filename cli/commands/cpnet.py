"""`paribus cpnet`: CP-nets over any attributes. It needs no home and no daemon."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import click

from ...config.refusal import Refusal
from ...learners.cpnet.dominance import improving_cycle, improving_sequence
from ...learners.cpnet.drawing import as_dot, as_tree
from ...learners.cpnet.interview import Interview
from ...learners.cpnet.learning import Catalogue, Preference
from ...learners.cpnet.net import CPNet, CPNetError, Outcome
from ...learners.cpnet.notation import (
    MAX_CHARACTERS,
    read_net,
    read_outcome,
    read_outcomes,
    read_rule,
    write_net,
    write_outcome,
)
from ...learners.cpnet.ordering import best_outcomes, ordered
from ...learners.scheduling.wording import counted
from ..terminal import plain, say, show

_FILE = click.Path(dir_okay=False, path_type=Path)


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CPNetError as error:
            raise Refusal(str(error)) from None


@contextmanager
def _reading(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8 text.") from None
    except CPNetError as error:
        raise Refusal(f"{path}: {error}") from None


def _load(path: Path) -> CPNet:
    with _reading(path) as text:
        return read_net(text)


def _load_outcomes(path: Path, net: CPNet) -> list[Outcome]:
    with _reading(path) as text:
        return read_outcomes(text, net)


def _steps(sequence: list[Outcome]) -> list[str]:
    flips = (Preference.of(after, before) for before, after in pairwise(sequence))
    return [f"  {write_outcome(sequence[0])}"] + [
        f"  {write_outcome(outcome)}   ({flip.variable}: {flip.better} > {flip.worse})"
        for outcome, flip in zip(sequence[1:], flips, strict=True)
    ]


@click.group(cls=_Group)
def command() -> None:
    """Compare, optimise, draw and elicit CP-nets over your own attributes.

    \b
    A net is a text file of variables and rules:
        main: fish, meat
        wine: white, red
        main: fish > meat
        wine: white > red if main=fish
    An outcome is "main=fish, wine=red", or just "fish, red".
    """


@command.command()
@click.argument("file", type=_FILE)
@click.option("--dot", is_flag=True, help="Write Graphviz DOT.")
def draw(file: Path, dot: bool) -> None:
    """Draw a net with its rules."""
    net = _load(file)
    show(net.to_json(), as_dot(net) if dot else as_tree(net))


@command.command()
@click.argument("file", type=_FILE)
def check(file: Path) -> None:
    """Say whether a net is complete, acyclic and consistent."""
    net = _load(file)
    loop = improving_cycle(net)
    shape = "tree-structured" if net.is_tree else "acyclic"
    lines = [
        f"{counted(len(net.variables), 'variable')}, {counted(len(net.rules), 'rule')}: "
        f"{'complete' if net.is_complete else 'incomplete'}, "
        f"{shape if net.is_acyclic else 'cyclic (' + ' → '.join(net.cycle()) + ')'}, "
        f"{'inconsistent' if loop else 'consistent'}."
    ]
    if loop:
        lines += ["Each of these is better than the one before:", *_steps(loop)]
    facts = {"complete": net.is_complete, "acyclic": net.is_acyclic, "tree": net.is_tree}
    show(facts | {"consistent": not loop, "improving_cycle": loop}, "\n".join(lines))


@command.command()
@click.argument("file", type=_FILE)
@click.argument("first")
@click.argument("second")
@click.option("--given", default="", metavar="VALUES", help="Values that both outcomes share.")
def compare(file: Path, first: str, second: str, given: str) -> None:
    """Say which of two outcomes is better, and prove it."""
    net = _load(file)
    one, other = (read_outcome(f"{text}, {given}", net.variables) for text in (first, second))
    up, down = improving_sequence(net, other, one), improving_sequence(net, one, other)
    if up and down:
        raise Refusal("Each is better than the other: the net is inconsistent.")
    if proof := up or down:
        verdict = "first" if up else "second"
        text = "\n".join(
            [f"The {verdict} is better. Each step improves one thing:", *_steps(proof)]
        )
    elif one == other:
        verdict, text = "same", "They are the same outcome."
    else:
        verdict, text = (
            "incomparable",
            "They are incomparable: the rules put neither above the other.",
        )
    show({"verdict": verdict, "proof": proof or []}, text)


@command.command()
@click.argument("file", type=_FILE)
@click.option("--given", default="", metavar="VALUES", help="Values that are not open to choice.")
@click.option("--limit", default=10, type=click.IntRange(1, 10_000), help="The most to show.")
def best(file: Path, given: str, limit: int) -> None:
    """Show the outcomes that cannot be improved."""
    net = _load(file)
    found = list(islice(best_outcomes(net, read_outcome(given, net.variables)), limit + 1))
    lines = [
        *map(write_outcome, found[:limit]),
        *["There are more; see --limit."] * (len(found) > limit),
    ]
    show(found[:limit], "\n".join(lines) or "Every outcome can be improved.")


@command.command()
@click.argument("file", type=_FILE)
@click.argument("outcomes", nargs=-1)
@click.option("--among", type=_FILE, help="A file with one outcome a line.")
def rank(file: Path, outcomes: tuple[str, ...], among: Path | None) -> None:
    """Order outcomes so that none comes after one that it beats."""
    net = _load(file)
    candidates: list[Outcome] = [read_outcome(text, net.variables) for text in outcomes]
    candidates += _load_outcomes(among, net) if among else []
    if not candidates:
        raise Refusal("Name the outcomes to rank, or a file of them with --among.")
    ranking = [{name: o[name] for name in net.variables} for o in ordered(net, candidates)]
    show(ranking, "\n".join(f"{n}. {write_outcome(o)}" for n, o in enumerate(ranking, 1)))


def _prompt(text: str) -> str | None:
    """None at the end of piped input."""
    click.echo(plain(text), nl=False, err=True)
    try:
        return input().strip()
    except EOFError:
        return None


def _ask(name: str, one: str, other: str, context: Outcome) -> str | None:
    setting = f"With {write_outcome(context)}: which" if context else "Which"
    answers = {one.lower(): one, other.lower(): other, "1": one, "2": other, "=": None}
    if {one, other} & {"1", "2"}:  # then only the values themselves are unambiguous
        answers, choices = {one.lower(): one, other.lower(): other, "=": None}, f"{one}, {other}"
    else:
        choices = f"1) {one}  2) {other}"
    while (typed := _prompt(f"{setting} {name}?  {choices}  =) neither  ")) is not None:
        if typed.lower() in answers:
            return answers[typed.lower()]
    raise Refusal("The input ended before the questions did. Nothing was saved.")


@command.command()
@click.argument("file", type=_FILE)
@click.option("--save", type=_FILE, help="A new file for the net. Without it, the net is printed.")
@click.option("--among", type=_FILE, help="Ask only about these outcomes, one a line.")
def elicit(file: Path, save: Path | None, among: Path | None) -> None:
    """Learn your net by asking. FILE defines the variables; any rules in it are kept."""
    known = _load(file)
    if save and (save.exists() or not save.parent.is_dir()):
        raise Refusal(f"{save} must be a new file in an existing folder.")
    catalogue = Catalogue(_load_outcomes(among, known)) if among else None
    interview = Interview(known.variables, _ask, catalogue, known.rules)
    net = interview.begin()
    say(f"\n{as_tree(net)}\n", aside=True)
    while typed := _prompt(
        "Press Enter if that is right, or type a rule (NAME: A > B if NAME=C): "
    ):
        try:
            net = interview.correct(read_rule(typed, known.variables))
            say(f"\n{as_tree(net)}\n", aside=True)
        except CPNetError as error:
            say(str(error), aside=True)
    if save:
        save.write_text(write_net(net), encoding="utf-8")
    done = f"Saved {save} after {counted(interview.questions, 'question')}."
    show(net.to_json(), done if save else write_net(net).rstrip())
