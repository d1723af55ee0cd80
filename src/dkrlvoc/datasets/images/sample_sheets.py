"""Sample sheets of images: reading their rows, and finding the files that each row means."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import pandas as pd

from dkrlvoc.datasets.images.entries import Entry
from dkrlvoc.datasets.images.files import breakhis_name
from dkrlvoc.datasets.labels import one_spelling
from dkrlvoc.datasets.sheets.sheet import Sheet
from dkrlvoc.errors import InputError

# Column names that need no config key, likeliest first.
FILE_COLUMNS = (
    "file", "filename", "file_name", "file name", "path", "filepath", "file_path",
    "image", "image_id", "image_name", "sample", "id",
)  # fmt: skip
PATIENT_COLUMNS = (
    "patient", "patient_id", "patient id", "patientid", "subject", "subject_id", "subject id", "participant_id",
)  # fmt: skip

# A BreakHis slide or patient, bare or as in the names of files and folders: SOB_B_A_14-22549AB.
_SLIDE = re.compile(r"(?:SOB_[BM]_[A-Z]+[_-])?(?:\d\d-)?(\d+[A-Z]*)")


@dataclass
class Row:
    where: str
    id: str
    label: str
    group: str
    covariates: dict[str, Any]


def id_column(sheet: Sheet, name: str | None, usual: Sequence[str]) -> str:
    if name:
        return sheet.require(name, "id")
    if column := sheet.find(*usual):
        return column
    raise InputError(
        f"{sheet.path}: which column names the images? It has {', '.join(sheet.columns[:12])}. "
        "Call that column `file`, or name it in `id`."
    )


def read_covariates(sheet: Sheet, names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({name: sheet.covariate(sheet.require(name, "covariates")) for name in names})


def covariate_types(covariates: pd.DataFrame) -> dict[str, str]:
    return {name: "number" if pd.api.types.is_float_dtype(covariates[name]) else "text" for name in covariates}


def read_rows(
    sheet: Sheet, ids: str, group: str | None, covariates: pd.DataFrame, labels: pd.Series | None = None
) -> list[Row]:
    blank = [""] * len(sheet)
    values = [{name: value for name, value in row.items() if pd.notna(value)} for row in covariates.to_dict("records")]
    return list(
        map(
            Row,
            [f"{sheet.path}, line {line}" for line in sheet.lines],
            sheet.text(ids),
            blank if labels is None else labels,
            one_spelling(sheet.text(group)) if group else blank,
            values or [{} for _ in blank],
        )
    )


def apply_rows(sheet: Sheet, rows: list[Row], entries: list[Entry], no_file: str) -> tuple[list[Entry], list[Entry]]:
    """Give the usable entries their rows' labels, patients and covariates.

    Returns the usable entries that no row names, and new entries for the rows that add no image. Of those, a row
    whose file is absent has the status `no_file`.
    """
    usable = [entry for entry in entries if entry.usable]
    index = _FileIndex(usable)
    applied: dict[str, Row] = {}
    spare = [
        Entry(f"line {line}", f"{sheet.path}, line {line}", status="unused", reason=reason)
        for line, reason in sheet.skipped.items()
    ]
    for row in rows:
        named = index.files(row.id, sheet.path.parent)
        for entry in named:
            entry.sample = named[0].sample  # if their pixels differ, the row is ambiguous and they are excluded
        named = named or index.slides(row.id)
        if not named:
            reason = "no image of this name was found" if row.id else "this row names no image"
            spare.append(Entry(row.id or row.where, row.where, row.label, status=no_file, reason=reason))
        elif all(entry.source in applied for entry in named):
            reason = f"names the same image as {applied[named[0].source].where}"
            spare.append(Entry(row.id, row.where, row.label, status="unused", reason=reason))
        for entry in named:
            _apply(row, entry, applied.setdefault(entry.source, row))
    return [entry for entry in usable if entry.source not in applied], spare


def _apply(row: Row, entry: Entry, first: Row) -> None:
    if row is first:
        entry.label, entry.group, entry.covariates = row.label or entry.label, entry.group or row.group, row.covariates
    elif (row.label, row.group, row.covariates) != (first.label, first.group, first.covariates):
        entry.drop("excluded", f"{first.where} and {row.where} disagree about this image")


def _parts(name: str) -> tuple[str, ...]:
    """macOS and Windows spell accents and separators in their own ways."""
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", "."))


def _folded(parts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part.casefold() for part in parts)


class _FileIndex:
    """Finds files by the end of their path, with or without the suffix, and BreakHis images by slide or patient."""

    def __init__(self, entries: list[Entry]) -> None:
        self._by_sample: Mapping[tuple[str, ...], list[Entry]] = defaultdict(list)
        self._by_ending: Mapping[tuple[str, ...], list[Entry]] = defaultdict(list)
        self._by_folded_ending: Mapping[tuple[str, ...], list[Entry]] = defaultdict(list)
        self._by_slide: Mapping[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._by_sample[_parts(entry.sample)].append(entry)
            path = os.path.abspath(entry.source)
            for parts in (_parts(path), _parts(os.path.splitext(path)[0])):
                for start in range(len(parts)):
                    self._by_ending[parts[start:]].append(entry)
                    self._by_folded_ending[_folded(parts[start:])].append(entry)
            if name := breakhis_name(Path(entry.source)):
                for key in {name.slide, name.patient}:
                    self._by_slide[key].append(entry)

    def files(self, name: str, sheet_folder: Path) -> list[Entry]:
        parts = _parts(name)
        if ".." in parts:
            parts = _parts(os.path.abspath(sheet_folder.joinpath(*parts)))
        found = self._by_sample.get(parts) or self._by_ending.get(parts) or self._by_folded_ending.get(_folded(parts))
        if not found and PureWindowsPath(name).root:
            # A full path from another computer ends with the path inside the dataset's folder.
            found = next(filter(None, (self._by_sample.get(parts[start:]) for start in range(len(parts)))), None)
        return found or []

    def slides(self, name: str) -> list[Entry]:
        match = _SLIDE.fullmatch(name.upper())
        return self._by_slide.get(match[1], []) if match else []
