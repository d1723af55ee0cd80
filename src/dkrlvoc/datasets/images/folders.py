"""`kind: images`: any folder of images, labelled by a sample sheet, by its subfolders, or not at all."""

import re
from itertools import dropwhile
from typing import Any

import pandas as pd

from dkrlvoc.datasets.cohort import UNLABELLED, Cohort
from dkrlvoc.datasets.images.breakhis import name_patients
from dkrlvoc.datasets.images.files import IMAGE_SUFFIXES
from dkrlvoc.datasets.images.kind import Images
from dkrlvoc.datasets.images.listing import ImageSample, Listing, list_file
from dkrlvoc.datasets.images.name_index import is_folder_of
from dkrlvoc.datasets.images.reasons import ImageReason
from dkrlvoc.datasets.images.sample_sheets import GROUP_COLUMNS, Roles, apply_sheets
from dkrlvoc.datasets.join import check_unlabelled
from dkrlvoc.datasets.labels import clean_labels, fold, plain
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import usable
from dkrlvoc.datasets.sheets.sheet import Sheet, read_sheet
from dkrlvoc.errors import InputError

_SPLIT_FOLDER = re.compile(r"(train(ing)?|test(ing)?|val|valid|validation)([ _-]?set)?|fold[ _-]?\d+", re.IGNORECASE)
_TISSUE_CLASS = re.compile(r"normal|benign|malignant|tumou?r|cancer|lesion|plasia|oma\b")
_SEX = re.compile("sex|gender|male", re.IGNORECASE)


def list_images(source: Images) -> Listing:
    images = [list_file(path, path.relative_to(source.path).as_posix()) for path in source.files()]
    for image in images:
        if "/." in f"/{image.name}":
            image.set_aside(ImageReason.HIDDEN)
    if not usable(images):
        raise InputError(f"{source.path} holds no image ({', '.join(IMAGE_SUFFIXES)}). Check `path`.")
    recipe = {"kind": source.kind, "id": None, "group": None}
    listing, images = Listing(images, source.wanted_columns(), recipe), usable(images)
    if source.sheets:
        _apply_sheets(listing, source)
    elif keys := [key for key in ("id", "label", "group", "covariates", "where") if getattr(source, key)]:
        raise InputError(f"{source.path}: `{keys[0]}` refers to a sample sheet. Give that sheet's path in `labels`.")
    else:
        name_patients(images)
        _label_by_folder(listing, source)
    listing.recipe["names_patients"] = bool(recipe["group"]) or all(image.patient for image in usable(images))
    # A slide's tiles are one patient's, whoever that is.
    for image in images:
        image.patient = image.patient or image.slide
    return listing


def notes(source: Images, cohort: Cohort) -> list[str]:
    notes = []
    tops = {tuple(_label_folders(name)[:2]) for name in cohort.samples["sample"]}
    if not source.sheets and len(tops) > 1 and len({top[:1] for top in tops}) == 1:
        notes.append(
            "All images have one label, since they lie in one subfolder of `path`. If the folders inside that one "
            "are the labels, set `path` to it."
        )
    if not cohort.recipe["names_patients"]:
        unit = "slide's folder" if cohort.recipe.get("by_folder") else "image"
        notes.append(
            f"Each {unit} counts as its own patient. If some images share a patient, the results are too good: "
            "list the patients in a sample sheet (`labels`) and name their column in `group`."
        )
    elif cohort.recipe["group"] and not source.group:
        notes.append(f"Patients were taken from the sheet's column '{cohort.recipe['group']}'.")
    return notes


def label_cases(images: list[ImageSample], known: list[str], label_map: dict[str, Any]) -> None:
    """New cases lie in folders of all sorts, so only those that were labels in training are labels again."""
    spelling = {fold(label): label for label in known}
    folders = clean_labels(pd.Series(list(map(_folder_label, images)), dtype=str), label_map)
    for image, folder in zip(images, folders, strict=True):
        image.label = spelling.get(fold(folder), "")


def _label_folders(name: str) -> list[str]:
    """The folders above an image, from its label down. Collections often come as train/normal and test/normal."""
    return list(dropwhile(_SPLIT_FOLDER.fullmatch, name.split("/")[:-1]))


def _folder_label(image: ImageSample) -> str:
    """The folder of a slide that a sheet names is no label."""
    top = next(iter(_label_folders(image.name)), "")
    return "" if is_folder_of(top, image.slide) else top


def _label_by_folder(listing: Listing, source: Images) -> None:
    images = usable(listing.images)
    folders = pd.Series(list(map(_folder_label, images)), dtype=str)
    labels = clean_labels(folders, source.label_map) if (folders != "").any() else [UNLABELLED] * len(images)
    listing.recipe["folder_labels"] = sorted(set(labels) - {""})
    for image, label in zip(images, labels, strict=True):
        image.label = label
        if not label:
            image.set_aside(Reason.NO_LABEL, "not in a label's subfolder")


def _apply_sheets(listing: Listing, source: Images) -> None:
    sheets, images = [read_sheet(path, source) for path in source.sheets], usable(listing.images)
    label = next(filter(None, (sheet.find(source.label or "label") for sheet in sheets)), None)
    if source.label and not label:
        sheets[0].require(source.label, "label")
    if not source.group and not any(sheet.find(*GROUP_COLUMNS) for sheet in sheets):
        name_patients(images)
    roles = Roles(source.id, source.group, label=label, label_map=source.label_map, files_expected=True)
    joined = apply_sheets(listing, sheets, roles)
    group = next(iter(joined.groups), None)
    listing.recipe |= {"id": joined.ids[0], "group": group, "by_folder": any(image.slide for image in images)}
    for image in joined.unlisted:
        image.set_aside(Reason.NO_ROW, f"not in {source.label_file()}")
    if not label:
        _label_by_folder(listing, source)
        for sheet in sheets:
            used = {*joined.ids, *joined.groups, *map(sheet.find, listing.covariates)}
            check_unlabelled(sheet, used)
            if len(listing.recipe["folder_labels"]) < 2:
                _refuse_classes(sheet, [column for column in sheet.columns if column not in used])
    elif not any(image.label for image in images):
        raise InputError(
            f"{source.label_file()}: the column '{label}' gives no image a label. Fill it in, or set `label`."
        )
    for image in images:
        if not image.label:
            image.set_aside(Reason.NO_LABEL, f"no label in {source.label_file()}")
        elif group and not image.patient:
            text = f"no patient in the column '{group}', so it could be on both sides of a split"
            image.exclude(Reason.NO_PATIENT, text)


def _refuse_classes(sheet: Sheet, columns: list[str]) -> None:
    """Collections of images call their classes anything. Overlooked, they would make the tumours targets too."""
    for column in columns:
        cells = sheet.answers(column).map(plain)
        classes = set(cells) - {""}
        coded = classes == {"0", "1"} and not _SEX.search(column)
        if coded or (1 < len(classes) <= 20 and any(map(_TISSUE_CLASS.search, classes))):
            raise InputError(
                f"{sheet.path}: its column '{column}' looks like the images' classes. Set `label: {column}`. "
                f"If all are targets, add a column 'label' that says {UNLABELLED} in every row."
            )
