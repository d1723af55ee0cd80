"""The dates of exams and scans, by which a diagnosis is matched where visits have no common name."""

import re
from datetime import date

from dkrlvoc.datasets.freesurfer import columns
from dkrlvoc.datasets.labels import fold
from dkrlvoc.datasets.sheets.sheet import Sheet
from dkrlvoc.errors import InputError

DATE_COLUMNS = ("EXAMDATE", "Acq Date", "Study Date", "exam_date", "examination_date", "scan_date", "date")

# ADNI's image archive writes these month first.
_AMERICAN_COLUMNS = ("acq date", "study date")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)(?:[ T].*)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?: .*)?")
_MONTH_NAMED = re.compile(r"(\d\d?)[- ]?([a-z]{3})[a-z]*[- ]?(\d{4}|\d\d)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def read_dates(sheet: Sheet, column: str | None) -> list[date | None]:
    """Each row's date. Whether the day or the month comes first is settled for the whole column."""
    cells = columns.cells(sheet, column)
    year_last = [match for cell in dict.fromkeys(cells) if (match := _YEAR_LAST.fullmatch(cell))]
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in year_last)
    month_first = any(int(match[3]) > 12 for match in year_last) or fold(column) in _AMERICAN_COLUMNS

    dates: dict[str, date | None] = {}
    for line, cell in zip(sheet.lines, cells, strict=True):
        if cell in dates:
            continue
        try:
            dates[cell] = _parse(cell, day_first, settled=day_first or month_first)
        except ValueError as error:
            raise InputError(
                f"{sheet.path}, line {line}: '{cell}' in column '{column}' {error}. Write the dates as "
                "year-month-day, such as 2012-03-27, or name another column with `date`."
            ) from error
    return [dates[cell] for cell in cells]


def _parse(cell: str, day_first: bool, settled: bool) -> date | None:
    if not cell:
        return None
    if match := _YEAR_LAST.fullmatch(cell):
        month, day, year = int(match[1]), int(match[3]), int(match[4])
        if not settled and day != month:
            raise ValueError("could have the day or the month first")
        if day_first:
            month, day = day, month
    elif match := _YEAR_FIRST.fullmatch(cell):
        year, month, day = map(int, match.groups())
    elif (match := _MONTH_NAMED.fullmatch(fold(cell))) and match[2] in _MONTHS:
        year, month, day = int(match[3]), _MONTHS.index(match[2]) + 1, int(match[1])
    else:
        raise ValueError("is not a date")
    if year < 100:
        year += 2000 if year < 70 else 1900
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError("is no day of the calendar") from None
