"""`paribus simulate user`."""

from statistics import mean

import click

from ..pictures.curves import draw_curves
from ..terminal import progress, say, show, wants_json
lazy from ...simulator.users.run import simulate_user

_WINDOW = 10  # meetings, for the moving average
_SHARE = click.FloatRange(0, 1)


@click.command()
@click.option("--seed", type=click.IntRange(min=0), default=0)
@click.option("--people", type=click.IntRange(1, 100), default=3, help="How many to average over.")
@click.option("--meetings", type=click.IntRange(2, 2000), default=80, help="For each person.")
@click.option("--noise", type=_SHARE, default=0.1, help="The share of wrong choices.")
@click.option("--ignores", type=_SHARE, default=0.2, help="The share of questions ignored.")
@click.option("--change-at", type=click.IntRange(1, 2000), help="Habits change at this meeting.")
@click.option("--questions", type=click.IntRange(0, 20), default=1, help="At most, each day.")
def command(
    seed: int,
    people: int,
    meetings: int,
    noise: float,
    ignores: float,
    change_at: int | None,
    questions: int,
) -> None:
    """Plot how quickly the first suggestion improves for people with hidden habits."""
    users = []
    with progress() as report:
        for done in range(people):
            report("Simulating", done, people)
            users.append(simulate_user(seed + done, meetings, noise, ignores, change_at, questions))
    curves = {
        method: [mean(step) for step in zip(*(u.regrets[method] for u in users), strict=False)]
        for method in users[0].regrets
    }
    last = {method: mean(curve[-2 * _WINDOW :]) for method, curve in curves.items()}
    asked, answered = sum(user.asked for user in users), sum(user.answered for user in users)
    if not wants_json():
        smooth = {
            method: [mean(curve[max(0, end - _WINDOW) : end]) for end in range(1, len(curve) + 1)]
            for method, curve in curves.items()
        }
        title = "Regret of the first suggestion (0 her best time, 1 a random one)"
        click.echo(draw_curves(smooth, title=title, x_label="meetings"))
        say(f"Questions answered: {answered} of {asked}.")
    figures = ", ".join(f"{method} {value:.2f}" for method, value in last.items())
    show(
        {"regret": last, "curves": curves, "asked": asked, "answered": answered},
        f"Regret over the last {min(meetings, 2 * _WINDOW)} meetings: {figures}.",
    )
