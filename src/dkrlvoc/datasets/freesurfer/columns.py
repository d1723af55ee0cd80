"""The columns that say who and when, in group tables and label sheets alike."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import cache

from dkrlvoc.datasets.labels import NO_ANSWER, fold
from dkrlvoc.datasets.sheets.sheet import Sheet
from dkrlvoc.errors import InputError

ID_COLUMNS = (
    "subject", "PTID", "participant_id", "SubjID", "subject_id", "Subject ID", "RID", "FILE_ID", "fsid", "OASISID",
    "sample", "id",
)  # fmt: skip
# ADNIMERGE's DX_bl is not among these: it is the diagnosis at baseline, not at the scan.
LABEL_COLUMNS = ("label", "DX", "DIAGNOSIS", "DXCURREN", "DXCHANGE", "DX_GROUP", "Research Group", "Group")
AGE_COLUMNS = ("age", "age_at_scan", "scan_age", "age_at_visit", "age_years", "age (years)", "age_in_years")
# ADNI's VISCODE2 counts months in every phase of the study; its VISCODE does not.
VISIT_COLUMNS = ("visit", "VISCODE2", "VISCODE", "session_id", "session")
IMAGE_COLUMNS = ("IMAGEUID", "Image Data ID", "Image ID")
DATE_COLUMNS = ("EXAMDATE", "Acq Date", "Study Date", "exam_date", "examination_date", "scan_date", "date")

# ADNI's image archive writes these month first.
_AMERICAN_COLUMNS = ("acq date", "study date")
_PLAIN_DATES = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %b %y", "%d %B %Y", "%d %B %y", "%d%b%Y", "%d%b%y")


@cache
def is_age(covariate: str) -> bool:
    return fold(covariate).removeprefix("default ") in AGE_COLUMNS


def cells(sheet: Sheet, column: str | None) -> list[str]:
    """A column's text, empty where it is missing (-1 and -4 in ADNI), and throughout if there is no such column."""
    if column is None:
        return [""] * len(sheet)
    texts = sheet.text(column).tolist()
    blank = {text for text in set(texts) if fold(text) in NO_ANSWER} | {"-1", "-4"}
    return ["" if text in blank else text for text in texts]


def leading_columns(sheet: Sheet) -> list[str]:
    """Where IDs under an unusual name are looked for. A name that two columns share holds none."""
    readable = []
    for column in sheet.columns[:20]:
        with suppress(InputError):
            sheet.text(column)
            readable.append(column)
    return readable


def first_filled(sheet: Sheet, *names: str) -> list[str]:
    """For each row, the text of the first of these columns that the sheet has and the row fills."""
    found = [cells(sheet, column) for column in map(sheet.find, names) if column]
    return [next(filter(None, row), "") for row in zip(*found, strict=True)] or cells(sheet, None)


def image_numbers(sheet: Sheet) -> list[str]:
    return [cell.removeprefix("I").removesuffix(".0") for cell in cells(sheet, sheet.find(*IMAGE_COLUMNS))]


def holds_rids(column: str) -> bool:
    return fold(column) == "rid"


def read_dates(sheet: Sheet, column: str | None) -> list[date | None]:
    """Each row's date. Whether the day or the month comes first is settled for the whole column."""
    texts = cells(sheet, column)
    day_first = {text: _date(text, "%d %m") for text in set(texts)}
    month_first = {text: _date(text, "%m %d") for text in day_first}
    readings = [month_first, day_first]
    if any(day_first[text] and (not month_first[text] or "." in text[:3]) for text in day_first):
        readings = [day_first]
    elif any(month_first[text] and not day_first[text] for text in day_first) or fold(column) in _AMERICAN_COLUMNS:
        readings = [month_first]
    for line, text in zip(sheet.lines, texts, strict=True):
        days = {reading[text] for reading in readings}
        if text and (None in days or len(days) > 1):
            problem = "is not a date" if None in days else "could have the day or the month first"
            raise InputError(
                f"{sheet.path}, line {line}: '{text}' in column '{column}' {problem}. Write the dates as "
                "year-month-day, such as 2012-03-27, or name another column with `date`."
            )
    return [readings[0][text] for text in texts]


def _date(text: str, order: str) -> date | None:
    without_time = re.sub(r"T\d.*| \d\d?:.*", "", text)
    for form in (*_PLAIN_DATES, f"{order} %Y", f"{order} %y"):
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"[-/.]", " ", without_time), form).date()
    return None
