"""The rows of a label sheet: a plain one, or ADNI's as downloaded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache

import pandas as pd

from dkrlvoc.datasets.covariates import read_covariates
from dkrlvoc.datasets.freesurfer import columns
from dkrlvoc.datasets.freesurfer.identity import id_key, is_adni, person_in, roster_key, visit_in, visit_key
from dkrlvoc.datasets.freesurfer.kind import FreeSurfer
from dkrlvoc.datasets.join import PATIENT_COLUMNS, Row, read_rows
from dkrlvoc.datasets.labels import clean_labels, fold
from dkrlvoc.datasets.sheets.sheet import Sheet

# ADNIMERGE's DX_bl is not among these: it is the diagnosis at baseline, not at the scan.
LABEL_COLUMNS = ("label", "DX", "DIAGNOSIS", "DX_GROUP", "Research Group", "Group")

_ADNI_LABELS = {"dementia": "AD", "nl": "CN", "-1": None, "-4": None}
_ADNI_CODES = {"1": "CN", "2": "MCI", "3": "AD"}


@dataclass(eq=False)
class VisitRow(Row):
    person: str
    # The keys under which it names one scan; and those of its visit.
    keys: set[str]
    visits: set[str]
    visits_as_typed: set[str]
    image: str
    # Dates are read only when a match depends on them, so an ambiguous column that is not needed does no harm.
    days_by_line: Callable[[], dict[int, date | None]]

    @property
    def day(self) -> date | None:
        return self.days_by_line()[self.line]


def label_column(sheet: Sheet, source: FreeSurfer) -> str | None:
    usual = (name for name in LABEL_COLUMNS if fold(name) != fold(source.group))
    return sheet.find(source.label) if source.label else sheet.find(*usual)


def visit_rows(
    sheet: Sheet, source: FreeSurfer, id_column: str, label: str | None, covariates: Mapping[str, str]
) -> list[VisitRow]:
    ids = columns.cells(sheet, id_column)
    adni = bool(sheet.find("PTID", "RID")) or any(map(is_adni, ids))
    labels = _labels(sheet, label, source.label_map, adni) if label else None
    values = read_covariates(sheet, covariates, known=(-1, -4) if adni else ())
    patient = sheet.require(source.group, "group") if source.group else _patient_column(sheet, ids)
    rows = read_rows(sheet, ids, labels, patient, values.apply(_without_adni_gaps) if adni else values)

    visit_columns = [sheet.require(source.visit, "visit")] if source.visit else columns.VISIT_COLUMNS
    visit_cells = [columns.cells(sheet, column) for name in visit_columns if (column := sheet.find(name))]
    date_column = sheet.require(source.date, "date") if source.date else sheet.find(*columns.DATE_COLUMNS)
    days = cache(lambda: dict(zip(sheet.lines, columns.read_dates(sheet, date_column), strict=True)))

    def with_visit(row: Row, image: str, *typed: str) -> VisitRow:
        visits = list(filter(None, typed))
        return VisitRow(
            **vars(row),
            person=(roster_key(row.id) if columns.holds_rids(id_column) else "") or person_in(row.id) or row.id,
            # A folder P01_v2 is the row with subject P01 and visit v2.
            keys={id_key(f"{row.id}{joint}{visit}") for visit in visits for joint in "_-./"},
            visits={visit_key(visit) for visit in visits or [visit_in(row.id)] if visit},
            visits_as_typed=set(map(fold, visits)),
            image=image,
            days_by_line=days,
        )

    return list(map(with_visit, rows, columns.image_numbers(sheet), *visit_cells))


def _patient_column(sheet: Sheet, ids: list[str]) -> str | None:
    """Where the IDs name scans, such as OASIS's `MRI ID`, a column of people keeps each one's scans together."""
    for column in filter(None, map(sheet.find, PATIENT_COLUMNS)):
        pairs = {pair for pair in zip(columns.cells(sheet, column), ids, strict=True) if all(pair)}
        if len({person for person, _ in pairs}) < len({name for _, name in pairs}) == len(pairs):
            return column
    return None


def _labels(sheet: Sheet, column: str, label_map: Mapping[str, str], adni: bool) -> list[str]:
    labels = sheet.answers(column)
    if adni:
        built_in = _ADNI_LABELS | (_ADNI_CODES if fold(column) in ("diagnosis", "dxcurren") else {})
        users = {fold(old) for old in label_map}
        # Codes of the user's own that merely overlap ADNI's, such as 0 and 1, are not ADNI's.
        if "0" in clean_labels(labels, None).tolist():
            users |= _ADNI_CODES.keys()
        labels = clean_labels(labels, {old: new for old, new in built_in.items() if old not in users})
    return clean_labels(labels, label_map).tolist()


def _without_adni_gaps(values: pd.Series) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(values):
        return values.replace(["-1", "-4"], "")
    return values.mask(values < 0) if values[values < 0].isin([-1, -4]).all() else values
