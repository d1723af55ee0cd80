"""The rows of a sheet of labels or covariates: a plain one, or ADNI's or OASIS's as downloaded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache

import pandas as pd

from dkrlvoc.datasets.covariates import present, read_covariates
from dkrlvoc.datasets.freesurfer import adni, columns, demographics
from dkrlvoc.datasets.freesurfer.identity import id_key, person_in, roster_key, visit_in, visit_key
from dkrlvoc.datasets.freesurfer.kind import FreeSurfer
from dkrlvoc.datasets.join import PATIENT_COLUMNS, Row, read_rows
from dkrlvoc.datasets.labels import clean_labels, fold
from dkrlvoc.datasets.sheets.sheet import Sheet


@dataclass(eq=False)
class VisitRow(Row):
    person: str
    # The keys under which it names one scan; and those of its visit.
    keys: set[str]
    visits: set[str]
    visits_as_typed: list[str]
    image: str
    # Dates are read only when a match depends on them, so an ambiguous column that is not needed does no harm.
    days_by_line: Callable[[], dict[int, date | None]]

    @property
    def day(self) -> date | None:
        return self.days_by_line()[self.line]


def label_column(sheet: Sheet, source: FreeSurfer) -> str | None:
    usual = (name for name in columns.LABEL_COLUMNS if fold(name) != fold(source.group))
    return sheet.find(source.label) if source.label else sheet.find(*usual)


def patient_column(sheet: Sheet, source: FreeSurfer, id_column: str) -> str | None:
    """Where the IDs name scans, such as OASIS's `MRI ID`, a column of people keeps each one's scans together."""
    if source.group:
        return sheet.find(source.group)
    ids = columns.cells(sheet, id_column)
    for column in filter(None, map(sheet.find, (*PATIENT_COLUMNS, "OASISID"))):
        pairs = {pair for pair in zip(columns.cells(sheet, column), ids, strict=True) if all(pair)}
        n_people, n_ids = len({person for person, _ in pairs}), len({name for _, name in pairs})
        # `subject` is FreeSurfer's word for a scan, so it names people only if some have several.
        if n_ids == len(pairs) and (n_people < n_ids or (pairs and fold(column).startswith("patient"))):
            return column
    return None


def visit_rows(
    sheet: Sheet, source: FreeSurfer, id_column: str, label: str | None, covariates: Mapping[str, str]
) -> list[VisitRow]:
    """With those of the covariates, and of the columns that `source` names, that this sheet has."""
    ids = columns.cells(sheet, id_column)
    of_adni = adni.is_adni_sheet(sheet, ids)
    labels = None
    if label:
        typed = adni.diagnoses(sheet, label, source.label_map) if of_adni else sheet.answers(label)
        labels = clean_labels(typed, source.label_map).tolist()
    defaults = [name for name in demographics.USUAL if demographics.stored_as(name) in covariates]
    values = _covariates(sheet, covariates, of_adni).assign(**demographics.read(sheet, defaults, label, of_adni))
    rows = read_rows(sheet, ids, labels, patient_column(sheet, source, id_column), values)

    visit_columns = [source.visit] if source.visit and sheet.find(source.visit) else columns.VISIT_COLUMNS
    visit_cells = [columns.cells(sheet, column) for name in visit_columns if (column := sheet.find(name))]
    if study_days := sheet.find("days_to_visit"):
        visit_cells.append([day and f"d{day}" for day in columns.cells(sheet, study_days)])
    date_column = sheet.find(source.date or "", *columns.DATE_COLUMNS)
    days = cache(lambda: dict(zip(sheet.lines, columns.read_dates(sheet, date_column), strict=True)))

    def with_visit(row: Row, image: str, *typed: str) -> VisitRow:
        visits = list(filter(None, typed))
        return VisitRow(
            **vars(row),
            person=(roster_key(row.id) if columns.holds_rids(id_column) else "") or person_in(row.id) or row.id,
            # A folder P01_v2 is the row with subject P01 and visit v2.
            keys={id_key(f"{row.id}{joint}{visit}") for visit in visits for joint in "_-./"},
            visits={visit_key(visit) for visit in [*visits, visit_in(row.id)] if visit},
            visits_as_typed=list(map(fold, visits)),
            image=image,
            days_by_line=days,
        )

    return list(map(with_visit, rows, columns.image_numbers(sheet), *visit_cells))


def _covariates(sheet: Sheet, types: Mapping[str, str], of_adni: bool) -> pd.DataFrame:
    values = read_covariates(sheet, present(sheet, types), known=adni.MISSING_CODES if of_adni else ())
    if not of_adni:
        return values
    for name in values:
        values[name] = adni.without_gaps(values[name])
        if pd.api.types.is_float_dtype(values[name]):
            values[name] = adni.ages_at_visits(sheet, sheet.require(name, "covariates"), values[name])
    return values
