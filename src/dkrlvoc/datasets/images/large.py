"""Large images and slides alike: opening one, and a picture of a place in it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.pixels import open_image
from dkrlvoc.datasets.images.slides import Box, Pyramid, Whole, is_slide, open_slide

# A PNG, JPEG or untiled TIFF can only be decoded whole.
MAX_WHOLE_PIXELS = 150_000_000

# The source of a training tile names its place in the file.
_PLACE = re.compile(r"(.*)#xywh=(\d+),(\d+),(\d+),(\d+)")


@contextmanager
def open_large(path: Path) -> Iterator[Pyramid]:
    """No pixel is decoded until it is asked for."""
    if is_slide(path):
        with open_slide(path) as slide:
            yield slide
    else:
        with open_image(path, MAX_WHOLE_PIXELS) as file:
            yield Pyramid(path, [Whole(file.width, file.height, file.decode)], file.microns_per_pixel, file.lossy)


def place_of(path: str, box: Box) -> str:
    return f"{path}#xywh={','.join(map(str, box))}"


def read_place(source: str) -> Array:
    """The picture of a sample, be it a file or a tile of one."""
    match = _PLACE.fullmatch(source)
    with open_large(Path(match[1] if match else source)) as picture:
        box = Box(*map(int, match.groups()[1:])) if match else Box(0, 0, picture.width, picture.height)
        return picture.read(box, (box.width, box.height))


def map_pictures(source: str, side: int, boxes: Sequence[Sequence[int]]) -> tuple[float, Array, list[Array]]:
    """How many times smaller the overview is, the overview with this longer side, and a picture of each box."""
    with open_large(Path(source)) as picture:
        overview = picture.overview(side)
        tiles = [
            picture.read(box, (min(box.width, 320), min(box.width, 320) * box.height // box.width))
            for box in map(Box._make, boxes)
        ]
        return picture.width / overview.shape[1], overview, tiles
