"""`kind: breakhis`: labels, slides and patients come from the file names, so any folder layout will do."""

from pathlib import Path
from typing import Any

import pandas as pd

from dkrlvoc.datasets.cohort import Cohort, Spec, Survey
from dkrlvoc.datasets.images.cases import find_cases, read_cases, with_details
from dkrlvoc.datasets.images.entries import NOT_AN_IMAGE, Entry, build_cohort, count_labels
from dkrlvoc.datasets.images.features.registry import DEFAULT_IMAGE_FEATURES
from dkrlvoc.datasets.images.files import BREAKHIS_LABELS, all_files, breakhis_name, is_image, magnification_of
from dkrlvoc.datasets.images.sample_sheets import (
    FILE_COLUMNS,
    PATIENT_COLUMNS,
    apply_rows,
    covariate_types,
    id_column,
    read_covariates,
    read_rows,
)
from dkrlvoc.datasets.labels import clean_labels
from dkrlvoc.datasets.sheets.sheet import read_sheet
from dkrlvoc.errors import InputError

_EXAMPLE = "SOB_B_A-14-22549AB-400-001.png"


def survey(spec: Spec) -> Survey:
    entries = _find_images(spec)
    _add_covariates(entries, spec)
    return count_labels(entries)


def load(spec: Spec, shards: list[dict[str, Any]]) -> Cohort:
    entries = _find_images(spec)
    covariates = _add_covariates(entries, spec)
    recipe = {"kind": "breakhis", "magnification": magnification_of(spec), "id": spec.get("id")}
    cohort = build_cohort(entries, shards, spec.get("features", DEFAULT_IMAGE_FEATURES), covariates, recipe)
    if shared := (cohort.samples.groupby("group")["label"].nunique() > 1).sum():
        cohort.notes.append(f"Patients with images under more than one label: {shared}. Each counts as one patient.")
    return cohort


def survey_cases(paths: list[Path], recipe: dict[str, Any], options: dict[str, Any]) -> list[Entry]:
    entries = find_cases(paths)
    wanted = recipe["magnification"]
    for entry in entries:
        if name := breakhis_name(Path(entry.source)):
            if name.magnification != wanted:
                raise InputError(
                    f"{entry.source} has the magnification {name.magnification}X, but the model was trained at "
                    f"{wanted}X. Give only {wanted}X images, or train a model with "
                    f"`magnification: {name.magnification}`."
                )
            entry.sample, entry.group, entry.slide = name.sample, name.patient, name.slide
        elif entry.usable:
            entry.warn(f"its magnification is unknown; the model was trained at {wanted}X")
    return with_details(entries, recipe, options)


def load_cases(paths: list[Path], recipe: dict[str, Any], options: dict[str, Any]) -> Cohort:
    return read_cases(survey_cases(paths, recipe, options), recipe, options)


def _find_images(spec: Spec) -> list[Entry]:
    folder, wanted = Path(spec["path"]), magnification_of(spec)
    subtypes = list(BREAKHIS_LABELS.values())
    labels = dict(zip(subtypes, clean_labels(pd.Series(subtypes), spec.get("label_map")), strict=True))
    entries, magnifications = [], set()
    for path in all_files(spec):
        if name := breakhis_name(path):
            entry = Entry(name.sample, str(path), labels[name.label], name.patient, name.slide)
            magnifications.add(name.magnification)
            if name.magnification != wanted:
                entry.drop("unused", f"magnification {name.magnification}X, not {wanted}X")
            elif not entry.label:
                entry.drop("unused", "`label_map` gives it no label")
        else:
            entry = Entry(path.relative_to(folder).as_posix(), str(path))
            entry.drop("unused", f"not a BreakHis name, such as {_EXAMPLE}" if is_image(path) else NOT_AN_IMAGE)
        entries.append(entry)
    if not magnifications:
        raise InputError(
            f"{folder} holds no image with a BreakHis name, such as {_EXAMPLE}. "
            "Set `path` to the unpacked archive, or use `kind: images` for other names."
        )
    if wanted not in magnifications:
        found = ", ".join(map(str, sorted(magnifications)))
        raise InputError(f"{folder} holds no image at {wanted}X. Set `magnification` to one that it has: {found}.")
    return entries


def _add_covariates(entries: list[Entry], spec: Spec) -> dict[str, str]:
    """Apply the sheet in `labels`, whose rows are images, slides or patients. Returns the covariates' types."""
    if not spec.get("labels"):
        if spec.get("covariates"):
            raise InputError(f"{spec['path']}: `covariates` needs `labels`, a sheet with a row for each patient.")
        return {}
    sheet = read_sheet(spec["labels"], spec)
    ids = id_column(sheet, spec.get("id"), [*FILE_COLUMNS, "slide", *PATIENT_COLUMNS])
    covariates = read_covariates(sheet, spec.get("covariates", []))
    listed = sum(entry.usable for entry in entries)
    unlisted, spare = apply_rows(sheet, read_rows(sheet, ids, None, covariates), entries, no_file="unused")
    if len(unlisted) == listed:
        raise InputError(
            f"{sheet.path}: nothing in the column '{ids}' names an image, a slide (22549AB) or a patient (22549) "
            f"in {spec['path']}. Set `id` to the column that does."
        )
    for entry in unlisted:
        entry.warn(f"not in {sheet.path}")
    entries += spare
    return covariate_types(covariates)
