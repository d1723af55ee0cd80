"""Deviations as colours on a schematic of both hemispheres and the deep structures."""

from bisect import bisect
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from math import isnan
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from dkrlvoc.datasets.freesurfer.anatomy import region_of
from dkrlvoc.report.drawing.shapes import BLUE, GREY, INK, ORANGE, WHITE, Area, Label, Line, Panel, Point, box, tint

SURFACES = {"thickness": "Cortical thickness", "white matter": "White matter beneath the cortex"}
DEEP_VIEWS = {"section": "Volumes of deep structures", "hindbrain": "Other volumes"}
USUAL, BACKDROP = "#dfe3e6", "#aab2b9"
_STRENGTHS = (0.35, 0.65, 1)
_WIDTH, _VIEW_SCALE = 330, 0.78


class Paint(NamedTuple):
    fill: str
    flagged: bool
    tip: str


# By measure, side and region. The side is empty on the midline, and where the two were added up.
Paints = Mapping[tuple[str, str, str], Paint]


@cache
def _schematic() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))


@cache
def _corners(text: str, left: float, across: float, down: float) -> list[Point]:
    """A negative `across` mirrors the shape. Its top comes below the panel's two lines of titles."""
    pairs = (corner.split(",") for corner in text.split())
    return [(left + across * float(x), 36 + down * float(y)) for x, y in pairs]


def _colour(z: float, steps: Sequence[float]) -> str:
    step = bisect(steps, abs(z))
    return tint(BLUE if z < 0 else ORANGE, _STRENGTHS[step - 1]) if step else USUAL


def _region(points: list[Point], paints: Paints, measure: str, side: str, code: str) -> Area:
    paint = paints.get((measure, side, code)) or paints.get((measure, "", code)) or Paint(WHITE, False, "not measured")
    edge, width = (INK, 2) if paint.flagged else (GREY, 0.4)
    return Area(points, paint.fill, edge, width, rounded=True, tip=paint.tip)


def _hemisphere(paints: Paints, measure: str, side: str) -> Panel:
    panel = Panel(_WIDTH, 148, [Label((4, 14), f"{SURFACES[measure]}, {side}", bold=True)])
    width = 200 * _VIEW_SCALE
    for left, view, name in ((4, "outer", "lateral"), (168, "inner", "medial")):
        # Each surface is drawn as one would see it, so a hemisphere's two views face opposite ways.
        faces_left = (side == "left") == (view == "outer")
        place = (left, _VIEW_SCALE, _VIEW_SCALE) if faces_left else (left + width, -_VIEW_SCALE, _VIEW_SCALE)
        shapes = _schematic()[view].items()
        regions = [_region(_corners(text, *place), paints, measure, side, code) for code, text in shapes]
        panel.add(
            Label(
                (left + width / 2, 30), f"← front · {name}" if faces_left else f"{name} · front →", "middle", 11, GREY
            ),
            Area(_corners(_schematic()["outline"], *place), BACKDROP, rounded=True),
            # A heavy outline must not be painted over by its neighbours.
            *sorted(regions, key=lambda region: region.width),
        )
    return panel


def _deep(paints: Paints, view: str, title: str) -> Panel:
    drawing = _schematic()[view]
    panel = Panel(_WIDTH, 208, [Label((4, 14), title, bold=True)])
    for side, left, across in (("left", 0, 1), ("right", _WIDTH, -1)):
        panel.add(Label((left + across * 125, 201), side, "middle", 11, GREY))
        for code, text in drawing["paired"].items():
            panel.add(_region(_corners(text, left, across, 1), paints, "volume", side, code))
    for code, text in drawing["midline"].items():
        panel.add(_region(_corners(text, 0, 1, 1), paints, "volume", "", code))
    for name, x, y, to_x, to_y in drawing["names"]:
        panel.add(
            Line([(x, y + 36), (to_x, to_y + 36)], GREY, 0.6),
            Label((x - 2, y + 39), name, "end", 10) if x < to_x else Label((x + 2, y + 39), name, "start", 10),
        )
    return panel


def _add_key(panel: Panel, steps: Sequence[float], reference: str) -> None:
    """Seven swatches beneath the panel, with the steps between them."""
    top = panel.height
    panel.add(Label((_WIDTH / 2, top + 12), f"← smaller · SD from {reference} · larger →", "middle", 11))
    for index, z in enumerate([*(-step for step in steps[::-1]), 0, *steps]):
        panel.add(Area(box(25 + 40 * index, top + 18, 40, 12), _colour(z, steps)))
    for index, text in enumerate([*(f"−{step:g}" for step in steps[::-1]), *(f"+{step:g}" for step in steps)], 1):
        panel.add(Label((25 + 40 * index, top + 44), text, "middle", 11))
    panel.height += 56


def brain_panels(
    z: Mapping[str, float], steps: Sequence[float], reference: str, flagged: Collection[str] = ()
) -> list[Panel]:
    """Empty unless some of the features are brain regions. The colour deepens at each of the three `steps`."""
    paints = {
        (region.measure, region.side, region.code): Paint(
            _colour(value, steps), name in flagged, f"{region.name}: {value:+.1f} SD"
        )
        for name, value in z.items()
        if (region := region_of(name)) and not isnan(value)
    }
    measures, panels = {measure for measure, _, _ in paints}, []
    for surface, (view, title) in zip(SURFACES, DEEP_VIEWS.items(), strict=True):
        panels += [_hemisphere(paints, surface, side) for side in ("left", "right") if surface in measures]
        panels += [_deep(paints, view, title)] if "volume" in measures else []
    if panels:
        _add_key(panels[0], steps, reference)
    return panels
