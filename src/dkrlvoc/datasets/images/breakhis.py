"""`kind: breakhis`: labels, slides and patients come from the file names, so any folder layout will do."""

from pathlib import Path
from typing import Any

import pandas as pd

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.images.files import BREAKHIS_LABELS, breakhis_name
from dkrlvoc.datasets.images.kind import BreakHis
from dkrlvoc.datasets.images.listing import ImageSample, Listing, list_file
from dkrlvoc.datasets.images.reasons import ImageReason
from dkrlvoc.datasets.images.sample_sheets import Roles, apply_sheets
from dkrlvoc.datasets.labels import clean_labels
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.sheets.sheet import read_sheet
from dkrlvoc.errors import InputError

_EXAMPLE = "SOB_B_A-14-22549AB-400-001.png"


def list_images(source: BreakHis) -> Listing:
    recipe = {"kind": source.kind, "magnification": source.magnification, "id": source.id}
    listing = Listing(_find_images(source), source.wanted_columns(), recipe)
    if source.sheets:
        sheets = [read_sheet(path, source) for path in source.sheets]
        for image in apply_sheets(listing, sheets, Roles(source.id)).unlisted:
            image.warn(Reason.NO_ROW, f"not in {source.label_file()}")
    elif listing.covariates:
        key = "covariates" if source.covariates else "where"
        raise InputError(f"{source.path}: `{key}` needs `labels`, a sheet with a row for each patient.")
    return listing


def notes(cohort: Cohort) -> list[str]:
    shared = (cohort.samples.groupby("group")["label"].nunique() > 1).sum()
    return [f"Patients with images under more than one label: {shared}. Each counts as one patient."] if shared else []


def name_patients(images: list[ImageSample]) -> None:
    """BreakHis names say whose an image is, whatever the dataset's kind."""
    for image in images:
        if name := breakhis_name(Path(image.source)):
            image.patient, image.slide = name.patient, name.slide


def name_cases(images: list[ImageSample], wanted: int, label_map: dict[str, Any]) -> None:
    labels = _labels(label_map)
    for image in images:
        if not (name := breakhis_name(Path(image.source))):
            text = f"its magnification is unknown; the model was trained at {wanted}X"
            image.warn(ImageReason.UNKNOWN_MAGNIFICATION, text)
        elif name.magnification == wanted:
            image.name, image.patient, image.slide = name.sample, name.patient, name.slide
            image.label = labels[name.label]
        else:
            raise InputError(
                f"{image.source} has the magnification {name.magnification}X, but the model was trained at {wanted}X. "
                f"Give only {wanted}X images, or train a model with `magnification: {name.magnification}`."
            )


def _labels(label_map: dict[str, Any]) -> dict[str, str]:
    subtypes = list(BREAKHIS_LABELS.values())
    return dict(zip(subtypes, clean_labels(pd.Series(subtypes), label_map), strict=True))


def _find_images(source: BreakHis) -> list[ImageSample]:
    folder, wanted = Path(source.path), source.magnification
    labels = _labels(source.label_map)
    images, magnifications = [], set()
    for path in source.files():
        if name := breakhis_name(path):
            image = ImageSample(name.sample, str(path), labels[name.label], name.patient, name.slide)
            magnifications.add(name.magnification)
            if name.magnification != wanted:
                image.set_aside(ImageReason.OTHER_MAGNIFICATION, f"magnification {name.magnification}X, not {wanted}X")
            elif not image.label:
                image.set_aside(Reason.NO_LABEL, "`label_map` gives it no label")
        else:
            image = list_file(path, path.relative_to(folder).as_posix())
            image.set_aside(ImageReason.NO_BREAKHIS_NAME, f"not a BreakHis name, such as {_EXAMPLE}")
        images.append(image)
    if not magnifications:
        raise InputError(
            f"{folder} holds no image with a BreakHis name, such as {_EXAMPLE}. "
            "Set `path` to the unpacked archive, or use `kind: images` for other names."
        )
    if wanted not in magnifications:
        found = ", ".join(map(str, sorted(magnifications)))
        raise InputError(f"{folder} holds no image at {wanted}X. Set `magnification` to one that it has: {found}.")
    return images
