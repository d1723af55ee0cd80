"""The rows of a label sheet: a plain one, or ADNI's as downloaded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from dkrlvoc.datasets.freesurfer import columns
from dkrlvoc.datasets.freesurfer.dates import DATE_COLUMNS, read_dates
from dkrlvoc.datasets.freesurfer.identity import id_key, is_adni, person_in, roster_key, visit_in, visit_key
from dkrlvoc.datasets.labels import clean_labels, fold
from dkrlvoc.datasets.sheets.sheet import Sheet
from dkrlvoc.errors import InputError, suggest

# ADNIMERGE's DX_bl is not among these: it is the diagnosis at baseline, not at the scan.
LABEL_COLUMNS = ("label", "DX", "DIAGNOSIS", "DX_GROUP", "Research Group", "Group")

_ADNI_LABELS = {"dementia": "AD", "nl": "CN", "-1": None, "-4": None}
_ADNI_CODES = {"1": "CN", "2": "MCI", "3": "AD"}


@dataclass(eq=False)
class LabelRow:
    path: Path
    line: int
    id: str
    person: str
    # The keys under which it names one scan; and those of its visit.
    keys: set[str]
    visits: set[str]
    visits_as_typed: set[str]
    image: str
    label: str
    group: str
    covariates: dict[str, float | str]
    # Dates are read only when a match depends on them, so an ambiguous column that is not needed does no harm.
    all_days: Callable[[], list[date | None]]
    position: int

    @property
    def day(self) -> date | None:
        return self.all_days()[self.position]


def id_candidates(sheet: Sheet, spec: Mapping[str, Any]) -> list[str]:
    if spec.get("id"):
        return [sheet.require(spec["id"], "id")]
    found = [column for name in columns.ID_COLUMNS if (column := sheet.find(name))]
    return found or [sheet.require("subject", "id")]


def label_column(sheet: Sheet, spec: Mapping[str, Any]) -> str | None:
    if spec.get("label"):
        return sheet.find(spec["label"])
    return sheet.find(*(name for name in LABEL_COLUMNS if fold(name) != fold(spec.get("group"))))


def require_label_column(sheet: Sheet, spec: Mapping[str, Any]) -> str:
    return label_column(sheet, spec) or sheet.require(spec.get("label") or "label", "label")


def label_rows(
    sheet: Sheet, spec: Mapping[str, Any], id_column: str, label: str | None, covariates: Mapping[str, str]
) -> list[LabelRow]:
    """`covariates` gives each one's type: number, text, or empty to go by its cells."""
    ids = columns.cells(sheet, id_column)
    adni = bool(sheet.find("PTID", "RID")) or any(map(is_adni, ids))
    labels = _labels(sheet, label, spec.get("label_map") or {}, adni) if label else [""] * len(sheet)
    groups = columns.cells(sheet, _patient_column(sheet, spec, id_column))
    visit_columns = [sheet.require(spec["visit"], "visit")] if spec.get("visit") else columns.VISIT_COLUMNS
    visits = [columns.cells(sheet, column) for name in visit_columns if (column := sheet.find(name))]
    images = columns.image_numbers(sheet)
    values = {name: _covariate(sheet, name, kind, adni) for name, kind in covariates.items()}
    date_column = sheet.require(spec["date"], "date") if spec.get("date") else sheet.find(*DATE_COLUMNS)
    all_days = cache(partial(read_dates, sheet, date_column))

    rows = []
    for row, name in enumerate(ids):
        rid = roster_key(name) if columns.holds_rids(id_column) else ""
        own_visits = [column[row] for column in visits if column[row]]
        # A folder P01_v2 is the row with subject P01 and visit v2.
        joined = [f"{name}{joint}{visit}" for visit in own_visits for joint in "_-./"]
        rows.append(
            LabelRow(
                sheet.path,
                sheet.lines[row],
                name,
                person=rid or person_in(name) or name,
                keys={id_key(key) for key in joined},
                visits={visit_key(visit) for visit in own_visits or [visit_in(name)] if visit},
                visits_as_typed=set(map(fold, own_visits)),
                image=images[row],
                label=labels[row],
                group=groups[row],
                covariates={covariate: column[row] for covariate, column in values.items()},
                all_days=all_days,
                position=row,
            )
        )
    return rows


def _patient_column(sheet: Sheet, spec: Mapping[str, Any], id_column: str) -> str | None:
    """Where the IDs name scans, such as OASIS's `MRI ID`, a column of people keeps each one's scans together."""
    if spec.get("group"):
        return sheet.require(spec["group"], "group")
    ids = columns.cells(sheet, id_column)
    for column in filter(None, map(sheet.find, columns.PERSON_COLUMNS)):
        pairs = {
            (person, name) for person, name in zip(columns.cells(sheet, column), ids, strict=True) if person and name
        }
        if len({person for person, _ in pairs}) < len({name for _, name in pairs}) == len(pairs):
            return column
    return None


def _labels(sheet: Sheet, column: str, label_map: Mapping[Any, Any], adni: bool) -> list[str]:
    labels = sheet.text(column)
    if adni:
        built_in = _ADNI_LABELS | (_ADNI_CODES if fold(column) in ("diagnosis", "dxcurren") else {})
        users = {fold(old) for old in label_map}
        # Codes of the user's own that merely overlap ADNI's, such as 0 and 1, are not ADNI's.
        if "0" in clean_labels(labels, None).tolist():
            users |= _ADNI_CODES.keys()
        labels = clean_labels(labels, {old: new for old, new in built_in.items() if old not in users})
    return clean_labels(labels, label_map).tolist()


def _covariate(sheet: Sheet, name: str, kind: str, adni: bool) -> list[Any]:
    column = sheet.find(name)
    if column is None:
        raise InputError(f"{sheet.path} has no column '{name}' (key `covariates`). {suggest(name, sheet.columns)}")
    if kind == "text":
        values = clean_labels(sheet.text(column), None)
    else:
        values = sheet.numbers(column) if kind == "number" else sheet.covariate(column)
    if adni and not pd.api.types.is_numeric_dtype(values):
        values = values.replace(["-1", "-4"], "")
    elif adni and values[values < 0].isin([-1, -4]).all():
        values = values.mask(values < 0)
    return values.tolist()
