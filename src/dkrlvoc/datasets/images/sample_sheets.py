"""Sample sheets of images: reading their rows, and finding the files that each row means."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath

from dkrlvoc.datasets.covariates import covariate_types, read_covariates
from dkrlvoc.datasets.images.files import breakhis_name
from dkrlvoc.datasets.images.listing import ImageSample, Listing
from dkrlvoc.datasets.join import PATIENT_COLUMNS, Row, join, read_rows, skipped_lines
from dkrlvoc.datasets.keys import SheetKeys
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import spell_patients, usable
from dkrlvoc.datasets.sheets.sheet import Sheet, read_sheet
from dkrlvoc.errors import InputError

# Column names that need no config key, likeliest first.
FILE_COLUMNS = (
    "file", "filename", "file_name", "file name", "path", "filepath", "file_path",
    "image", "image_id", "image_name", "sample", "id",
)  # fmt: skip

# A BreakHis slide or patient, bare or as in the names of files and folders: SOB_B_A_14-22549AB.
_SLIDE = re.compile(r"(?:SOB_[BM]_[A-Z]+[_-])?(?:\d\d-)?(\d+[A-Z]*)")


def id_column(sheet: Sheet, name: str | None, usual: Sequence[str]) -> str:
    if name:
        return sheet.require(name, "id")
    if column := sheet.find(*usual):
        return column
    raise InputError(
        f"{sheet.path}: which column names the images? It has {', '.join(sheet.columns[:12])}. "
        "Call that column `file`, or name it in `id`."
    )


def add_details(listing: Listing, path: str, keys: SheetKeys, id_name: str | None) -> bool:
    """Apply a sheet that only adds patients and covariates. Returns whether it names any image."""
    sheet, images = read_sheet(path, keys), usable(listing.images)
    # The columns that the training sheet had come first.
    trained_id, trained_group = ([name] if (name := listing.recipe.get(key)) else [] for key in ("id", "group"))
    ids = id_column(sheet, id_name, [*trained_id, *FILE_COLUMNS, "slide", *PATIENT_COLUMNS])
    unlisted = apply_rows(listing, sheet, ids, sheet.find(*trained_group, *PATIENT_COLUMNS, "group"))
    for image in unlisted:
        image.warn(Reason.NO_ROW, f"not in {sheet.path}")
    return len(unlisted) < len(images)


def apply_rows(
    listing: Listing,
    sheet: Sheet,
    ids: str,
    group: str | None,
    labels: list[str] | None = None,
    files_expected: bool = False,
) -> list[ImageSample]:
    """Give the images what their rows say, and list the rows that add none. Returns the images without a row."""
    covariates = read_covariates(sheet, listing.covariates)
    listing.covariates = covariate_types(covariates)
    rows = read_rows(sheet, list(sheet.text(ids)), labels, group, covariates)
    images = usable(listing.images)
    index = _FileIndex(images)
    rows_of: dict[ImageSample, list[Row]] = defaultdict(list)
    for row in rows:
        named = index.files(row.id, sheet.path.parent)
        for image in named:
            image.name = named[0].name  # if their pixels differ, the row is ambiguous and they are excluded
        named = named or index.slides(row.id)
        spare = ImageSample(row.id or row.where, row.where, row.label)
        if not named:
            leave_out = spare.exclude if files_expected else spare.set_aside
            leave_out(Reason.SPARE_ROW, "no image of this name was found" if row.id else "this row names no image")
        elif all(image in rows_of for image in named):
            spare.set_aside(Reason.REPEATED_ROW, f"names the same image as {rows_of[named[0]][0].where}")
        if not spare.usable:
            listing.images.append(spare)
        for image in named:
            rows_of[image].append(row)
    listing.images += [ImageSample(**vars(line)) for line in skipped_lines(sheet)]
    unlisted, _ = join(images, rows, lambda image: rows_of[image])
    spell_patients(images)
    return unlisted


def _parts(name: str) -> tuple[str, ...]:
    """macOS and Windows spell accents and separators in their own ways."""
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", "."))


def _folded(parts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part.casefold() for part in parts)


class _FileIndex:
    """Finds files by the end of their path, with or without the suffix, and BreakHis images by slide or patient."""

    def __init__(self, images: list[ImageSample]) -> None:
        self._by_sample: Mapping[tuple[str, ...], list[ImageSample]] = defaultdict(list)
        self._by_ending: Mapping[tuple[str, ...], list[ImageSample]] = defaultdict(list)
        self._by_folded_ending: Mapping[tuple[str, ...], list[ImageSample]] = defaultdict(list)
        self._by_slide: Mapping[str, list[ImageSample]] = defaultdict(list)
        for image in images:
            self._by_sample[_parts(image.name)].append(image)
            path = os.path.abspath(image.source)
            for parts in (_parts(path), _parts(os.path.splitext(path)[0])):
                for start in range(len(parts)):
                    self._by_ending[parts[start:]].append(image)
                    self._by_folded_ending[_folded(parts[start:])].append(image)
            if name := breakhis_name(Path(image.source)):
                for key in {name.slide, name.patient}:
                    self._by_slide[key].append(image)

    def files(self, name: str, sheet_folder: Path) -> list[ImageSample]:
        parts = _parts(name)
        if ".." in parts:
            parts = _parts(os.path.abspath(sheet_folder.joinpath(*parts)))
        found = self._by_sample.get(parts) or self._by_ending.get(parts) or self._by_folded_ending.get(_folded(parts))
        if not found and PureWindowsPath(name).root:
            # A full path from another computer ends with the path inside the dataset's folder.
            found = next(filter(None, (self._by_sample.get(parts[start:]) for start in range(len(parts)))), None)
        return found or []

    def slides(self, name: str) -> list[ImageSample]:
        match = _SLIDE.fullmatch(name.upper())
        return self._by_slide.get(match[1], []) if match else []
