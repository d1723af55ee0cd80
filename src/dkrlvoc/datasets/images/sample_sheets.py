"""Sample sheets of images, whose rows are files, folders of tiles, slides or patients."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from dkrlvoc.datasets.covariates import present, read_covariates, settle_types
from dkrlvoc.datasets.images.listing import ImageSample, Listing
from dkrlvoc.datasets.images.name_index import NameIndex
from dkrlvoc.datasets.join import PATIENT_COLUMNS, Row, join, names_nothing, read_rows, skipped_lines
from dkrlvoc.datasets.labels import clean_labels
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import spell_patients, usable
from dkrlvoc.datasets.sheets.sheet import Sheet
from dkrlvoc.errors import InputError

# Column names that need no config key, likeliest first.
FILE_COLUMNS = (
    "file", "filename", "file_name", "path", "filepath", "file_path", "image", "image_id", "image_name", "sample", "id",
)  # fmt: skip
SLIDE_COLUMNS = ("slide", "slide_id", "slide_name", "folder")
GROUP_COLUMNS = (*PATIENT_COLUMNS, "case_id")


@dataclass
class Roles:
    """The names of the sheets' columns. Each may be in one sheet or in several."""

    # Those that the user named, which some sheet must have.
    id: str | None = None
    group: str | None = None
    # Those to try before the usual ones.
    likely_ids: Sequence[str] = ()
    likely_groups: Sequence[str] = ()
    label: str | None = None
    label_map: Mapping[str, Any] = field(default_factory=dict)
    # Whether a file that a row names, but that is not there, is a loss to the study.
    files_expected: bool = False


@dataclass
class Joined:
    # The usable images that no row names.
    unlisted: list[ImageSample]
    # The columns that named the images and their patients, in the sheets' order.
    ids: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)


def apply_sheets(listing: Listing, sheets: Sequence[Sheet], roles: Roles) -> Joined:
    """Give the images what their rows say, and add the rows that name no image to the listing."""
    for key, name in (("id", roles.id), ("group", roles.group)):
        if name and not any(sheet.find(name) for sheet in sheets):
            sheets[0].require(name, key)
    listing.covariates = settle_types(sheets, listing.covariates)
    images = usable(listing.images)
    joined = Joined(images)
    # A sheet of patients can be matched only after the one that says whose the images are.
    for sheet in sorted(sheets, key=lambda sheet: not sheet.find(roles.id, *FILE_COLUMNS, *SLIDE_COLUMNS)):
        unlisted = set(_apply_sheet(listing, images, sheet, roles, joined))
        joined.unlisted = [image for image in joined.unlisted if image in unlisted]
    spell_patients(images)
    return joined


def _apply_sheet(
    listing: Listing, images: list[ImageSample], sheet: Sheet, roles: Roles, joined: Joined
) -> list[ImageSample]:
    ids, unit, named_by_row = _match(sheet, images, roles)
    group = sheet.find(roles.group) if roles.group else sheet.find(*roles.likely_groups, *GROUP_COLUMNS)
    label = sheet.find(roles.label)
    labels = list(clean_labels(sheet.answers(label), roles.label_map)) if label else None
    covariates = read_covariates(sheet, present(sheet, listing.covariates))
    rows = read_rows(sheet, list(sheet.text(ids)), labels, group, covariates)
    joined.ids.append(ids)
    joined.groups += [group] if group else []

    rows_of: dict[ImageSample, list[Row]] = defaultdict(list)
    for row, named in zip(rows, named_by_row, strict=True):
        spare = ImageSample(row.id or row.where, row.where, row.label, covariates=row.covariates)
        if not named:
            leave_out = spare.exclude if roles.files_expected and unit != "patient" else spare.set_aside
            leave_out(Reason.SPARE_ROW, f"no {unit} of this name was found" if row.id else f"this row names no {unit}")
        elif all(image in rows_of for image in named):
            spare.set_aside(Reason.REPEATED_ROW, f"names the same {unit} as {rows_of[named[0]][0].where}")
        if not spare.usable:
            listing.images.append(spare)
        for image in named:
            rows_of[image].append(row)
            if unit == "image":
                image.name = named[0].name  # if their pixels differ, the row is ambiguous and they are excluded
            elif unit == "folder":
                image.slide = image.slide or row.id
    listing.images += [ImageSample(**vars(line)) for line in skipped_lines(sheet)]
    return join(images, rows, lambda image: rows_of[image])[0]


def _match(sheet: Sheet, images: list[ImageSample], roles: Roles) -> tuple[str, str, list[list[ImageSample]]]:
    """The first column that names any image, what its cells name, and each row's images."""
    usual = [*roles.likely_ids, *FILE_COLUMNS, *SLIDE_COLUMNS, roles.group, *roles.likely_groups, *GROUP_COLUMNS]
    columns = list(dict.fromkeys(filter(None, map(sheet.find, [roles.id] if sheet.find(roles.id) else usual))))
    if not columns:
        raise InputError(
            f"{sheet.path}: which column names the images? It has {', '.join(sheet.columns[:12])}. "
            "Call that column `file`, or name it in `id`."
        )
    index = NameIndex(images, sheet.path.parent)
    for column in columns:
        finders = {"patient": index.person, "image": index.files, "folder": index.folder}
        found = {unit: list(map(find, sheet.text(column))) for unit, find in finders.items()}
        # Tiles and their folders may both be numbered, so one meaning is chosen for the whole column.
        fits = {
            unit: (sum(len(named) == 1 if unit == "image" else bool(named) for named in lists), sum(map(bool, lists)))
            for unit, lists in found.items()
        }
        is_people = column in map(sheet.find, [roles.group, *GROUP_COLUMNS])
        unit = max(
            ("patient", "folder", "image") if is_people else ("image", "folder", "patient"), key=fits.__getitem__
        )
        if any(found[unit]):
            return column, unit, found[unit]
    raise names_nothing(sheet, columns[0], images[0].name)
