"""`paribus teach`."""

import sys

import click

from ...config.refusal import Refusal
from ...learners.scheduling.wording import counted
from ..answers import read_answer
from ..client import Reply, ask
from ..terminal import say, show, wants_json


@click.command()
@click.option(
    "--questions", "-n", type=click.IntRange(1, 200), default=5, help="At most this many."
)
def command(questions: int) -> None:
    """Answer a few questions about real, free times. Nothing is booked."""
    answered = 0
    while answered < questions:
        question = ask("agenda/question")
        say(question["text"], aside=wants_json())
        if not question["key"] or not _answer(question):
            break
        answered += 1
    show({"answered": answered}, f"Took {counted(answered, 'answer')}." if answered else "")


def _answer(question: Reply) -> bool:
    """False if she stops."""
    while True:
        if sys.stdin.isatty():
            click.echo("> ", nl=False, err=True)
        line = sys.stdin.readline(1000)
        if not line or line.strip().lower() in ("q", "quit", "stop", "exit"):
            return False
        answer = read_answer(line)
        if answer is None:
            say('Type a letter, "don\'t care", "skip" or "stop".', aside=True)
            continue
        try:
            ask("agenda/answer-question", answer=answer, key=question["key"])
        except Refusal as refusal:
            if len(answer) > 1 or "abcd".index(answer) < len(question["options"]):
                raise
            say(str(refusal), aside=True)
        else:
            return True
