"""Cutting a large picture into tiles, and finding those that hold tissue."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.pixels import UnreadableImage
from dkrlvoc.datasets.images.quality import tissue_share
from dkrlvoc.datasets.images.slides import Box, Pyramid

MAX_TILES = 500_000
# A tile at the edge of a section is mostly glass, and would be flagged for that.
MIN_TISSUE_SHARE = 0.5
# Resolutions that differ by less than this factor are the same objective on two scanners.
SAME_RESOLUTION = 1.05

# A new case is cut from this many times the area of the training images.
MUCH_LARGER = 3

# Tiles are read in squares of about this side, so that few of a slide's own pieces are decoded twice.
_BLOCK_PIXELS = 2048
# A glance at a smaller level has this many pixels across each tile. Glass varies by fewer levels than _FLAT there.
_GLANCE, _FLAT = 8, 12


class Tiling(NamedTuple):
    """The size of the tiles that come out, and their resolution. None keeps each picture's own."""

    width: int
    height: int
    microns_per_pixel: float | None = None
    # If not, only those that are much larger than a tile are cut.
    every_image: bool = False


def tiling_for_cases(recipe: dict[str, Any]) -> Tiling | None:
    """A model of the first format kept no size, and cuts nothing."""
    return Tiling(recipe["size"][0], recipe["size"][1], recipe["microns_per_pixel"]) if "size" in recipe else None


class Block(NamedTuple):
    """Neighbouring tiles, by their left and their top edges, and their size in the picture's own pixels."""

    lefts: list[int]
    tops: list[int]
    width: int
    height: int

    @property
    def box(self) -> Box:
        x, y = self.lefts[0], self.tops[0]
        return Box(x, y, self.lefts[-1] + self.width - x, self.tops[-1] + self.height - y)

    @property
    def n_tiles(self) -> int:
        return len(self.lefts) * len(self.tops)


def shrink_for(tiling: Tiling, microns_per_pixel: float | None) -> float:
    """How many of a picture's pixels lie across one pixel of its tiles."""
    shrink = tiling.microns_per_pixel / microns_per_pixel if tiling.microns_per_pixel and microns_per_pixel else 1.0
    return 1.0 if 1 / SAME_RESOLUTION < shrink < SAME_RESOLUTION else shrink


def is_to_cut(picture: Pyramid, tiling: Tiling) -> bool:
    shrink = shrink_for(tiling, picture.microns_per_pixel)
    fits = picture.width >= round(shrink * tiling.width) and picture.height >= round(shrink * tiling.height)
    return tiling.every_image or (fits and picture.width * picture.height >= MUCH_LARGER * tiling.width * tiling.height)


def _edges(length: int, side: int) -> list[int]:
    """Where a strip is left over at the far edge, a last tile overlaps its neighbour to cover it."""
    edges = list(range(0, length - side + 1, side))
    return [*edges, length - side] if length % side > side / 8 else edges


def blocks(picture: Pyramid, tiling: Tiling) -> list[Block]:
    shrink = shrink_for(tiling, picture.microns_per_pixel)
    width, height = round(tiling.width * shrink), round(tiling.height * shrink)
    size = f"{picture.width:,} × {picture.height:,} pixels"
    if width > picture.width or height > picture.height:
        raise UnreadableImage(picture.path, f"{size}, smaller than one tile of {width} × {height}", damaged=False)
    lefts, tops = _edges(picture.width, width), _edges(picture.height, height)
    if len(lefts) * len(tops) > MAX_TILES:
        problem = f"{size} make {len(lefts) * len(tops):,} tiles, over the limit of {MAX_TILES:,}; save a part of it"
        raise UnreadableImage(picture.path, problem, damaged=False)
    step = max(1, int(_BLOCK_PIXELS * picture.shrink_at(shrink) / max(width, height, tiling.width)))
    return [
        Block(lefts[column : column + step], tops[row : row + step], width, height)
        for row, column in product(range(0, len(tops), step), range(0, len(lefts), step))
    ]


def _cut(picture: Pyramid, block: Block, width: int, height: int) -> Iterator[tuple[Box, Array]]:
    box, across, down = block.box, width / block.width, height / block.height
    pixels = picture.read(box, (round(box.width * across), round(box.height * down)))
    for y, x in product(block.tops, block.lefts):
        top = min(round((y - box.y) * down), pixels.shape[0] - height)
        left = min(round((x - box.x) * across), pixels.shape[1] - width)
        yield Box(x, y, block.width, block.height), pixels[top : top + height, left : left + width]


def _is_bare(glance: Array) -> bool:
    """Even tissue can look flat from afar, but it is not grey."""
    return bool(np.ptp(glance, axis=(0, 1)).max() < _FLAT and np.ptp(glance.mean(axis=(0, 1))) < _FLAT)


def tissue_tiles(picture: Pyramid, block: Block, tiling: Tiling) -> list[tuple[Box, Array]]:
    """The block's tiles that hold tissue. Where a smaller level shows bare glass, the full one is not decoded."""
    bare = set()
    if picture.shrink_at(block.width / _GLANCE) >= 3 * picture.shrink_at(block.width / tiling.width):
        bare = {box for box, glance in _cut(picture, block, _GLANCE, _GLANCE) if _is_bare(glance)}
    if len(bare) == block.n_tiles:
        return []
    tiles = ((box, np.ascontiguousarray(rgb)) for box, rgb in _cut(picture, block, *tiling[:2]) if box not in bare)
    return [(box, rgb) for box, rgb in tiles if tissue_share(rgb) >= MIN_TISSUE_SHARE]
