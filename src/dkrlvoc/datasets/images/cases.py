"""New images to score, read as a model's training images were."""

from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.images.entries import NOT_AN_IMAGE, Entry, build_cohort
from dkrlvoc.datasets.images.extraction import extract
from dkrlvoc.datasets.images.features.registry import image_feature_set
from dkrlvoc.datasets.images.files import IMAGE_SUFFIXES, files_under, is_image
from dkrlvoc.datasets.images.sample_sheets import FILE_COLUMNS, PATIENT_COLUMNS, apply_rows, id_column, read_rows
from dkrlvoc.datasets.labels import clean_labels
from dkrlvoc.datasets.sheets.sheet import read_sheet
from dkrlvoc.errors import InputError


def find_cases(paths: list[Path]) -> list[Entry]:
    """An entry for each file, named by its path inside the folder given; by its whole path where those clash."""
    names: dict[Path, str] = {}
    for given in sorted(map(Path, paths)):
        if given.is_dir():
            names |= {path: path.relative_to(given).as_posix() for path in files_under(given) if path not in names}
        elif given.exists():
            names.setdefault(given, given.name)
        else:
            raise InputError(f"{given} does not exist. Give image files, or folders that hold them.")
    if not any(map(is_image, names)):
        raise InputError(
            f"{', '.join(map(str, paths[:3]))}: no image found. This model scores {', '.join(IMAGE_SUFFIXES)} files."
        )
    uses = Counter(names.values())
    entries = [Entry(name if uses[name] == 1 else path.as_posix(), str(path)) for path, name in names.items()]
    for entry in entries:
        if not is_image(Path(entry.source)):
            entry.drop("unused", NOT_AN_IMAGE)
    return entries


def with_details(entries: list[Entry], recipe: dict[str, Any], options: dict[str, Any]) -> list[Entry]:
    """The entries with their patients and covariates, and one more for each spare row of the sheet."""
    if options.get("labels"):
        return entries + _apply_sheet(entries, recipe, options)
    if covariates := recipe.get("covariates"):
        raise InputError(
            f"The model adjusts for {', '.join(covariates)}. Give a sheet with these columns and a `file` column: "
            "`--sheet` on the command line, `labels` in the config."
        )
    return entries


def read_cases(entries: list[Entry], recipe: dict[str, Any], options: dict[str, Any]) -> Cohort:
    feature_set, columns = recipe["feature_set"], list(recipe["feature_names"])
    known = set(image_feature_set(feature_set)[1])
    if absent := [name for name in columns if name not in known]:
        raise InputError(
            f"The model needs the feature {absent[0]}, which this version's `{feature_set}` lacks. Train it again."
        )
    shard = extract([Path(entry.source) for entry in entries if entry.usable], [feature_set], options.get("workers", 1))
    cohort = build_cohort(entries, [shard], [feature_set], recipe.get("covariates") or {}, recipe)
    cohort.features[feature_set] = cohort.features[feature_set][columns]
    return cohort


def _apply_sheet(entries: list[Entry], recipe: dict[str, Any], options: dict[str, Any]) -> list[Entry]:
    sheet = read_sheet(options["labels"], options)
    covariates = pd.DataFrame()
    for name, kind in (recipe.get("covariates") or {}).items():
        column = sheet.require(name, "covariates")
        covariates[name] = sheet.numbers(column) if kind == "number" else clean_labels(sheet.text(column), None)
    # The columns that the training sheet had come first.
    ids = id_column(sheet, None, [*filter(None, [recipe.get("id")]), *FILE_COLUMNS, "slide", *PATIENT_COLUMNS])
    group = sheet.find(*filter(None, [recipe.get("group")]), *PATIENT_COLUMNS, "group")
    unlisted, spare = apply_rows(sheet, read_rows(sheet, ids, group, covariates), entries, no_file="unused")
    for entry in unlisted:
        entry.warn(f"not in {sheet.path}")
    return spare
