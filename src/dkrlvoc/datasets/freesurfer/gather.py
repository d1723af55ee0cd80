"""From paths and a label sheet to scans that know their label, patient and covariates. No run is opened yet."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dkrlvoc.datasets.freesurfer import columns, label_sheets
from dkrlvoc.datasets.freesurfer.diagnoses import Diagnoses
from dkrlvoc.datasets.freesurfer.group_tables import id_column_of, read_tables
from dkrlvoc.datasets.freesurfer.identity import id_key, prefer_longitudinal, scans_of_runs
from dkrlvoc.datasets.freesurfer.runs import Paths, find
from dkrlvoc.datasets.freesurfer.scan import Scan, unused
from dkrlvoc.datasets.labels import fold
from dkrlvoc.datasets.sheets.sheet import Sheet, read_sheet
from dkrlvoc.errors import InputError

# Keys that name a column of the sheet.
COLUMN_KEYS = ("id", "visit", "group", "date")


@dataclass
class Gathered:
    scans: list[Scan]
    # Stray files and spare rows, for QC.
    others: list[Scan]
    labelled: bool


def gather(path: Paths, spec: Mapping[str, Any], covariates: Mapping[str, str], new_cases: bool = False) -> Gathered:
    """New cases need no labels, and their sheet need not have the columns that `spec` names."""
    found = find(path)
    sheet = read_sheet(spec["labels"], columns.sheet_options(spec)) if spec.get("labels") else None

    def is_sheet(file: Path) -> bool:
        return sheet is not None and os.path.realpath(file) == os.path.realpath(sheet.path)

    # The label sheet often lies among the tables. It is one of them only if it is all there is, or is named.
    entries = [entry for entry in found.tables if not is_sheet(entry.path) or len(entry.parts) == 1]
    table_scans, tables, others = read_tables(entries or found.tables, spec)
    scans = scans_of_runs(found.runs) + table_scans
    if not scans:
        raise InputError(
            f"{shown(path)} holds no FreeSurfer run and no group table. Set `path` to the folder above the "
            "subjects' folders, or to the tables of asegstats2table and aparcstats2table."
        )
    prefer_longitudinal(scans)
    strays = [
        unused("/".join(entry.parts[1:]) or entry.parts[0], entry.path, what)
        for entry, what in found.strays.items()
        if not is_sheet(entry.path)
    ]

    wanted = [scan for scan in scans if scan.usable or scan.status == "excluded"]
    if sheet is not None:
        labelled = not new_cases
        diagnoses = _of_sheet(sheet, _present(sheet, spec) if new_cases else spec, covariates, wanted, labelled)
        others += [unused(f"{sheet.path.name} line {line}", sheet.path, why) for line, why in sheet.skipped.items()]
    else:
        labelled, diagnoses = _of_tables(tables, spec, covariates, new_cases, path)
    if diagnoses.rows:
        for scan in wanted:
            diagnoses.apply(scan, labelled)
    if sheet is not None:
        for stray in strays:
            diagnoses.claim(stray)
        others += diagnoses.spare_rows()

    scans.sort(key=lambda scan: scan.sample)
    _name_apart(scans + strays + others)
    _assign_patients(scans)
    return Gathered(scans, strays + others, labelled)


def shown(path: Paths) -> str:
    if isinstance(path, str | Path):
        return str(path)
    return ", ".join(map(str, path[:3])) + (", ..." if len(path) > 3 else "")


def _present(sheet: Sheet, spec: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in spec.items() if key not in COLUMN_KEYS or (value and sheet.find(value))}


def _of_sheet(
    sheet: Sheet, spec: Mapping[str, Any], covariates: Mapping[str, str], scans: list[Scan], labelled: bool
) -> Diagnoses:
    """The sheet's rows under whichever of the usual ID columns names most scans."""
    label = label_sheets.require_label_column(sheet, spec) if labelled else None

    def n_matched(column: str) -> int:
        diagnoses = Diagnoses(label_sheets.label_rows(sheet, spec, column, None, {}))
        return sum(bool(diagnoses.candidates(scan)) for scan in scans)

    candidates = label_sheets.id_candidates(sheet, spec)
    column = max(candidates, key=n_matched) if len(candidates) > 1 else candidates[0]
    diagnoses = Diagnoses(label_sheets.label_rows(sheet, spec, column, label, covariates))
    if scans and not any(diagnoses.candidates(scan) for scan in scans):
        names = {id_key(scan.sample) for scan in scans}
        better = next((other for other in sheet.columns if names & set(map(id_key, sheet.text(other)))), None)
        fix = f"Set `id` to '{better}', which does." if better else "Set `id` to the column that does, or correct them."
        raise InputError(
            f"{sheet.path}: column '{column}' names none of the scans. It has IDs like '{diagnoses.rows[0].id}', "
            f"and the scans like '{scans[0].sample}'. {fix}"
        )
    return diagnoses


def _of_tables(
    tables: list[Sheet], spec: Mapping[str, Any], covariates: Mapping[str, str], new_cases: bool, path: Paths
) -> tuple[bool, Diagnoses]:
    """With no label sheet, the group tables may carry labels, patients and covariates themselves."""
    labels = [None if new_cases else label_sheets.label_column(table, spec) for table in tables]
    needed = {"covariates": list(covariates)}
    if not new_cases:
        needed |= {key: [spec[key]] for key in ("label", "group") if spec.get(key)}
    for key, names in needed.items():
        for missing in (name for name in names if not any(table.find(name) for table in tables)):
            fix = "Give a sheet with it (--sheet)." if new_cases else "Set `labels` to a sheet that has it."
            raise InputError(f"{shown(path)} has no column '{missing}' (key `{key}`). {fix}")

    rows = []
    for table, label in zip(tables, labels, strict=True):
        own = {covariate: kind for covariate, kind in covariates.items() if table.find(covariate)}
        present = _present(table, spec)
        if label or own or present.get("group"):
            rows += label_sheets.label_rows(table, present, id_column_of(table, spec), label, own)
    return any(labels), Diagnoses(rows)


def _name_apart(entries: list[Scan]) -> None:
    """Make every name unique. The same scan as a run and as a table row counts once."""
    runs = {entry.sample for entry in entries if entry.usable and not entry.lines}
    seen: Counter[str] = Counter()
    for entry in sorted(entries, key=lambda entry: (not entry.usable, bool(entry.lines))):
        if entry.lines and entry.sample in runs:
            entry.set_aside("a run of this name is used instead")
        name = entry.sample
        while seen[entry.sample]:
            seen[name] += 1
            entry.sample = f"{name} ({seen[name]})"
        seen[entry.sample] += 1


def _assign_patients(scans: list[Scan]) -> None:
    """One spelling for each patient: the sheet's, else the person in the scan's name, else the scan itself."""
    given = {id_key(scan.person): scan.group for scan in scans if scan.person and scan.group}
    spellings: dict[str, str] = {}
    for scan in scans:
        patient = scan.group or given.get(id_key(scan.person)) or scan.person or scan.sample
        scan.group = spellings.setdefault(fold(id_key(patient)), patient)
