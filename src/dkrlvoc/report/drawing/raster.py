"""Panels as PNG. Matplotlib's renderer alone draws the outlines, and Pillow the text, which it does far sooner."""

from collections.abc import Sequence
from functools import cache
from math import ceil

from matplotlib import get_data_path
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image, ImageDraw, ImageFont

from dkrlvoc.report.drawing.shapes import WHITE, Area, Dot, Label, Line, Panel, Photo, Point, Shape, curve_of, extent

ZOOM = 1.5
# DejaVu Sans, which Matplotlib brings, is wider than the Helvetica that panels are laid out for.
_FONT_SCALE = 0.9
_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}


@cache
def _font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    file = f"{get_data_path()}/fonts/ttf/DejaVuSans{'-Bold' if bold else ''}.ttf"
    return ImageFont.truetype(file, ZOOM * _FONT_SCALE * size, layout_engine=ImageFont.Layout.BASIC)


def _pen(renderer: RendererAgg, colour: str, width: float = 1) -> GraphicsContextBase:
    pen = renderer.new_gc()
    pen.set_foreground(colour or WHITE)
    pen.set_linewidth(width if colour else 0)
    pen.set_joinstyle("round")
    return pen


def _outline(area: Area) -> Path:
    points, step = (curve_of(area.points), Path.CURVE3) if area.rounded else (area.points, Path.LINETO)
    return Path([*points, points[0]], [Path.MOVETO, *[step] * (len(points) - 1), Path.CLOSEPOLY])


def _draw_outline(renderer: RendererAgg, shape: Shape, place: Affine2D) -> None:
    """`place` gives the renderer's pixels, which count upwards from the bottom."""
    match shape:
        case Line(points, colour, width, dashed) if points:
            pen = _pen(renderer, colour, width)
            pen.set_dashes(0, [4, 3] if dashed else None)
            renderer.draw_path(pen, Path(points), place)
        case Area(_, fill, edge, width, opacity):
            renderer.draw_path(_pen(renderer, edge, width), _outline(shape), place, to_rgba(fill, opacity))
        case Dot(at, colour, radius, hollow):
            inside = to_rgba(WHITE if hollow else colour)
            renderer.draw_path(_pen(renderer, colour), Path.circle(at, radius), place, inside)


def _draw_over(picture: Image.Image, shape: Shape, left: float, top: float) -> None:
    match shape:
        case Label((x, y), text, anchor, size, colour, bold):
            at = round(ZOOM * (left + x)), round(ZOOM * (top + y))
            ImageDraw.Draw(picture).text(at, " ".join(text.split()), colour, _font(size, bold), _ANCHORS[anchor])
        case Photo((x, y), width, height, image):
            pixels = image.resize((ceil(ZOOM * width), ceil(ZOOM * height)))
            picture.paste(pixels, (round(ZOOM * (left + x)), round(ZOOM * (top + y))))


def rendered(places: Sequence[tuple[Point, Panel]]) -> Image.Image:
    width, height = (ceil(ZOOM * length) for length in extent(places))
    renderer = RendererAgg(width, height, 72 * ZOOM)
    renderer.draw_path(_pen(renderer, ""), Path.unit_rectangle(), Affine2D().scale(width, height), to_rgba(WHITE))
    for (x, y), panel in places:
        place = Affine2D().translate(x, y).scale(ZOOM, -ZOOM).translate(0, height)
        for shape in panel.shapes:
            _draw_outline(renderer, shape, place)
    picture = Image.frombytes("RGBA", (width, height), bytes(renderer.buffer_rgba())).convert("RGB")
    for (x, y), panel in places:
        for shape in panel.shapes:
            _draw_over(picture, shape, x, y)
    return picture
