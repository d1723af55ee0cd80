"""Panels as SVG. Text stays text, so that it can be searched in a page and edited for a manuscript."""

from base64 import b64encode
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from io import BytesIO

from PIL.Image import Image

from dkrlvoc.report.drawing.shapes import WHITE, Area, Dot, Label, Line, Panel, Photo, Point, Shape, curve_of, extent

_STYLE = 'font-family="Helvetica, Arial, sans-serif" stroke-linejoin="round"'


def data_url(image: Image) -> str:
    file = BytesIO()
    image.convert("RGB").save(file, "jpeg", quality=88)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"


def _text(text: str) -> str:
    """XML has no way to write a control character."""
    return escape(text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text))


def _path(points: Sequence[Point], step: str = "L") -> str:
    places = [f"{x:.1f},{y:.1f}" for x, y in points]
    return f"M{places[0]}{step}{' '.join(places[1:])}" if len(places) > 1 else ""


@lru_cache(1000)
def _rounded_path(points: tuple[Point, ...]) -> str:
    """Every patient's brain has the same outlines."""
    return _path(curve_of(points), "Q")


def _element(shape: Shape) -> str:
    match shape:
        case Line(points, colour, width, dashed):
            dashes = ' stroke-dasharray="4 3"' if dashed else ""
            return f'<path d="{_path(points)}" fill="none" stroke="{colour}" stroke-width="{width}"{dashes}/>'
        case Area(points, fill, edge, width, opacity, rounded, tip):
            outline = _rounded_path(tuple(points)) if rounded else _path(points)
            stroke = f' stroke="{edge}" stroke-width="{width}"' if edge else ""
            faded = f' fill-opacity="{opacity}"' if opacity < 1 else ""
            title = f"<title>{_text(tip)}</title>" if tip else ""
            return f'<path d="{outline}Z" fill="{fill}"{stroke}{faded}>{title}</path>'
        case Dot((x, y), colour, radius, hollow):
            fill = WHITE if hollow else colour
            return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" fill="{fill}" stroke="{colour}"/>'
        case Label((x, y), text, anchor, size, colour, bold):
            font = f'font-size="{size}" fill="{colour}"' + (' font-weight="bold"' if bold else "")
            return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {font}>{_text(text)}</text>'
        case Photo((x, y), width, height, image):
            return (
                f'<image x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" href="{data_url(image)}"/>'
            )


def _sized(width: float, height: float) -> str:
    return f'width="{width:g}" height="{height:g}" viewBox="0 0 {width:g} {height:g}"'


def inline(panel: Panel) -> str:
    return f"<svg {_sized(panel.width, panel.height)} {_STYLE}>{''.join(map(_element, panel.shapes))}</svg>"


def document(places: Sequence[tuple[Point, Panel]]) -> str:
    groups = "\n".join(
        f'<g transform="translate({x:g} {y:g})">{"".join(map(_element, panel.shapes))}</g>' for (x, y), panel in places
    )
    return f'<svg xmlns="http://www.w3.org/2000/svg" {_sized(*extent(places))} {_STYLE}>\n{groups}\n</svg>\n'
