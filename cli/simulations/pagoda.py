"""`paribus simulate pagoda`."""

import click

from ..pictures.curves import draw_curves
from ..terminal import say, show, wants_json
lazy from ...simulator.ralph.experiments import SECTIONS


@click.command()
@click.option("--section", type=click.Choice(["5.8", "7.2"]), help="By default, both.")
@click.option("--seeds", type=click.IntRange(1, 1000), default=20, show_default=True)
def command(section: str | None, seeds: int) -> None:
    """Rerun the experiments of desJardins's thesis, and plot the averages."""
    figures = []
    for name in [section] if section else SECTIONS:
        for figure in SECTIONS[name](seeds):
            figures.append(figure._asdict())
            if not wants_json():
                title, x_label, x, curves = figure
                click.echo(draw_curves(curves, x, title=title, x_label=x_label, height=16))
                ends = (f"{label} {values[-1]:.2f}" for label, values in curves.items())
                say(f"At the end: {', '.join(ends)}.\n")
    show(figures, "")
