"""Which columns of a group table hold the measures, and which one names the scans."""

import re

from dkrlvoc.datasets.freesurfer import columns
from dkrlvoc.datasets.freesurfer.identity import visit_in
from dkrlvoc.datasets.freesurfer.kind import FreeSurfer
from dkrlvoc.datasets.freesurfer.regions import PARCELS, measure_named
from dkrlvoc.datasets.join import PATIENT_COLUMNS
from dkrlvoc.datasets.labels import fold
from dkrlvoc.datasets.sheets.sheet import Sheet
from dkrlvoc.errors import InputError

# The first column name that FreeSurfer's two programs write: Measure:volume, or lh.aparc.thickness.
_CORNER = re.compile(r"(?:measure[:.]|(?P<side>[lr]h)\.(?P<atlas>(?:aparc|ba|dkt).*)\.)(?P<measure>\w+)")
# What pandas, R and readr call a column of row numbers.
_INDEX = re.compile(r"unnamed: [\d.]+|index|level_\d|x(\.?\d)?|\.\.\.\d")
_ID_WORDS = re.compile(r"(?<![a-z])id|id$|sub|particip|patient|person|case|name|scan$")


def corner(sheet: Sheet) -> dict[str, str]:
    """FreeSurfer's column of subjects, and the side, atlas and measure in its name; each empty if there is none."""
    for column in sheet.columns:
        if match := _CORNER.fullmatch(fold(column)):
            return {"column": column, **match.groupdict("")}
    return dict.fromkeys(["column", *_CORNER.groupindex], "")


def measure_columns(sheet: Sheet) -> dict[str, str]:
    first = corner(sheet)
    # aparcstats2table --parcid-only leaves the hemisphere and the measure to the corner.
    names = {
        column: f"{first['side']}_{column}_{first['measure']}" if fold(column) in PARCELS else column
        for column in sheet.columns
    }
    return {column: measure for column, name in names.items() if (measure := measure_named(name))}


def id_column_of(sheet: Sheet, source: FreeSurfer, joined: bool) -> str:
    """`joined` says that other tables or a sheet depend on the names, so that row numbers will not do."""
    if column := corner(sheet)["column"] or sheet.find(source.id or ""):
        return column
    measures = measure_columns(sheet)
    others = [column for column in columns.leading_columns(sheet) if column not in measures]
    usual = [column for column in map(sheet.find, columns.ID_COLUMNS) if column and any(columns.cells(sheet, column))]
    likely = [*usual, *(column for column in others if _may_name_scans(sheet, column))]
    likely += filter(None, map(sheet.find, PATIENT_COLUMNS))
    # A plain `id` or `sample` can be the row's number too.
    if column := next((column for column in likely if not _counts_rows(sheet, column)), likely[0] if likely else None):
        return next((other for other in others if _names_visits_of(sheet, other, column)), column)
    first = sheet.columns[0]
    if first in others and any(columns.cells(sheet, first)) and not (joined and _is_index(sheet, first)):
        return first
    why = ": its first column only numbers the rows" if first in others and _is_index(sheet, first) else ""
    raise InputError(f"{sheet.path} has no column of subjects{why}. Add one, named 'subject' or by the key `id`.")


def _counts_rows(sheet: Sheet, column: str) -> bool:
    start = int(sheet.text(column)[0] == "1")
    return len(sheet) > 2 and sheet.text(column).tolist() == [str(start + row) for row in range(len(sheet))]


def _is_index(sheet: Sheet, column: str) -> bool:
    """Row numbers, even after sorting or filtering. Numbers far above the count of rows are more likely IDs."""
    cells = columns.cells(sheet, column)
    if not all(cell.isdecimal() and cell == str(int(cell)) for cell in cells):
        return False
    return _counts_rows(sheet, column) or bool(_INDEX.fullmatch(fold(column)) and min(map(int, cells)) < 1000)


def _may_name_scans(sheet: Sheet, column: str) -> bool:
    """Its cells mostly differ, and are words; or they are whole numbers, under a name that says so."""
    reserved = (*columns.VISIT_COLUMNS, *columns.DATE_COLUMNS, *columns.LABEL_COLUMNS)
    if fold(column) in map(fold, reserved):
        return False
    head = list(filter(None, sheet.text(column)[:20]))
    is_first = column == sheet.columns[0]
    if all(cell.isdecimal() for cell in head):
        fits = bool(_ID_WORDS.search(fold(column))) and not _INDEX.fullmatch(fold(column)) and "vol" not in fold(column)
    else:
        fits = all(re.search(r"[^\W\d_eE]", cell) for cell in head)
    distinct = set(columns.cells(sheet, column)) - {""} if fits else set()
    return bool(distinct) and (2 * len(distinct) > len(sheet) or (is_first and bool(_ID_WORDS.search(fold(column)))))


def _names_visits_of(sheet: Sheet, column: str, people: str) -> bool:
    """As OAS2_0001_MR1 does beside OAS2_0001."""
    pairs = zip(sheet.text(column)[:20], sheet.text(people)[:20], strict=True)
    return all(cell != person and cell.startswith(person) and visit_in(cell) for cell, person in pairs)
