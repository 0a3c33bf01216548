"""Line plots for the terminal."""

import shutil
from collections.abc import Mapping, Sequence

lazy import plotext

# A mark for each curve, so that they can be told apart without colour.
_MARKS = "•x+o*#~="


def draw_curves(
    curves: Mapping[str, Sequence[float]],
    x: Sequence[float] | None = None,
    *,
    title: str = "",
    x_label: str = "",
    height: int = 18,
) -> str:
    """Plot named curves against `x` (1, 2, 3... by default), with a key underneath.

    The text is coloured; `click.echo` drops the colours when it is not writing to a terminal.
    """
    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.theme("colorless")
    figure.plot_size(min(shutil.get_terminal_size().columns, 100), height)
    colours = ("cyan", "magenta", "green", "orange", "blue", "red")
    key = []
    for index, (name, values) in enumerate(curves.items()):
        if len(values) == 0:
            continue
        mark, colour = _MARKS[index % len(_MARKS)], colours[index % len(colours)]
        across = range(1, len(values) + 1) if x is None else x[: len(values)]
        points = [list(map(float, axis)) for axis in (across, values)]
        figure.draw(figure.signal(*points, marker=plotext.marker(mark, colour)).lines())
        key.append(f"{plotext.colorize(mark, colour).string()} {name}")
    if title:
        figure.title(title)
    if x_label:
        figure.label(x_label)
    return "\n".join([figure.build().string().rstrip("\n"), "   ".join(key)])
