"""Sheets beside a table, which give its rows their labels, patients and covariates by ID, or by person and visit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from dkrlvoc.datasets.covariates import Types, present, read_covariates
from dkrlvoc.datasets.join import PATIENT_COLUMNS, VISIT_COLUMNS, Row, join, names_nothing, read_rows
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.labels import clean_labels, plain
from dkrlvoc.datasets.samples import patient_key
from dkrlvoc.datasets.sheets.sheet import Sheet, read_sheet
from dkrlvoc.datasets.table.kind import Table
from dkrlvoc.datasets.table.rows import TableRow
from dkrlvoc.errors import InputError


@dataclass
class Roles:
    """The names of the columns that are no features. Each may be in the table, in its sheets, or in both."""

    id: str | None
    group: str | None
    label: str | None
    visit: str | None
    label_map: Mapping[str, Any]
    covariates: Types
    # New cases, of which a bad cell costs only its row.
    lenient: bool = False


def read_sheets(keys: Table | Cases) -> list[Sheet]:
    # The keys that place the table within its own file say nothing about another file.
    return [read_sheet(path, replace(keys, sheet=None, separator=None, header_row=None)) for path in keys.sheets]


def described_rows(sheet: Sheet, ids: Sequence[str], roles: Roles) -> list[Row]:
    """What each line of a table or sheet says about its sample."""
    label = sheet.find(roles.label)
    labels = clean_labels(sheet.answers(label), roles.label_map).tolist() if label else None
    covariates = read_covariates(sheet, present(sheet, roles.covariates), roles.lenient)
    return read_rows(sheet, ids, labels, sheet.find(roles.group), covariates)


def visit_column(table: Sheet, sheet: Sheet, roles: Roles) -> str | None:
    names = [roles.visit] if roles.visit else VISIT_COLUMNS
    return next((table.find(name) for name in names if table.find(name) and sheet.find(name)), None)


def apply_sheet(table: Sheet, rows: list[TableRow], sheet: Sheet, roles: Roles) -> tuple[list[TableRow], list[Row]]:
    """Returns the table's rows that the sheet does not name, and the sheet's rows that name none."""
    ours, theirs = _matching_columns(table, sheet, roles)
    visit = visit_column(table, sheet, roles)
    listed = described_rows(sheet, sheet.text(theirs).tolist(), roles)
    by_key = defaultdict(list)
    for row, key in zip(listed, _keys(sheet, theirs, visit), strict=True):
        by_key[key].append(row)
    keys = dict(zip(rows, _keys(table, ours, visit), strict=True))

    def rows_of(row: TableRow) -> list[Row]:
        person, when = keys[row]
        # A line without a visit holds for all of that person's.
        return by_key[person, when] + (by_key[person, ""] if when else []) if person else []

    unlisted, spare = join(rows, listed, rows_of)
    if len(unlisted) == len(rows) and visit:
        raise names_nothing(sheet, visit, table.text(visit).iloc[0], "Spell the visits alike in both files.")
    return unlisted, spare


def _keys(sheet: Sheet, column: str, visit: str | None) -> list[tuple[str, str]]:
    visits = sheet.text(sheet.require(visit, "visit")).map(plain) if visit else [""] * len(sheet)
    return list(zip(_people(sheet, column), visits, strict=True))


def _people(sheet: Sheet, column: str) -> pd.Series:
    return sheet.text(column).map(plain).map(patient_key)


def _matching_columns(table: Sheet, sheet: Sheet, roles: Roles) -> tuple[str, str]:
    """The table's column and the sheet's that name the same things: samples if both have them, else people."""
    own_id, person = table.find(roles.id), table.find(roles.group, *PATIENT_COLUMNS)
    likeliest_first = [
        (own_id, sheet.find(own_id)),
        (person, sheet.find(person)),
        (own_id, sheet.find("sample", "id")),
        (person, sheet.find(*PATIENT_COLUMNS)),
        (own_id, sheet.find(*PATIENT_COLUMNS)),
        (person, sheet.find("id")),
    ]
    if not (pairs := [(ours, theirs) for ours, theirs in likeliest_first if ours and theirs]):
        raise InputError(
            f"{sheet.path} cannot be matched to {table.path}: both need the same column of samples (`id`) or of "
            "patients (`group`)."
        )
    for ours, theirs in pairs:
        if set(_people(table, ours)) & set(_people(sheet, theirs)) - {""}:
            return ours, theirs
    raise names_nothing(sheet, pairs[0][1], table.text(pairs[0][0]).iloc[0])
