"""From paths and a label sheet to scans that know their label, patient and covariates. No run is opened yet."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from dkrlvoc.datasets.cohort import UNLABELLED
from dkrlvoc.datasets.freesurfer.columns import ID_COLUMNS
from dkrlvoc.datasets.freesurfer.diagnoses import RowIndex, join_sheet
from dkrlvoc.datasets.freesurfer.group_tables import id_column_of, read_tables
from dkrlvoc.datasets.freesurfer.identity import id_key, prefer_longitudinal, scans_of_runs
from dkrlvoc.datasets.freesurfer.kind import COLUMN_KEYS, FreeSurfer
from dkrlvoc.datasets.freesurfer.label_sheets import label_column, visit_rows
from dkrlvoc.datasets.freesurfer.runs import find
from dkrlvoc.datasets.freesurfer.scan import BrainReason, Scan
from dkrlvoc.datasets.join import skipped_lines
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.samples import Sample, name_apart, spell_patients
from dkrlvoc.datasets.sheets.sheet import Sheet, read_sheet
from dkrlvoc.errors import InputError


@dataclass
class Gathered:
    scans: list[Scan]
    # Stray files and spare rows, for QC.
    others: list[Sample]


def gather(source: FreeSurfer, covariates: Mapping[str, str], new_cases: bool = False) -> Gathered:
    """New cases need no labels, and their sheet need not have the columns that `source` names."""
    scans, strays, tables, others = _find_scans(source)
    wanted = [scan for scan in scans if scan.status != "unused"]
    if source.labels:
        labelled = not new_cases
        sheet = read_sheet(source.labels, source if labelled else Cases.from_dict(source.as_dict()))
        index = _index_of_sheet(sheet, _present(sheet, source) if new_cases else source, covariates, wanted, labelled)
        others += skipped_lines(sheet) + join_sheet(wanted, strays, index, labelled)
    else:
        labelled = not new_cases and any(label_column(table, source) for table in tables)
        if (index := _index_of_tables(tables, source, covariates, new_cases)).rows:
            join_sheet(wanted, [], index, labelled)
    for scan in wanted if not labelled and not new_cases else []:
        scan.label = UNLABELLED

    scans.sort(key=lambda scan: scan.name)
    runs = {scan.name for scan in scans if scan.usable and not scan.lines}
    for scan in scans:
        if scan.lines and scan.name in runs:
            scan.set_aside(BrainReason.SUPERSEDED, "a run of this name is used instead")
    name_apart([*scans, *strays, *others])
    _assign_patients(scans)
    return Gathered(scans, [*strays, *others])


def _find_scans(source: FreeSurfer) -> tuple[list[Scan], list[Scan], list[Sheet], list[Sample]]:
    """The scans, the strays beside them, the group tables, and what is left over of those."""
    found = find(source.paths)
    sheets = {os.path.realpath(path) for path in source.tables()}
    # The label sheet often lies among the tables. It is one of them only if it is all there is, or is named.
    files = [file for file in found.tables if file.is_named or os.path.realpath(file.path) not in sheets]
    rows, tables, others = read_tables(files or found.tables, source)
    if not (scans := scans_of_runs(found.runs) + rows):
        raise InputError(
            f"{source.shown} holds no FreeSurfer run and no group table. Set `path` to the folder above the "
            "subjects' folders, or to the tables of asegstats2table and aparcstats2table."
        )
    prefer_longitudinal(scans)
    strays = []
    for place, what in found.strays.items():
        if os.path.realpath(place.path) not in sheets:
            strays.append(Scan("/".join(place.parts[1:]) or place.parts[0], str(place.path)))
            strays[-1].set_aside(BrainReason.NO_BRAIN, what)
    return scans, strays, tables, others


def _present(sheet: Sheet, source: FreeSurfer) -> FreeSurfer:
    """Without the keys that name a column which this sheet lacks."""
    keys = source.as_dict()
    return FreeSurfer.from_dict({key: keys[key] for key in keys if key not in COLUMN_KEYS or sheet.find(keys[key])})


def _index_of_sheet(
    sheet: Sheet, source: FreeSurfer, covariates: Mapping[str, str], scans: list[Scan], labelled: bool
) -> RowIndex:
    """The sheet's rows under whichever of the usual ID columns names most scans."""
    label = (label_column(sheet, source) or sheet.require(source.label or "label", "label")) if labelled else None

    def n_matched(column: str) -> int:
        index = RowIndex(visit_rows(sheet, source, column, None, {}))
        return sum(bool(index.candidates(scan)) for scan in scans)

    usual = [] if source.id else list(filter(None, map(sheet.find, ID_COLUMNS)))
    options = usual or [sheet.require(source.id or "subject", "id")]
    column = max(options, key=n_matched) if len(options) > 1 else options[0]
    index = RowIndex(visit_rows(sheet, source, column, label, covariates))
    if scans and not any(map(index.candidates, scans)):
        names = {id_key(scan.name) for scan in scans}
        better = next((other for other in sheet.columns if names & set(map(id_key, sheet.text(other)))), None)
        fix = f"Set `id` to '{better}', which does." if better else "Set `id` to the column that does, or correct them."
        raise InputError(
            f"{sheet.path}: column '{column}' names none of the scans. It has IDs like '{index.rows[0].id}', "
            f"and the scans like '{scans[0].name}'. {fix}"
        )
    return index


def _index_of_tables(
    tables: list[Sheet], source: FreeSurfer, covariates: Mapping[str, str], new_cases: bool
) -> RowIndex:
    """With no label sheet, the group tables may carry labels, patients and covariates themselves."""
    needed = dict.fromkeys(covariates, "covariates")
    if not new_cases:
        needed |= {name: key for name, key in ((source.label, "label"), (source.group, "group")) if name}
    for name, key in needed.items():
        if not any(table.find(name) for table in tables):
            fix = "Give a sheet with it (--sheet)." if new_cases else "Set `labels` to a sheet that has it."
            raise InputError(f"{source.shown} has no column '{name}' (key `{key}`). {fix}")

    rows = []
    for table in tables:
        label, present = None if new_cases else label_column(table, source), _present(table, source)
        own = {name: wanted for name, wanted in covariates.items() if table.find(name)}
        if label or own or present.group:
            rows += visit_rows(table, present, id_column_of(table, source), label, own)
    return RowIndex(rows)


def _assign_patients(scans: list[Scan]) -> None:
    """The sheet's patient, else the person in the scan's name, else the scan itself."""
    given = {id_key(scan.person): scan.patient for scan in scans if scan.person and scan.patient}
    for scan in scans:
        scan.patient = scan.patient or given.get(id_key(scan.person)) or scan.person or scan.name
    spell_patients(scans, alias=id_key)
