"""`kind: images`: any folder of images, labelled by a sample sheet, by its subfolders, or not at all."""

import re
from itertools import dropwhile
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from dkrlvoc.datasets.cohort import UNLABELLED, Cohort, Spec, Survey
from dkrlvoc.datasets.images.cases import find_cases, read_cases, with_details
from dkrlvoc.datasets.images.entries import NOT_AN_IMAGE, Entry, build_cohort, count_labels
from dkrlvoc.datasets.images.features.registry import DEFAULT_IMAGE_FEATURES
from dkrlvoc.datasets.images.files import IMAGE_SUFFIXES, all_files, is_image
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
from dkrlvoc.datasets.sheets.sheet import Sheet, read_sheet
from dkrlvoc.errors import InputError

_SPLIT_FOLDER = re.compile(r"(train(ing)?|test(ing)?|val|valid|validation)([ _-]?set)?|fold[ _-]?\d+", re.IGNORECASE)


class _Listing(NamedTuple):
    entries: list[Entry]
    covariates: dict[str, str]
    # The sheet's columns, where there are any.
    id: str | None = None
    group: str | None = None


def survey(spec: Spec) -> Survey:
    return count_labels(_list_images(spec).entries)


def load(spec: Spec, shards: list[dict[str, Any]]) -> Cohort:
    entries, covariates, ids, group = _list_images(spec)
    recipe = {"kind": "images", "id": ids, "group": group}
    cohort = build_cohort(entries, shards, spec.get("features", DEFAULT_IMAGE_FEATURES), covariates, recipe)
    if not spec.get("labels") and _branches_one_folder_down(entries):
        cohort.notes.append(
            "All images have one label, since they lie in one subfolder of `path`. If the folders inside that one "
            "are the labels, set `path` to it."
        )
    if not group:
        cohort.notes.append(
            "Each image counts as its own patient. If some images share a patient, the results are too good: "
            "list the patients in a sample sheet (`labels`) and name their column in `group`."
        )
    elif not spec.get("group"):
        cohort.notes.append(f"Patients were taken from the sheet's column '{group}'.")
    return cohort


def survey_cases(paths: list[Path], recipe: dict[str, Any], options: dict[str, Any]) -> list[Entry]:
    return with_details(find_cases(paths), recipe, options)


def load_cases(paths: list[Path], recipe: dict[str, Any], options: dict[str, Any]) -> Cohort:
    return read_cases(survey_cases(paths, recipe, options), recipe, options)


def _list_images(spec: Spec) -> _Listing:
    folder = Path(spec["path"])
    entries = []
    for path in all_files(spec):
        entries.append(entry := Entry(path.relative_to(folder).as_posix(), str(path)))
        if not is_image(path):
            entry.drop("unused", NOT_AN_IMAGE)
        elif "/." in f"/{entry.sample}":
            entry.drop("unused", "a hidden file, or in a hidden folder")
    images = [entry for entry in entries if entry.usable]
    if not images:
        raise InputError(f"{folder} holds no image ({', '.join(IMAGE_SUFFIXES)}). Check `path`.")
    if spec.get("labels"):
        return _apply_sheet(entries, spec)
    if keys := [key for key in ("id", "label", "group", "covariates") if spec.get(key)]:
        raise InputError(f"{folder}: `{keys[0]}` refers to a sample sheet. Give that sheet's path in `labels`.")
    _label_by_folder(images, spec)
    return _Listing(entries, {})


def _label_folders(entry: Entry) -> list[str]:
    """The folders above an image, from its label down. Collections often come as train/normal and test/normal."""
    return list(dropwhile(_SPLIT_FOLDER.fullmatch, entry.sample.split("/")[:-1]))


def _branches_one_folder_down(entries: list[Entry]) -> bool:
    tops = {tuple(_label_folders(entry)[:2]) for entry in entries if entry.usable}
    return len(tops) > 1 and len({top[:1] for top in tops}) == 1


def _label_by_folder(images: list[Entry], spec: Spec) -> None:
    folders = pd.Series([next(iter(_label_folders(entry)), "") for entry in images], dtype=str)
    labels = clean_labels(folders, spec.get("label_map")) if (folders != "").any() else [UNLABELLED] * len(images)
    for entry, label in zip(images, labels, strict=True):
        entry.label = label
        if not label:
            entry.drop("unused", "not in a label's subfolder")


def _apply_sheet(entries: list[Entry], spec: Spec) -> _Listing:
    sheet = read_sheet(spec["labels"], spec)
    ids = id_column(sheet, spec.get("id"), FILE_COLUMNS)
    group = sheet.require(spec["group"], "group") if spec.get("group") else sheet.find(*PATIENT_COLUMNS)
    covariates = read_covariates(sheet, spec.get("covariates", []))
    label = _label_column(sheet, spec, used={ids, group, *map(sheet.find, covariates)})
    labels = clean_labels(sheet.text(label), spec.get("label_map")) if label else None

    images = [entry for entry in entries if entry.usable]
    example = images[0].sample
    if not label:
        _label_by_folder(images, spec)
        images = [entry for entry in images if entry.usable]
    unlisted, spare = apply_rows(sheet, read_rows(sheet, ids, group, covariates, labels), entries, no_file="excluded")
    if len(unlisted) == len(images):
        raise InputError(
            f"{sheet.path}: nothing in the column '{ids}' names an image in {spec['path']}, such as {example}. "
            "Check `path`, or set `id` to the column of file names."
        )
    for entry in unlisted:
        entry.drop("unused", f"not in {sheet.path}")
    for entry in (entry for entry in images if entry.usable):
        if not entry.label:
            entry.drop("unused", f"no label in {sheet.path}")
        elif group and not entry.group:
            entry.drop("excluded", f"no patient in the column '{group}', so it could be on both sides of a split")
    if label and not any(entry.label for entry in images):
        raise InputError(f"{sheet.path}: the column '{label}' gives no image a label. Fill it in, or set `label`.")
    return _Listing(entries + spare, covariate_types(covariates), ids, group)


def _label_column(sheet: Sheet, spec: Spec, used: set[str | None]) -> str | None:
    """None only if every column has another use: a diagnosis that was overlooked would make patients targets."""
    if spec.get("label"):
        return sheet.require(spec["label"], "label")
    others = [column for column in sheet.columns if column not in used]
    if (label := sheet.find("label")) or not others:
        return label
    raise InputError(
        f"{sheet.path} has no column 'label'. Set `label` to the one with the labels ({', '.join(others[:12])}). "
        f"If there is none, add a column 'label' that says {UNLABELLED} in every row."
    )
