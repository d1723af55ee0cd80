"""The columns that say who and when, in group tables and label sheets alike."""

from collections.abc import Mapping
from typing import Any

from dkrlvoc.datasets.labels import NO_ANSWER, fold
from dkrlvoc.datasets.sheets.sheet import Sheet

ID_COLUMNS = (
    "subject", "PTID", "participant_id", "SubjID", "subject_id", "Subject ID", "RID", "FILE_ID", "fsid", "sample", "id",
)  # fmt: skip
PERSON_COLUMNS = ("patient_id", "PTID", "participant_id", "subject", "subject_id", "SubjID", "RID")
# ADNI's VISCODE2 counts months in every phase of the study; its VISCODE does not.
VISIT_COLUMNS = ("visit", "VISCODE2", "VISCODE", "session_id", "session")
IMAGE_COLUMNS = ("IMAGEUID", "Image Data ID", "Image ID")
SHEET_KEYS = ("sheet", "separator", "decimal", "encoding", "header_row")


def sheet_options(spec: Mapping[str, Any]) -> dict[str, Any]:
    return {key: spec[key] for key in SHEET_KEYS if spec.get(key) is not None}


def cells(sheet: Sheet, column: str | None) -> list[str]:
    """A column's text, empty where it is missing (-1 and -4 in ADNI), and throughout if there is no such column."""
    if column is None:
        return [""] * len(sheet)
    return ["" if fold(cell) in NO_ANSWER or cell in ("-1", "-4") else cell for cell in sheet.text(column)]


def image_numbers(sheet: Sheet) -> list[str]:
    return [cell.removeprefix("I").removesuffix(".0") for cell in cells(sheet, sheet.find(*IMAGE_COLUMNS))]


def holds_rids(column: str) -> bool:
    return fold(column) == "rid"
