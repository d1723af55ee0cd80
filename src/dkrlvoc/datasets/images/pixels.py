"""Any supported image file as upright 8-bit RGB."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from dkrlvoc.arrays import Array
from dkrlvoc.errors import InputError

MAX_PIXELS = 25_000_000
# The third wavelet level sees the image at an eighth of its size.
MIN_SIDE = 16

_ORIENTATION = ExifTags.Base.Orientation
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PNG_BIT_DEPTH = 24  # its offset in the file


class UnreadableImage(InputError):
    """An image that cannot be used. `reason` says why, without the path."""

    def __init__(self, path: Path, reason: str, damaged: bool = True) -> None:
        super().__init__(f"{path}: {reason}")
        self.reason, self.damaged = reason, damaged


class Unsupported(Exception):
    """An intact image of a sort that has no features."""


@dataclass
class ImageFile:
    """What an open file's header says. `decode` gives the picture as uint8, of shape (height, width, 3)."""

    width: int
    height: int
    decode: Callable[[], Array]
    lossy: bool
    microns_per_pixel: float | None = None


def read_rgb(path: Path, max_pixels: int = MAX_PIXELS) -> Array:
    with open_image(path, max_pixels) as image:
        return image.decode()


def as_rgb(image: Any) -> Array:
    """A user's array or Pillow image, as `read_rgb` gives the same picture from a file."""
    samples = np.atleast_3d(upright_rgb(image.copy()) if isinstance(image, Image.Image) else image)
    if samples.ndim != 3 or samples.shape[2] > 4 or min(samples.shape[:2]) < MIN_SIDE:
        raise InputError(
            f"An image must have the shape (height, width) or (height, width, 3 or 4), with each side at least "
            f"{MIN_SIDE}. This one has {np.shape(image)}."
        )
    white = 1 if samples.dtype.kind in "fb" else 255
    # Resizing can overshoot by a rounding error.
    if samples.dtype.kind not in "fbui" or not -1e-3 <= samples.min() <= samples.max() <= white + 1e-3:
        raise InputError(
            "An image must hold whole numbers from 0 to 255, or floats from 0 to 1. This one holds "
            f"{samples.dtype} outside that range, or NaN."
        )
    return _from_samples((np.rint(samples * 255.0) if white == 1 else samples).astype(np.uint8), orientation=1)


@contextmanager
def open_image(path: Path, max_pixels: int = MAX_PIXELS) -> Iterator[ImageFile]:
    """The image, with its header checked and no pixel decoded. Any failure becomes an UnreadableImage."""
    if not path.is_file():
        raise UnreadableImage(path, "a broken link" if path.is_symlink() else "not a file")
    with explained(path):
        file = path.open("rb")
    with file:
        with explained(path):
            is_tiff = file.read(4) in _TIFF_STARTS
            file.seek(0)
            image = (_open_tiff if is_tiff else _open_with_pillow)(file)
            _check_size(image, max_pixels)
        image.decode = explained(path)(image.decode)
        yield image


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except Unsupported as error:
        raise UnreadableImage(path, str(error), damaged=False) from None
    except Image.DecompressionBombError:
        raise UnreadableImage(path, "far over the limit on pixels; save it as a tiled TIFF", damaged=False) from None
    except UnidentifiedImageError:
        raise UnreadableImage(path, "empty, damaged, or no grey or colour PNG, JPEG, TIFF or BMP") from None
    except PermissionError:
        raise UnreadableImage(path, "no permission to read it") from None
    except MemoryError:
        raise  # the job's fault, not the image's: excluding it would make results depend on the machine
    except Exception as error:  # decoders raise all sorts on damaged files
        raise UnreadableImage(path, f"truncated or damaged ({error})") from error


def _check_size(image: ImageFile, max_pixels: int) -> None:
    size = f"{image.width} × {image.height} pixels"
    if image.width * image.height > max_pixels:
        fix = "set `tile` to cut it into tiles" if max_pixels == MAX_PIXELS else "save it as a tiled TIFF"
        raise Unsupported(f"{size}, over the limit of {max_pixels:,} pixels; {fix}")
    if min(image.width, image.height) < MIN_SIDE:
        raise Unsupported(f"{size}, too small: each side needs at least {MIN_SIDE}")


def _refuse_several_pages(several: bool) -> None:
    if several:
        raise Unsupported("several pages or frames in one file; save each as an image of its own")


def _open_with_pillow(file: BinaryIO) -> ImageFile:
    image = Image.open(file, formats=("PNG", "JPEG", "BMP"))
    _refuse_several_pages(image.format == "PNG" and getattr(image, "is_animated", False))

    def decode() -> Array:
        if image.format != "PNG":
            return upright_rgb(image)
        file.seek(0)
        data = file.read()
        if data[_PNG_BIT_DEPTH] == 16:
            samples = _to_8_bits(np.atleast_3d(imagecodecs.png_decode(data)), [])
            return _from_samples(samples, image.getexif().get(_ORIENTATION, 1))
        if image.mode == "RGB" and not image.has_transparency_data and not _may_be_rotated(image, data):
            return imagecodecs.png_decode(data)  # the usual case, and much quicker than Pillow
        return upright_rgb(image)

    # Pillow calls a camera's JPEG an MPO if it holds a preview.
    return ImageFile(image.width, image.height, decode, lossy=image.format in ("JPEG", "MPO"))


def _may_be_rotated(png: Image.Image, data: bytes) -> bool:
    # A PNG's own getexif() decodes every pixel, to reach metadata at the end of the file.
    last_pixels = data.rfind(b"IDAT")
    end = last_pixels + int.from_bytes(data[last_pixels - 4 : last_pixels])
    return (
        b"eXIf" in data[end if end < len(data) else last_pixels :] or Image.Image.getexif(png).get(_ORIENTATION, 1) != 1
    )


def _open_tiff(file: BinaryIO) -> ImageFile:
    # Imported here, since most datasets have no TIFF.
    import tifffile

    from dkrlvoc.datasets.images import tiff

    pages = tifffile.TiffFile(file)
    page: Any = pages.pages.first
    if page.dtype is None or page.dtype.kind not in "ub" or page.dtype.itemsize > 2:
        raise Unsupported("signed, 32-bit or floating-point pixels have no fixed white; save it as 8-bit or 16-bit")
    _refuse_several_pages(tiff.has_further_pages(pages))

    def decode() -> Array:
        if tiff.suits_pillow(page) and page.samplesperpixel <= 4:
            # Given a path instead of a file, Pillow maps some TIFFs into memory, and scrambles those that are rotated.
            return upright_rgb(Image.open(file, formats=("TIFF",)))
        if page.compression not in tifffile.TIFF.DECOMPRESSORS:
            raise Unsupported(f"a TIFF with the unknown compression {int(page.compression)}; save it as PNG")
        if not tiff.is_grey_or_rgb(page):
            raise Unsupported("a TIFF whose channels are neither grey nor RGB; save it as one of those")
        samples = tiff.samples(page)
        if samples.dtype != np.uint8:
            samples = _to_8_bits(samples, tiff.declared_whites(page))
        return _from_samples(samples, int(page.tags.valueof("Orientation", 1)))

    return ImageFile(
        page.imagewidth, page.imagelength, decode, tiff.is_lossy(pages, page), tiff.microns_per_pixel(page)
    )


def _to_8_bits(samples: Array, declared_whites: Sequence[int]) -> Array:
    """White is the lowest declared value that no pixel exceeds, and else 65,535."""
    brightest = int(samples[..., : 3 if samples.shape[2] > 2 else 1].max())
    white = min((white for white in declared_whites if white >= max(brightest, 255)), default=2**16 - 1)
    if white >= 2**16 - 1 and 0 < brightest < 2**14:
        # A mask's values are the numbers of its objects, and need no white.
        if samples.shape[2] == 1 and (samples[:, 1:] == samples[:, :-1])[samples[:, 1:] > 0].mean() > 0.8:
            return np.where(samples > 0, 255, 0).astype(np.uint8)
        raise Unsupported(
            f"a 16-bit file whose brightest value is {brightest}, as from a camera of 14 bits or fewer, and no tag "
            "says so: its white is unknown. Scale it to 0–65535 or save it as 8-bit"
        )
    # This undoes both usual ways to widen 8 bits: shifting them, and stretching them to the new white.
    return np.minimum(samples.astype(np.uint32) * 256 // (white + 1), 255).astype(np.uint8)


def _from_samples(samples: Array, orientation: int) -> Array:
    image = Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples)
    image.getexif()[_ORIENTATION] = orientation
    return upright_rgb(image)


def upright_rgb(image: Image.Image) -> Array:
    """What is transparent is laid on white, like an empty slide."""
    ImageOps.exif_transpose(image, in_place=True)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))
