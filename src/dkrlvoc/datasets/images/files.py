"""Finding a dataset's image files. Standard library only: the workflow lists them at every start."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dkrlvoc.errors import InputError

SLIDE_SUFFIXES = (".svs", ".ndpi")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", *SLIDE_SUFFIXES)
# Any other image counts as a slide from this many bytes.
SLIDE_BYTES = 20_000_000

# The class and subtype in a BreakHis file name, and the paper's label for them.
BREAKHIS_LABELS = {
    "B_A": "AN", "B_F": "FA", "B_PT": "PT", "B_TA": "TA", "M_DC": "DC", "M_LC": "LC", "M_MC": "MC", "M_PC": "PC",
}  # fmt: skip
_BREAKHIS_NAME = re.compile(rf"SOB_({'|'.join(BREAKHIS_LABELS)})-\d+-((\d+)[A-Z]*)-(\d+)-\d+")
# What Python makes of bytes in a name that are no text, as old Windows archives leave them.
_UNDECODED = re.compile("[\udc80-\udcff]")


class BreakHisName(NamedTuple):
    sample: str
    label: str
    slide: str
    patient: str
    magnification: int


def is_image(path: Path) -> bool:
    """Whether the name is an image's. macOS leaves a `._name.png` of metadata beside each file that it copies."""
    return path.name.lower().endswith(IMAGE_SUFFIXES) and not path.name.startswith("._")


def takes_long(path: Path) -> bool:
    """Whether a file is a slide, as far as can be told without opening it."""
    large = path.is_file() and path.stat().st_size >= SLIDE_BYTES
    return is_image(path) and (large or path.suffix.lower() in SLIDE_SUFFIXES)


def breakhis_name(path: Path) -> BreakHisName | None:
    """What an image's name, such as SOB_B_A-14-22549AB-400-001.png, says; None for any other file.

    Copies of the collection often add to the names, as in train_SOB_B_A-14-22549AB-400-001_flip.png.
    """
    stem = path.name.rpartition(".")[0]
    match = _BREAKHIS_NAME.search(stem.upper())
    if not match or not is_image(path):
        return None
    subtype, slide, patient, magnification = match.groups()
    sample = match[0] if match[0] == stem.upper() else stem
    return BreakHisName(sample, BREAKHIS_LABELS[subtype], slide, patient, int(magnification))


def files_under(folder: Path) -> list[Path]:
    """Every file at any depth, broken links included, sorted. Links to folders are followed unless they lead up."""
    real = folder.resolve()
    return list(_walk(folder, {real, *real.parents}))


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"{folder}: this folder cannot be listed ({error.strerror}). Check `path`.") from error
    for entry in entries:
        path = folder / entry.name
        if _UNDECODED.search(entry.name):
            raise InputError(f"{str(path)!a}: this name or your locale is not UTF-8. Rename it, or set PYTHONUTF8=1.")
        if not (os.path.isdir(path) if entry.is_symlink() else entry.is_dir()):
            yield path
        elif (real := path.resolve()) not in above:
            yield from _walk(path, above | {real})
