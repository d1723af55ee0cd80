"""What Pillow does not know of a TIFF file: its white, its losses, and pixels that it misreads or cannot decode."""

import re
from typing import Any

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images import resolution

_JPEG = {COMPRESSION.OJPEG, COMPRESSION.JPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY}
_JPEG_2000 = {
    COMPRESSION.JPEG2000,
    COMPRESSION.JPEG_2000_LOSSY,
    COMPRESSION.APERIO_JP2000_RGB,
    COMPRESSION.APERIO_JP2000_YCBC,
}
_WEBP = {COMPRESSION.WEBP, COMPRESSION.WEBP_DEPRECATED}
_FOR_PILLOW = {
    COMPRESSION.NONE, COMPRESSION.LZW, COMPRESSION.PACKBITS, COMPRESSION.DEFLATE, COMPRESSION.ADOBE_DEFLATE,
    COMPRESSION.OJPEG, COMPRESSION.JPEG,
}  # fmt: skip


def has_further_pages(file: TiffFile) -> bool:
    """Smaller previews of the first page, which cameras and scanners add, don't count."""
    return any(not page.aspage().is_reduced for page in file.pages[1:])


def suits_pillow(page: TiffPage) -> bool:
    """Pillow knows palettes and CMYK, but misreads deep files that keep colours in planes, or white as zero."""
    bits = np.max(page.bitspersample)
    return bits < 8 or (bits == 8 and page.compression in _FOR_PILLOW)


def is_grey_or_rgb(page: TiffPage) -> bool:
    # These codecs hand back RGB, whatever they store.
    converted = page.photometric == PHOTOMETRIC.YCBCR and page.compression in _JPEG | _JPEG_2000 | _WEBP
    grey = page.photometric in (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK)
    return page.photometric == PHOTOMETRIC.RGB or converted or (grey and page.samplesperpixel <= 2)


def samples(page: TiffPage) -> Array:
    """Of shape (height, width, channels): grey or RGB with black as zero, then alpha if there is one."""
    values = page.asarray(maxworkers=1)
    values = np.moveaxis(values, page.axes.index("S"), -1) if "S" in page.axes else values[..., None]
    has_alpha = any(extra != EXTRASAMPLE.UNSPECIFIED for extra in page.extrasamples[:1])
    values = values[..., : (3 if values.shape[2] > 2 else 1) + has_alpha]
    return (2**page.bitspersample - 1) - values if page.photometric == PHOTOMETRIC.MINISWHITE else values


def declared_whites(page: TiffPage) -> list[int]:
    """The values that the tags give for white. A camera of 12 or 14 bits fills only part of a 16-bit file."""
    bits = [page.bitspersample, *map(int, re.findall(r'SignificantBits="(\d+)"', page.description)[:1])]
    tagged = [page.tags.valueof(name) for name in ("MaxSampleValue", "SMaxSampleValue")]
    return [2**count - 1 for count in bits] + [int(np.max(value)) for value in tagged if value is not None]


def is_lossy(file: TiffFile, page: TiffPage) -> bool:
    if page.compression not in _JPEG_2000 | _WEBP:
        return page.compression in _JPEG
    # These two can also be lossless, which only their own headers tell.
    file.filehandle.seek(max(zip(page.databytecounts, page.dataoffsets, strict=True))[1])
    header = file.filehandle.read(1024)
    if page.compression in _WEBP:
        return b"VP8L" not in header[:64]
    # The fourteenth byte of the coding style's marker is 0 for the irreversible wavelet.
    return bool(re.search(rb"\xff\x52.{11}\x00", header, re.DOTALL))


def microns_per_pixel(page: TiffPage) -> float | None:
    pixels, units = page.tags.valueof("XResolution", (0, 1))
    unit: Any = page.tags.valueof("ResolutionUnit")
    return resolution.microns_per_pixel(page.description, pixels / units if units else None, unit)
