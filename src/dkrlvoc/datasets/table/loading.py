"""`kind: table`: a CSV, TSV or Excel file with a row for each sample."""

import math

import numpy as np
import pandas as pd

from dkrlvoc.datasets.cohort import UNLABELLED, Cohort, Survey
from dkrlvoc.datasets.covariates import choose_subgroup, settle_types
from dkrlvoc.datasets.join import PATIENT_COLUMNS, check_unlabelled, skipped_lines, tell
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import Recipe, Shard
from dkrlvoc.datasets.labels import clean_labels, patient_names
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import Sample
from dkrlvoc.datasets.sheets.layout import HEADER_AGAIN, follows_a_gap, second_table
from dkrlvoc.datasets.sheets.sheet import Sheet, read_sheet
from dkrlvoc.datasets.table.columns import is_ignored, note_on_coded_labels, read_features
from dkrlvoc.datasets.table.kind import Table
from dkrlvoc.datasets.table.rows import RowReason, TableRow, assemble
from dkrlvoc.datasets.table.sample_sheets import Roles, apply_sheet, described_rows, read_sheets, visit_column
from dkrlvoc.datasets.table.units import doubt_units
from dkrlvoc.datasets.table.visits import visit_names, with_visits
from dkrlvoc.errors import InputError, suggest


def survey(source: Table) -> Survey:
    # Only its cells tell whether a column can be a feature, and the largest table allowed loads in seconds.
    cohort = load(source, [])
    labels = cohort.qc["label"][cohort.qc["status"] != "unused"]
    return Survey(
        labels=labels[labels != ""].value_counts(sort=False).to_dict(),
        columns=list(dict.fromkeys(column for table in cohort.features.values() for column in table)),
    )


def load(source: Table, shards: list[Shard]) -> Cohort:
    table, sheets = read_sheet(source.path, source), read_sheets(source)
    roles = _roles(source, table, sheets)
    rows, spare = _rows(table, sheets, roles)
    if not roles.label:
        _check_one_table(table)
    splits = _splits(table, table.require(source.split, "split")) if source.split else [""] * len(rows)
    labels = clean_labels(pd.Series([row.label if roles.label else UNLABELLED for row in rows]), None)
    for row, label, split in zip(rows, labels, splits, strict=True):
        row.label, row.split = label, split
        if not label:
            row.exclude(Reason.NO_LABEL)
        # Such a row could belong to any patient, on either side of a split.
        if roles.group and not row.patient:
            row.exclude(Reason.NO_PATIENT, f"no patient in column '{roles.group}'")
    covariates = choose_subgroup(rows, source, roles.covariates)

    categories = [name for name, wanted in roles.covariates.items() if wanted == "text"]
    taken = [roles.id, roles.group, roles.label, roles.visit, source.split, *covariates, *categories]
    taken += [visit_column(table, sheet, roles) for sheet in sheets]
    values, sets, notes = read_features(table, source, filter(None, map(table.find, taken)), labels)
    table.refuse_codes(values)
    cohort = assemble(rows, values, sets, covariates, [*skipped_lines(table), *spare])
    if cohort.samples.empty:
        raise InputError(
            f"{table.path} has no usable row (line {rows[0].line}: {rows[0].reason}). Check `label`, `id` and `group`."
        )
    usable = [row.usable for row in rows]
    cohort.notes += notes + note_on_coded_labels(values.loc[usable], cohort.samples["label"].to_numpy())
    if roles.group and not source.group:
        cohort.notes.append(f"Patients were taken from the column '{roles.group}'.")
    named = {"id": roles.id, "group": roles.group, "visit": roles.visit, "label": roles.label}
    cohort.recipe = {"kind": "table"} | {key: column for key, column in named.items() if column}
    return cohort


def _roles(source: Table, table: Sheet, sheets: list[Sheet]) -> Roles:
    def anywhere(name: str | None, key: str) -> str | None:
        found = (column for sheet in (table, *sheets) if (column := sheet.find(name)))
        return name and (next(found, None) or (sheets or [table])[0].require(name, key))

    id_column = source.id and table.require(source.id, "id")
    group = anywhere(source.group, "group")
    # Among the features, a column of people is refused, with the advice to give it its role.
    if not group and (found := _patient_column(table, sheets, id_column)) and (sheets or is_ignored(found, source)):
        group = found
    label = anywhere(source.label or ("label" if any(sheet.find("label") for sheet in sheets) else None), "label")
    types = settle_types([table, *sheets], source.covariate_types())
    types = settle_types([table, *sheets], source.wanted_columns() | types, "where")
    if not label:
        for sheet in sheets:
            check_unlabelled(sheet, [sheet.find(name) for name in (id_column, group, *types)])
    return Roles(
        id_column, group, label, source.visit and table.require(source.visit, "visit"), source.label_map, types
    )


def _patient_column(table: Sheet, sheets: list[Sheet], id_column: str | None) -> str | None:
    """A column of people needs no key. One that names a different person in every row tells nothing more."""
    for sheet in (table, *sheets):
        for column in filter(None, map(sheet.find, PATIENT_COLUMNS)):
            names = patient_names(sheet.text(column))
            names = names[names != ""]
            # A column `patient` of yes and no is a label.
            if column != sheet.find(id_column) and 2 < names.nunique() < len(names):
                return column
    return None


def _check_one_table(sheet: Sheet) -> None:
    """Without labels, nothing tells whether the rows below a gap and a second header are targets too."""
    lines = sorted([*sheet.lines, *sheet.skipped])
    for line, reason in sheet.skipped.items():
        if reason == HEADER_AGAIN and follows_a_gap(lines, lines.index(line)):
            raise second_table(sheet.path, line)


def survey_cases(source: Table, cases: Cases, columns: list[str]) -> Cohort:
    recipe = {"id": source.id, "group": source.group, "visit": source.visit, "feature_set": "all"}
    covariates = dict.fromkeys(source.covariate_types(), "text")
    return load_cases(recipe | {"feature_names": columns, "covariates": covariates}, cases, 1)


def load_cases(recipe: Recipe, cases: Cases, workers: int) -> Cohort:
    tables, sheets = [read_sheet(path, cases) for path in cases.path], read_sheets(cases)
    rows, parts, visits = [], [], []
    for table in tables:
        roles = _case_roles(recipe, cases, table, sheets)
        own, _ = _rows(table, sheets, roles, prefix=f"{table.path}:" if len(tables) > 1 else "")
        for row in own:
            if unread := [name for name, cell in row.covariates.items() if cell in (math.inf, -math.inf)]:
                row.exclude(RowReason.NOT_A_NUMBER, f"its {unread[0]} is not a finite number")
        parts.append(_case_features(table, recipe["feature_names"], own))
        rows += own
        visits += visit_names(table, roles.visit, roles.id)
    values = pd.concat(parts, ignore_index=True)
    doubt_units(rows, values, recipe.get("ranges", {}))
    sets = {recipe["feature_set"]: list(recipe["feature_names"])}
    skipped = [line for table in tables for line in skipped_lines(table)]
    cohort = assemble(rows, values, sets, recipe.get("covariates") or {}, skipped)
    cohort.samples = with_visits(cohort.samples, [name for row, name in zip(rows, visits, strict=True) if row.usable])
    cohort.recipe = recipe
    return cohort


def _case_roles(recipe: Recipe, cases: Cases, table: Sheet, sheets: list[Sheet]) -> Roles:
    """The columns that the cases' keys name, else those of the training data where the cases have them."""

    def anywhere(*names: str | None) -> str | None:
        return next((column for name in names for sheet in (table, *sheets) if (column := sheet.find(name))), None)

    id_column = table.require(cases.id, "id") if cases.id else table.find(recipe.get("id"))
    if cases.group and not anywhere(cases.group):
        table.require(cases.group, "group")
    group = anywhere(cases.group, recipe.get("group")) or _patient_column(table, sheets, id_column)
    group = group or anywhere("patient" if sheets else None)
    types = recipe.get("covariates") or {}
    if absent := [name for name in types if not anywhere(name)]:
        raise InputError(f"{table.path} has no column '{absent[0]}', a covariate that the model adjusts for. Add it.")
    label = anywhere(cases.label, "label")
    return Roles(id_column, group, label, table.find(recipe.get("visit")), cases.label_map, types, lenient=True)


def _rows(table: Sheet, sheets: list[Sheet], roles: Roles, prefix: str = "") -> tuple[list[TableRow], list[Sample]]:
    """The table's rows with all that is known of them, and QC lines for the sheets' rows that name none."""
    names = table.text(roles.id).tolist() if roles.id else [f"{prefix}row_{n + 1}" for n in range(len(table))]
    rows = []
    for cells in described_rows(table, names, roles):
        rows.append(
            row := TableRow(cells.id or f"{table.path.name} line {cells.line}", str(table.path), line=cells.line)
        )
        tell(row, cells)
        if not cells.id:
            row.exclude(Reason.NO_ID, f"no ID in column '{roles.id}'")
        if cells.line in table.short_lines:
            row.warn(RowReason.SHORT)
    unlisted, others = set(rows) if sheets else set(), []
    for sheet in sheets:
        missed, spare = apply_sheet(table, rows, sheet, roles)
        unlisted &= set(missed)
        others += skipped_lines(sheet)
        others += [Sample(row.id or row.where, row.where, row.label).set_aside(Reason.SPARE_ROW) for row in spare]
    for row in unlisted:
        row.warn(Reason.NO_ROW)
    return rows, others


def _splits(sheet: Sheet, column: str) -> list[str]:
    typed = clean_labels(sheet.text(column), {"training": "train", "testing": "test"})
    splits = typed.str.lower().str.replace(r"^(?:fold[ _-]?)?0*(\d+)$", r"\1", regex=True)
    if len(wrong := splits.index[~splits.str.fullmatch(r"|test|train|\d+")]):
        raise InputError(
            f"{sheet.path}, line {sheet.lines[wrong[0]]}: '{typed[wrong[0]]}' in column '{column}' (key `split`) "
            "must be test, train or a fold number."
        )
    return splits.tolist()


def _case_features(sheet: Sheet, names: list[str], rows: list[TableRow]) -> pd.DataFrame:
    """The model's features. A row with a cell that is no number is excluded."""
    columns = {name: column for name in names if (column := sheet.find(name))}
    if absent := [name for name in names if name not in columns]:
        spare = [column for column in sheet.columns if column not in columns.values()]
        raise InputError(
            f"{sheet.path} lacks {len(absent)} of the model's {len(names)} features: {', '.join(absent[:20])}"
            f"{', ...' if len(absent) > 20 else ''}. Add or rename the columns."
            + (f" {suggest(absent[0], spare)}" if spare else "")
        )
    values = {name: sheet.values(column) for name, column in columns.items()}
    for name, column in columns.items():
        if (unread := np.isinf(values[name])).any():
            for position, cell in sheet.text(column)[unread].items():
                rows[position].exclude(RowReason.NOT_A_NUMBER, f"'{cell}' in column '{column}' is not a finite number")
    return pd.DataFrame(values)
