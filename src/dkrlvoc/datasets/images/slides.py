"""Whole slides, read in pieces. Only the scan itself is opened: its label and macro pictures can carry a name."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.files import SLIDE_SUFFIXES
from dkrlvoc.datasets.images.pixels import MAX_PIXELS, Unsupported, explained

MAX_SLIDE_PIXELS = 40_000_000_000
# A slide that is stored in larger pieces than this cannot be read in little memory.
MAX_PIECE_PIXELS = 100_000_000

_NO_SCANS = ("label", "macro", "thumbnail", "map", "overview")


class Box(NamedTuple):
    """In the pixels of the full picture, from its top left corner."""

    x: int
    y: int
    width: int
    height: int


class Level:
    """One size of a pyramid. Its colours lie together in one TIFF page, or each in a page or plane of its own."""

    def __init__(self, series: Any, file: int) -> None:
        self._pages, self._first, self._file = list(series.pages), series.keyframe, file
        self.width, self.height = self._first.imagewidth, self._first.imagelength

    def pixels(self, box: Box) -> Array:
        """Whatever the scanner skipped is white."""
        first = self._first
        high, wide = (first.tilelength, first.tilewidth) if first.is_tiled else (first.rowsperstrip, self.width)
        if high * wide > MAX_PIECE_PIXELS:
            raise Unsupported(f"it is stored in pieces of {wide:,} × {high:,} pixels; save it as a tiled TIFF")
        down, across = math.ceil(self.height / high), math.ceil(self.width / wide)
        planes = list(product(self._pages, range(first.shaped[0])))[:3]
        rows = range(box.y // high, min(down, math.ceil((box.y + box.height) / high)))
        columns = range(box.x // wide, min(across, math.ceil((box.x + box.width) / wide)))
        picture = np.full((box.height, box.width, 3), 255, dtype=np.uint8)
        for (colour, (page, plane)), row, column in product(enumerate(planes), rows, columns):
            if (piece := self._piece(page, (plane * down + row) * across + column)) is not None:
                top, left = row * high - box.y, column * wide - box.x
                piece = piece[max(0, -top) : box.height - top, max(0, -left) : box.width - left, :3]
                top, left = max(0, top), max(0, left)
                colours = slice(colour, colour + 1) if len(planes) > 1 else slice(None)
                picture[top : top + piece.shape[0], left : left + piece.shape[1], colours] = piece
        return picture

    def _piece(self, page: Any, index: int) -> Array | None:
        if not (size := page.databytecounts[index]):
            return None
        # pread keeps no position, so threads can share the file.
        if len(data := os.pread(self._file, size, page.dataoffsets[index])) < size:
            raise EOFError("the file ends early")
        return self._first.decode(data, index, jpegtables=page.jpegtables, jpegheader=self._first.jpegheader)[0][0]


class Whole:
    """A picture that can only be decoded whole, which is done once."""

    def __init__(self, width: int, height: int, decode: Callable[[], Array]) -> None:
        self.width, self.height, self._decode, self._turn = width, height, cache(decode), Lock()

    def pixels(self, box: Box) -> Array:
        with self._turn:
            return self._decode()[box.y : box.y + box.height, box.x : box.x + box.width]


@dataclass
class Pyramid:
    """A picture at one or more sizes, the largest first."""

    path: Path
    levels: list[Level] | list[Whole]
    microns_per_pixel: float | None
    lossy: bool

    def __post_init__(self) -> None:
        self.width, self.height = self.levels[0].width, self.levels[0].height

    def shrink_at(self, wanted: float) -> float:
        """How many times smaller the level is that serves pictures `wanted` times smaller than the slide."""
        return self.width / self._level(wanted).width

    def _level(self, wanted: float) -> Level | Whole:
        # Levels are rounded to whole pixels, so one that is 4 times smaller may measure 4.002.
        return [self.levels[0], *(one for one in self.levels if self.width / one.width <= 1.02 * wanted)][-1]

    def read(self, box: Box, size: tuple[int, int]) -> Array:
        """The box as RGB, with this width and height."""
        level = self._level(box.width / size[0])
        across, down = level.width / self.width, level.height / self.height
        left, top = min(round(box.x * across), level.width - 1), min(round(box.y * down), level.height - 1)
        width, height = max(1, round(box.width * across)), max(1, round(box.height * down))
        with explained(self.path):
            pixels = level.pixels(Box(left, top, min(width, level.width - left), min(height, level.height - top)))
        if pixels.shape[1::-1] == size:
            return pixels
        return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS, reducing_gap=3))

    def overview(self, side: int) -> Array:
        """The whole picture with this longer side at most, put together from parts so that memory stays small."""
        shrink = max(1.0, max(self.width, self.height) / side)
        width, height = max(1, round(self.width / shrink)), max(1, round(self.height / shrink))
        step = max(1, int(4096 * self.shrink_at(shrink) / shrink))
        picture = np.empty((height, width, 3), dtype=np.uint8)
        for top, left in product(range(0, height, step), range(0, width, step)):
            part = picture[top : top + step, left : left + step]
            size = part.shape[1], part.shape[0]
            part[:] = self.read(Box(*(round(shrink * pixels) for pixels in (left, top, *size))), size)
        return picture


def is_slide(path: Path) -> bool:
    """Whether it is an SVS, an NDPI, or a TIFF that can be read in pieces: in tiles or many strips of 8 bits."""
    if path.suffix.lower() not in (".tif", ".tiff") or not path.is_file():
        return path.suffix.lower() in SLIDE_SUFFIXES and path.is_file()
    import tifffile

    from dkrlvoc.datasets.images import tiff

    with explained(path), tifffile.TiffFile(path) as file:
        page = file.pages.first
        in_pieces = page.is_tiled or (page.imagewidth * page.imagelength > MAX_PIXELS and len(page.dataoffsets) > 16)
        return bool(in_pieces and page.dtype == np.uint8 and tiff.is_grey_or_rgb(page))


@contextmanager
def open_slide(path: Path) -> Iterator[Pyramid]:
    """No pixel is decoded yet."""
    import tifffile

    from dkrlvoc.datasets.images import tiff

    with ExitStack() as stack:
        with explained(path):
            file = stack.enter_context(tifffile.TiffFile(path))
            scan = _scan(file)
            levels = [Level(level, file.filehandle.fileno()) for level in scan.levels]
            page = scan.keyframe
            slide = Pyramid(path, levels, tiff.microns_per_pixel(page), tiff.is_lossy(file, page))
        yield slide


def _scan(file: Any) -> Any:
    """The file's one picture of the section."""
    from dkrlvoc.datasets.images.tiff import is_grey_or_rgb

    pictures = [one for one in file.series if (one.name or "").lower().split(" ")[0] not in _NO_SCANS]
    if not pictures:
        raise Unsupported("it holds a label or an overview, and no scan")
    scan = max(pictures, key=lambda series: series.size)
    if sum(other.size > scan.size / 4 for other in pictures) > 1:
        raise Unsupported("it holds several scans; save each as a slide of its own")
    page, sizes = scan.keyframe, dict(zip(scan.axes, scan.shape, strict=True))
    width, height = sizes.pop("X"), sizes.pop("Y")
    if width * height > MAX_SLIDE_PIXELS:
        raise Unsupported(f"{width:,} × {height:,} pixels, over the limit of {MAX_SLIDE_PIXELS:,}; save a part of it")
    one_plane = math.prod(sizes.values()) == 1 or sizes in ({"S": 3}, {"S": 4}, {"C": 3})
    # A photometric interpretation of 0 has white as zero.
    if scan.dtype != np.uint8 or not is_grey_or_rgb(page) or not page.photometric or not one_plane:
        raise Unsupported("a slide must be one plane of 8-bit grey or RGB; export it as that")
    if scan.is_multifile:
        raise Unsupported("its colours or levels lie in other files; export it as one file")
    return scan
