"""Any supported image file as upright 8-bit RGB."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from dkrlvoc.arrays import Array
from dkrlvoc.errors import InputError

MAX_PIXELS = 25_000_000
# The third wavelet level sees the image at an eighth of its size.
MIN_SIDE = 16

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP")
_TOO_LARGE = f"over the limit of {MAX_PIXELS:,} pixels; cut it into tiles"
_TAG = ExifTags.Base
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB = 0, 1, 2
_PNG_BIT_DEPTH = 24  # its offset in the file


class UnreadableImage(InputError):
    """An image that cannot be used. `reason` says why, without the path."""

    def __init__(self, path: Path, reason: str, damaged: bool = True) -> None:
        super().__init__(f"{path}: {reason}")
        self.reason, self.damaged = reason, damaged


class _Unsupported(Exception):
    """An intact image of a sort that has no features."""


def read_rgb(path: Path) -> Array:
    """The picture as uint8, of shape (height, width, 3)."""
    with _open_checked(path) as image:
        return _decode(image, path)


def count_pixels(path: Path) -> int:
    """The image's size, from its header alone."""
    with _open_checked(path) as image:
        return image.width * image.height


@contextmanager
def _open_checked(path: Path) -> Iterator[Image.Image]:
    """The image, with its header checked and no pixel decoded. Any failure becomes an UnreadableImage."""
    if not path.is_file():
        raise UnreadableImage(path, "a broken link" if path.is_symlink() else "not a file")
    # Given a path instead of a file, Pillow maps some TIFFs into memory, and scrambles those that are rotated.
    with _explained(path), path.open("rb") as file, Image.open(file, formats=_FORMATS) as image:
        _check_header(image)
        yield image


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except _Unsupported as error:
        raise UnreadableImage(path, str(error), damaged=False) from None
    except Image.DecompressionBombError:
        raise UnreadableImage(path, _TOO_LARGE, damaged=False) from None
    except UnidentifiedImageError:
        raise UnreadableImage(path, "empty, damaged, or no grey or colour PNG, JPEG, TIFF or BMP") from None
    except PermissionError:
        raise UnreadableImage(path, "no permission to read it") from None
    except MemoryError:
        raise  # the job's fault, not the image's: excluding it would make results depend on the machine
    except Exception as error:  # decoders raise all sorts on damaged files
        raise UnreadableImage(path, f"truncated or damaged ({error})") from error


def _check_header(image: Image.Image) -> None:
    size = f"{image.width} × {image.height} pixels"
    if image.width * image.height > MAX_PIXELS:
        raise _Unsupported(f"{size}, {_TOO_LARGE}")
    if min(image.size) < MIN_SIDE:
        raise _Unsupported(f"{size}, too small: each side needs at least {MIN_SIDE}")
    if image.mode in ("F", "I"):
        raise _Unsupported("signed, 32-bit or floating-point pixels have no fixed white; save it as 8-bit or 16-bit")
    if _has_further_pages(image):
        raise _Unsupported("several pages or frames in one file; save each as an image of its own")


def _has_further_pages(image: Image.Image) -> bool:
    """Smaller previews of the first page, which cameras and scanners add, don't count."""
    if image.format != "TIFF":
        return image.format == "PNG" and getattr(image, "is_animated", False)
    for page in range(1, getattr(image, "n_frames", 1)):
        image.seek(page)
        if not image.getexif().get(_TAG.NewSubfileType, 0) & 1:
            return True
    image.seek(0)
    return False


def _decode(image: Image.Image, path: Path) -> Array:
    if image.format == "PNG":
        data = path.read_bytes()
        if data[_PNG_BIT_DEPTH] == 16:
            image = _to_8_bits(imagecodecs.png_decode(data), image)
        elif image.mode == "RGB" and not image.has_transparency_data and not _may_be_rotated(image, data):
            return imagecodecs.png_decode(data)  # the usual case, and much quicker than Pillow
    elif image.format == "TIFF" and np.max(image.getexif().get(_TAG.BitsPerSample, 1)) > 8:
        image = _to_8_bits(_deep_tiff_samples(image, path), image)
    ImageOps.exif_transpose(image, in_place=True)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))


def _may_be_rotated(png: Image.Image, data: bytes) -> bool:
    # A PNG's own getexif() decodes every pixel, to reach metadata at the end of the file.
    return b"eXIf" in data[data.rfind(b"IDAT") :] or Image.Image.getexif(png).get(_TAG.Orientation, 1) != 1


def _deep_tiff_samples(tiff: Image.Image, path: Path) -> Array:
    """Pillow misreads 16-bit TIFFs that keep colours in separate planes, or white as zero."""
    tags = tiff.getexif()
    colours = tags.get(_TAG.PhotometricInterpretation)
    if np.max(tags[_TAG.BitsPerSample]) != 16 or colours not in (_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB):
        raise _Unsupported("above 8 bits, only 16-bit grey and RGB are read; save it as one of those")
    samples = imagecodecs.tiff_decode(path.read_bytes())
    if samples.ndim == 3 and tags.get(_TAG.PlanarConfiguration) == 2:
        samples = np.moveaxis(samples, 0, -1)
    if tiff.mode == "RGB":
        samples = samples[..., :3]
    return ~samples if colours == _WHITE_IS_ZERO else samples


def _to_8_bits(samples: Array, original: Image.Image) -> Image.Image:
    """The high byte undoes both usual ways to widen 8 bits: times 257 and times 256."""
    brightest = (samples if samples.ndim == 2 else samples[..., : 3 if samples.shape[2] > 2 else 1]).max()
    if 0 < brightest < 2**12:
        raise _Unsupported(
            f"a 16-bit file whose brightest value is {brightest}, so its white is unknown; "
            "scale it to 0–65535 or save it as 8-bit"
        )
    image = Image.fromarray((samples >> 8).astype(np.uint8))
    image.getexif()[_TAG.Orientation] = original.getexif().get(_TAG.Orientation, 1)
    return image
