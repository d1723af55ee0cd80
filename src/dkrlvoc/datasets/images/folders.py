"""`kind: images`: any folder of images, labelled by a sample sheet, by its subfolders, or not at all."""

import re
from itertools import dropwhile

import pandas as pd

from dkrlvoc.datasets.cohort import UNLABELLED, Cohort
from dkrlvoc.datasets.images.files import IMAGE_SUFFIXES
from dkrlvoc.datasets.images.kind import Images
from dkrlvoc.datasets.images.listing import ImageSample, Listing, list_file
from dkrlvoc.datasets.images.reasons import ImageReason
from dkrlvoc.datasets.images.sample_sheets import FILE_COLUMNS, apply_rows, id_column
from dkrlvoc.datasets.join import PATIENT_COLUMNS
from dkrlvoc.datasets.labels import clean_labels
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import usable
from dkrlvoc.datasets.sheets.sheet import Sheet, read_sheet
from dkrlvoc.errors import InputError

_SPLIT_FOLDER = re.compile(r"(train(ing)?|test(ing)?|val|valid|validation)([ _-]?set)?|fold[ _-]?\d+", re.IGNORECASE)


def list_images(source: Images) -> Listing:
    images = [list_file(path, path.relative_to(source.path).as_posix()) for path in source.files()]
    for image in images:
        if "/." in f"/{image.name}":
            image.set_aside(ImageReason.HIDDEN)
    if not usable(images):
        raise InputError(f"{source.path} holds no image ({', '.join(IMAGE_SUFFIXES)}). Check `path`.")
    listing = Listing(images, dict.fromkeys(source.covariates, ""), {"kind": source.kind, "id": None, "group": None})
    if source.labels:
        _apply_sheet(listing, read_sheet(source.labels, source), source)
    elif keys := [key for key in ("id", "label", "group", "covariates") if getattr(source, key)]:
        raise InputError(f"{source.path}: `{keys[0]}` refers to a sample sheet. Give that sheet's path in `labels`.")
    else:
        _label_by_folder(usable(images), source)
    return listing


def notes(source: Images, cohort: Cohort) -> list[str]:
    notes = []
    tops = {tuple(_label_folders(name)[:2]) for name in cohort.samples["sample"]}
    if not source.labels and len(tops) > 1 and len({top[:1] for top in tops}) == 1:
        notes.append(
            "All images have one label, since they lie in one subfolder of `path`. If the folders inside that one "
            "are the labels, set `path` to it."
        )
    if not cohort.recipe["group"]:
        notes.append(
            "Each image counts as its own patient. If some images share a patient, the results are too good: "
            "list the patients in a sample sheet (`labels`) and name their column in `group`."
        )
    elif not source.group:
        notes.append(f"Patients were taken from the sheet's column '{cohort.recipe['group']}'.")
    return notes


def _label_folders(name: str) -> list[str]:
    """The folders above an image, from its label down. Collections often come as train/normal and test/normal."""
    return list(dropwhile(_SPLIT_FOLDER.fullmatch, name.split("/")[:-1]))


def _label_by_folder(images: list[ImageSample], source: Images) -> None:
    folders = pd.Series([next(iter(_label_folders(image.name)), "") for image in images], dtype=str)
    labels = clean_labels(folders, source.label_map) if (folders != "").any() else [UNLABELLED] * len(images)
    for image, label in zip(images, labels, strict=True):
        image.label = label
        if not label:
            image.set_aside(Reason.NO_LABEL, "not in a label's subfolder")


def _apply_sheet(listing: Listing, sheet: Sheet, source: Images) -> None:
    ids = id_column(sheet, source.id, FILE_COLUMNS)
    group = sheet.require(source.group, "group") if source.group else sheet.find(*PATIENT_COLUMNS)
    label = _label_column(sheet, source, used={ids, group, *map(sheet.find, source.covariates)})
    listing.recipe |= {"id": ids, "group": group}
    example = usable(listing.images)[0].name
    if not label:
        _label_by_folder(usable(listing.images), source)
    images = usable(listing.images)
    labels = list(clean_labels(sheet.answers(label), source.label_map)) if label else None
    unlisted = apply_rows(listing, sheet, ids, group, labels, files_expected=True)
    if len(unlisted) == len(images):
        raise InputError(
            f"{sheet.path}: nothing in the column '{ids}' names an image in {source.path}, such as {example}. "
            "Check `path`, or set `id` to the column of file names."
        )
    for image in unlisted:
        image.set_aside(Reason.NO_ROW, f"not in {sheet.path}")
    for image in images:
        if not image.label:
            image.set_aside(Reason.NO_LABEL, f"no label in {sheet.path}")
        elif group and not image.patient:
            text = f"no patient in the column '{group}', so it could be on both sides of a split"
            image.exclude(Reason.NO_PATIENT, text)
    if label and not any(image.label for image in images):
        raise InputError(f"{sheet.path}: the column '{label}' gives no image a label. Fill it in, or set `label`.")


def _label_column(sheet: Sheet, source: Images, used: set[str | None]) -> str | None:
    """None only if every column has another use: a diagnosis that was overlooked would make patients targets."""
    if source.label:
        return sheet.require(source.label, "label")
    others = [column for column in sheet.columns if column not in used]
    if (label := sheet.find("label")) or not others:
        return label
    raise InputError(
        f"{sheet.path} has no column 'label'. Set `label` to the one with the labels ({', '.join(others[:12])}). "
        f"If there is none, add a column 'label' that says {UNLABELLED} in every row."
    )
