"""From paths and sheets to scans that know their label, patient and covariates. No run is opened yet."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dkrlvoc.datasets.covariates import Types, choose_subgroup, settle_types
from dkrlvoc.datasets.freesurfer import demographics, people, unlabelled
from dkrlvoc.datasets.freesurfer.columns import ID_COLUMNS, leading_columns
from dkrlvoc.datasets.freesurfer.diagnoses import RowIndex, join_rows, spare_rows
from dkrlvoc.datasets.freesurfer.group_tables import read_tables
from dkrlvoc.datasets.freesurfer.identity import id_key, prefer_longitudinal, scans_of_runs
from dkrlvoc.datasets.freesurfer.kind import COLUMN_KEYS, FreeSurfer
from dkrlvoc.datasets.freesurfer.label_sheets import VisitRow, label_column, patient_column, visit_rows
from dkrlvoc.datasets.freesurfer.runs import find
from dkrlvoc.datasets.freesurfer.scan import BrainReason, Scan
from dkrlvoc.datasets.freesurfer.table_columns import id_column_of
from dkrlvoc.datasets.join import PATIENT_COLUMNS, names_nothing, skipped_lines
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.samples import Sample, name_apart
from dkrlvoc.datasets.sheets.sheet import Sheet, read_sheet
from dkrlvoc.errors import InputError


@dataclass
class Gathered:
    scans: list[Scan]
    # Stray files and spare rows, for QC.
    others: list[Sample]
    covariates: dict[str, str]
    # The default covariates that some sheet or table has a column for.
    offered: set[str]
    names_patients: bool
    notes: list[str]


def gather(
    source: FreeSurfer, wanted_columns: Types, defaults: Sequence[str] = (), cases: Cases | None = None
) -> Gathered:
    """New `cases` get labels where there are any, but need none, and only those columns that are named for them.

    `wanted_columns` must be in some sheet or table. The `defaults`, such as age, are read where they are found.
    """
    scans, strays, tables, others = _find_scans(source)
    wanted = [scan for scan in scans if scan.status != "unused"]
    people.read_numbered_visits(wanted)
    sheets = [read_sheet(path, cases or source) for path in source.sheets]
    # A sheet that is also the group table is matched line by line.
    sheets = [sheet for sheet in sheets if not any(sheet.path.samefile(table.path) for table in tables)]
    _require_columns(source, sheets, tables, wanted_columns, cases)
    named = settle_types(sheets + tables, wanted_columns)
    types = named | dict.fromkeys(map(demographics.stored_as, defaults), "")

    labels = {sheet: label for sheet in sheets if (label := label_column(sheet, source))}
    labels = labels or {table: label for table in tables if (label := label_column(table, source))}
    indexes = {sheet: _index(sheet, source, labels.get(sheet), types, wanted) for sheet in sheets}
    table_rows = [row for table in tables for row in _table_rows(table, source, labels.get(table), types)]
    needs_label = bool(labels) and not cases
    spare, scanned = join_rows(wanted, list(indexes.values()), table_rows, needs_label, by_patient=not source.group)
    _refuse_strangers(indexes, scanned, wanted, each=not cases)
    for sheet, index in indexes.items():
        entries = skipped_lines(sheet) + spare_rows(index, spare, scanned, strays)
        # The sheet of a few new scans may well be the whole study's.
        others += [] if cases else entries
    by_folder = not labels and unlabelled.label_by_folder(wanted, source, needs_label=not cases)
    notes = ["The labels are the names of the folders that the scans lie in."] if by_folder else []
    if not (labels or by_folder or cases):
        unlabelled.make_targets(wanted, sheets + tables, named)
        notes = ["No sheet has a column of diagnoses, so every scan is a target."] if sheets else []

    scans.sort(key=lambda scan: scan.name)
    runs = {scan.name for scan in scans if scan.usable and not scan.lines}
    for scan in scans:
        if scan.lines and scan.name in runs:
            scan.set_aside(BrainReason.SUPERSEDED, "a run of this name is used instead")
    name_apart([*scans, *strays, *others])
    names_patients = people.assign_patients(scans)
    demographics.add_ages_from_births(scans)
    offered = {name for sheet in sheets + tables for name in demographics.offered_by(sheet) if name in defaults}
    return Gathered(scans, [*strays, *others], choose_subgroup(scans, source, named), offered, names_patients, notes)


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


def _require_columns(
    source: FreeSurfer, sheets: list[Sheet], tables: list[Sheet], covariates: Types, cases: Cases | None
) -> None:
    """Each column that the user names must be in some sheet or table."""
    needed = {name: "where" if name in source.where else "covariates" for name in covariates}
    # The label of new cases is the model's, and optional.
    for key in ("id", "group") if cases else ("label", *COLUMN_KEYS):
        if column := getattr(cases or source, key):
            needed[column] = key
    for name, key in needed.items():
        if any(sheet.find(name) for sheet in sheets + tables):
            continue
        if sheets:
            sheets[0].require(name, key)
        fix = "Give a sheet with it (--sheet)." if cases else "Set `labels` to a sheet that has it."
        raise InputError(f"{source.shown} has no column '{name}' (key `{key}`). {fix}")


def _index(sheet: Sheet, source: FreeSurfer, label: str | None, covariates: Types, scans: list[Scan]) -> RowIndex:
    """The sheet's rows under whichever of the likely ID columns names most scans."""
    indexes = {}
    for column in _likely_id_columns(sheet, source, scans):
        index = RowIndex(visit_rows(sheet, source, column, label, covariates), column)
        indexes[index] = sum(bool(index.candidates(scan)) for scan in scans)
        if indexes[index] == len(scans):
            break
    return max(indexes, key=indexes.__getitem__)


def _likely_id_columns(sheet: Sheet, source: FreeSurfer, scans: list[Scan]) -> list[str]:
    """The usual ones, and any that holds the scans' own names. Those come first."""
    if column := sheet.find(source.id or ""):
        return [column]
    names = {name for scan in scans for name in scan.names if not name.isdecimal()}
    named = Counter({column: len(names.intersection(sheet.text(column))) for column in leading_columns(sheet)})
    usual = filter(None, map(sheet.find, (*ID_COLUMNS, *PATIENT_COLUMNS)))
    options = sorted(dict.fromkeys([*usual, *filter(named.get, named)]), key=lambda column: -named[column])
    return options or [sheet.require("subject", "id")]


def _table_rows(table: Sheet, source: FreeSurfer, label: str | None, covariates: Types) -> list[VisitRow]:
    """A group table may carry labels, patients and covariates itself."""
    column = id_column_of(table, source, joined=False)
    if (
        label
        or patient_column(table, source, column)
        or any(map(table.find, covariates))
        or demographics.offered_by(table)
    ):
        return visit_rows(table, source, column, label, covariates)
    return []


def _refuse_strangers(indexes: dict[Sheet, RowIndex], scanned: set[VisitRow], scans: list[Scan], each: bool) -> None:
    """A sheet that names no scan is a mistake; for new cases, only if no other sheet names one."""
    strangers = [sheet for sheet, index in indexes.items() if scanned.isdisjoint(index.rows)]
    if not scans or not strangers or (scanned and not each):
        return
    sheet, index, names = strangers[0], indexes[strangers[0]], {id_key(scan.name) for scan in scans}
    better = next((other for other in leading_columns(sheet) if names & set(map(id_key, sheet.text(other)))), None)
    fix = f"Set `id` to '{better}', which does (--id for `dkrlvoc predict`)." if better else ""
    raise names_nothing(sheet, index.column, scans[0].name, fix)
