"""Matplotlib without pyplot or layout passes: panels sit on a fixed grid, measured in inches."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

WIDTH = 10.0
DPI = 130
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#767676"
STYLE: dict[Any, Any] = {
    # A $ in a user's label is a dollar sign.
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
}
_TITLE_HEIGHT = 0.4


def shortened(text: str, most: int) -> str:
    """The middle gives way, since names often differ only at their ends."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"


def panels(
    title: str,
    count: int,
    columns: int,
    height: float,
    margins: tuple[float, float, float] = (0.7, 0.55, 0.3),
    indent: float = 0.0,
    footer: float = 0.0,
) -> tuple[Figure, list[Axes]]:
    """Panels `height` high, each with `margins` to its left, below and above. `indent` and `footer` stay free."""
    left, below, above = margins
    pitch = height + below + above
    total = _TITLE_HEIGHT + ceil(count / columns) * pitch + footer
    figure = Figure((WIDTH, total), DPI)
    figure.text(0.01, 1 - 0.1 / total, shortened(title, 110), va="top", weight="bold", size=10.5)
    step = (WIDTH - indent - 0.2) / columns
    axes = []
    for index in range(count):
        row, column = divmod(index, columns)
        x, y = indent + column * step + left, total - _TITLE_HEIGHT - (row + 1) * pitch + below
        axes.append(figure.add_axes((x / WIDTH, y / total, (step - left) / WIDTH, height / total)))
    return figure, axes


def legend(owner: Axes | Figure, entries: Sequence[tuple[Artist, str]], **options: Any) -> None:
    # Matplotlib drops a label that starts with an underscore, so the real ones are set afterwards.
    box = owner.legend([handle for handle, _ in entries], ["."] * len(entries), **options)
    for text, (_, label) in zip(box.get_texts(), entries, strict=True):
        text.set_text(shortened(label, 40))


def rendered(figure: Figure) -> Image.Image:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.frombytes("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba())).convert("RGB")
