"""Panels of shapes, measured in pixels from the top left. A page sets panels side by side, or one below the other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from PIL.Image import Image

BLUE, ORANGE, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#8e5ea2"
INK, GREY, FAINT, WHITE = "#1d2329", "#767676", "#e4e4e4", "#ffffff"

Point = tuple[float, float]


@dataclass
class Line:
    points: Sequence[Point]
    colour: str = INK
    width: float = 1.5
    dashed: bool = False


@dataclass
class Area:
    points: Sequence[Point]
    fill: str
    edge: str = ""
    width: float = 1
    opacity: float = 1
    # A curve through the middles of the sides, in place of corners.
    rounded: bool = False
    # Shown under the mouse.
    tip: str = ""


@dataclass
class Dot:
    at: Point
    colour: str = INK
    radius: float = 3.5
    hollow: bool = False


@dataclass
class Label:
    # A point of the baseline.
    at: Point
    text: str
    anchor: Literal["start", "middle", "end"] = "start"
    size: float = 12
    colour: str = INK
    bold: bool = False


@dataclass
class Photo:
    at: Point
    width: float
    height: float
    image: Image


Shape = Line | Area | Dot | Label | Photo


@dataclass
class Panel:
    width: float
    height: float
    shapes: list[Shape] = field(default_factory=list)
    # If it has one, it starts a new row beneath it.
    heading: str = ""

    def add(self, *shapes: Shape) -> None:
        self.shapes += shapes


def box(x: float, y: float, width: float, height: float) -> list[Point]:
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


def curve_of(points: Sequence[Point]) -> list[Point]:
    """A rounded outline as quadratic curves: its start, then each curve's control point and end."""
    sides = zip(points, [*points[1:], points[0]], strict=True)
    steps = [point for (x, y), (u, v) in sides for point in ((x, y), ((x + u) / 2, (y + v) / 2))]
    return [steps[-1], *steps]


def tint(colour: str, strength: float) -> str:
    """White at a strength of 0, and the colour itself at 1."""
    return "#" + bytes(round(255 - strength * (255 - level)) for level in bytes.fromhex(colour[1:])).hex()


def shortened(text: str, most: int) -> str:
    """The middle gives way, since names often differ only at their ends."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"


def captioned(image: Image, lines: Sequence[str], width: float = 160) -> Panel:
    """A picture in a frame of fixed size, with a few short lines beneath."""
    frame = 0.75 * width
    scale = min((width - 8) / image.width, frame / image.height)
    across, down = scale * image.width, scale * image.height
    panel = Panel(
        width, frame + 10 + 14 * len(lines), [Photo(((width - across) / 2, frame - down), across, down, image)]
    )
    for row, line in enumerate(lines, 1):
        panel.add(Label((width / 2, frame + 14 * row), shortened(line, int(width / 6.4)), "middle", 11))
    return panel


def placed(panels: Sequence[Panel], width: float) -> list[tuple[Point, Panel]]:
    """Panels in rows of this width, as a browser wraps them."""
    places: list[tuple[Point, Panel]] = []
    x = top = bottom = 0.0
    for panel in panels:
        if panel.heading:
            places.append(((0, bottom), Panel(width, 22, [Label((4, 15), panel.heading, bold=True)])))
            x, top = 0, bottom + 22
        elif x and x + panel.width > width:
            x, top = 0, bottom
        places.append(((x, top), panel))
        x, bottom = x + panel.width, max(bottom, top + panel.height)
    return places


def extent(places: Sequence[tuple[Point, Panel]]) -> Point:
    return max(x + panel.width for (x, _), panel in places), max(y + panel.height for (_, y), panel in places)
