"""Panels with two axes, and their keys."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor, isfinite, log10
from textwrap import wrap

from dkrlvoc.report.drawing.shapes import FAINT, GREY, Label, Line, Panel, Point, shortened


@dataclass
class Axis:
    title: str
    low: float
    high: float
    # Each tick's value and text. Without them, the axis takes round numbers.
    ticks: Mapping[float, str] | None = None
    stretch: Callable[[float], float] = float

    def share(self, value: float) -> float:
        low, high = self.stretch(self.low), self.stretch(self.high)
        return (self.stretch(value) - low) / (high - low)

    def marks(self) -> Mapping[float, str]:
        return round_ticks(self.low, self.high) if self.ticks is None else self.ticks


def round_ticks(low: float, high: float) -> dict[float, str]:
    """At most six multiples of 1, 2 or 5 times a power of ten."""
    least = (high - low) / 5.5
    step = next(step for factor in (1, 2, 5, 10) if (step := factor * 10.0 ** floor(log10(least))) >= least)
    values = (float(f"{step * multiple:.12g}") for multiple in range(ceil(low / step), floor(high / step) + 1))
    return {value: f"{value:g}".replace("-", "−") for value in values}


def spanning(title: str, values: Iterable[float], margin: float = 0.06) -> Axis:
    """An axis that holds these values, with room to spare."""
    known = [value for value in values if isfinite(value)]
    low, high = min(known), max(known)
    room = margin * (high - low) or 0.1 * abs(low) or 1
    return Axis(title, low - room, high + room)


class Chart(Panel):
    """A panel with its title, axes and grid drawn. `points` gives the place of data in it."""

    def __init__(self, title: str, x: Axis, y: Axis, width: float = 330, height: float = 250) -> None:
        super().__init__(width, height)
        self.x, self.y = x, y
        # The end of a long name may be what tells it from others, so it takes a second line.
        first, *rest = wrap(title, room := int(width / 6.6)) or [""]
        titles = [first, shortened(" ".join(rest), room)] if rest else [first]
        self.left, self.right, self.top, self.bottom = 46, width - 16, 26 + 14 * len(titles), height - 42
        self.add(
            *(Label((4, 14 * line), text, bold=True) for line, text in enumerate(titles, 1)),
            Label((4, self.top - 10), shortened(y.title, int(width / 5.6)), size=11, colour=GREY),
            Label(((self.left + self.right) / 2, height - 11), shortened(x.title, int(width / 6)), "middle", 11, GREY),
        )
        for value, text in y.marks().items():
            start, end = self.points([x.low, x.high], [value, value])
            self.add(Line([start, end], FAINT, 1), Label((self.left - 5, start[1] + 4), text, "end", 11))
        for value, text in x.marks().items():
            start, end = self.points([value, value], [y.low, y.high])
            self.add(Line([start, end], FAINT, 1), Label((start[0], self.bottom + 15), text, "middle", 11))
        self.add(Line([(self.left, self.top), (self.left, self.bottom), (self.right, self.bottom)], GREY, 1))

    def points(self, xs: Iterable[float], ys: Iterable[float]) -> list[Point]:
        """Those with a missing value are left out."""
        across, down = self.right - self.left, self.bottom - self.top
        return [
            (self.left + across * self.x.share(x), self.bottom - down * self.y.share(y))
            for x, y in zip(xs, ys, strict=True)
            if isfinite(x) and isfinite(y)
        ]


def add_key(panel: Panel, entries: Sequence[tuple[str, str, bool]]) -> Panel:
    """Makes room beneath the panel to name its lines: each entry's text, its colour, and whether it is dashed."""
    for text, colour, dashed in entries:
        y = panel.height + 8
        panel.add(Line([(46, y), (68, y)], colour, 2.5, dashed), Label((74, y + 4), shortened(text, 42), size=11))
        panel.height += 16
    panel.height += 8
    return panel
