"""`kind: table`: a CSV, TSV or Excel file with a row for each sample."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from dkrlvoc.datasets.cohort import UNLABELLED, Cohort, Survey
from dkrlvoc.datasets.join import covariate_types, join, read_covariates, read_rows
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import Recipe, Shard
from dkrlvoc.datasets.labels import clean_labels, fold
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.sheets.layout import HEADER_AGAIN, follows_a_gap, second_table
from dkrlvoc.datasets.sheets.sheet import Sheet, read_sheet
from dkrlvoc.datasets.table.columns import note_on_coded_labels, read_features
from dkrlvoc.datasets.table.kind import Table
from dkrlvoc.datasets.table.rows import RowReason, TableRow, assemble
from dkrlvoc.errors import InputError, suggest


def survey(source: Table) -> Survey:
    # Only its cells tell whether a column can be a feature, and the largest table allowed loads in seconds.
    cohort = load(source, [])
    labels = cohort.qc["label"]
    return Survey(
        labels=labels[labels != ""].value_counts(sort=False).to_dict(),
        columns=list(dict.fromkeys(column for table in cohort.features.values() for column in table)),
    )


def load(source: Table, shards: list[Shard]) -> Cohort:
    sheet = read_sheet(source.path, source)
    named = {"label": source.label, "id": source.id, "group": source.group, "split": source.split}
    roles = {key: sheet.require(name, key) for key, name in named.items() if name}
    if source.label:
        labels = clean_labels(sheet.answers(roles["label"]), source.label_map)
    else:
        _check_one_table(sheet)
        labels = pd.Series(UNLABELLED, index=range(len(sheet)))
    adjusted_for = [sheet.require(name, "covariates") for name in source.covariates]
    values, sets, notes = read_features(sheet, source, [*roles.values(), *adjusted_for], labels)
    sheet.refuse_codes([*values, *adjusted_for])
    covariates = read_covariates(sheet, dict.fromkeys(source.covariates, ""))

    rows = _rows(sheet, roles.get("id"), roles.get("group"), covariates)
    splits = _splits(sheet, roles["split"]) if source.split else [""] * len(rows)
    for row, label, split in zip(rows, labels, splits, strict=True):
        row.label, row.split = label, split
        if not label:
            row.exclude(Reason.NO_LABEL)
        # Such a row could belong to any patient, on either side of a split.
        if source.group and not row.patient:
            row.exclude(Reason.NO_PATIENT, f"no patient in column '{roles['group']}'")

    cohort = assemble(rows, values, sets, covariate_types(covariates), [sheet])
    if cohort.samples.empty:
        raise InputError(
            f"{sheet.path} has no usable row (line {rows[0].line}: {rows[0].reason}). Check `label`, `id` and `group`."
        )
    usable = [row.usable for row in rows]
    cohort.notes += notes + note_on_coded_labels(values.loc[usable], cohort.samples["label"].to_numpy())
    cohort.recipe = {"kind": "table"} | {key: roles[key] for key in ("id", "group") if key in roles}
    return cohort


def _check_one_table(sheet: Sheet) -> None:
    """Without labels, nothing tells whether the rows below a gap and a second header are targets too."""
    lines = sorted([*sheet.lines, *sheet.skipped])
    for line, reason in sheet.skipped.items():
        if reason == HEADER_AGAIN and follows_a_gap(lines, lines.index(line)):
            raise second_table(sheet.path, line)


def survey_cases(source: Table, cases: Cases, columns: list[str]) -> Cohort:
    recipe = {"id": source.id, "group": source.group, "feature_set": "all", "feature_names": columns}
    return load_cases(recipe | {"covariates": dict.fromkeys(source.covariates, "text")}, cases, 1)


def load_cases(recipe: Recipe, cases: Cases, workers: int) -> Cohort:
    sheets = [read_sheet(path, cases) for path in cases.path]
    # The keys that place the table within its own file say nothing about a second file.
    shared = replace(cases, sheet=None, separator=None, header_row=None)
    details = read_sheet(cases.labels, shared) if cases.labels else None
    rows, values = [], []
    for sheet in sheets:
        own = _cases(sheet, details, recipe, cases)
        values.append(_case_features(sheet, recipe["feature_names"], own))
        rows += own
    sets = {recipe["feature_set"]: list(recipe["feature_names"])}
    cohort = assemble(rows, pd.concat(values, ignore_index=True), sets, recipe.get("covariates") or {}, sheets)
    cohort.recipe = recipe
    return cohort


def _rows(
    sheet: Sheet, id_column: str | None, group: str | None, covariates: pd.DataFrame, prefix: str = ""
) -> list[TableRow]:
    names = sheet.text(id_column).tolist() if id_column else [f"{prefix}row_{n + 1}" for n in range(len(sheet))]
    rows = []
    for cells in read_rows(sheet, names, None, group, covariates):
        name = cells.id or f"{sheet.path.name} line {cells.line}"
        rows.append(
            TableRow(name, str(sheet.path), patient=cells.patient, covariates=cells.covariates, line=cells.line)
        )
        if not cells.id:
            rows[-1].exclude(Reason.NO_ID, f"no ID in column '{id_column}'")
        if cells.line in sheet.short_lines:
            rows[-1].warn(RowReason.SHORT)
    return rows


def _splits(sheet: Sheet, column: str) -> list[str]:
    typed = clean_labels(sheet.text(column), {"training": "train", "testing": "test"})
    splits = typed.str.lower().str.replace(r"^(?:fold[ _-]?)?0*(\d+)$", r"\1", regex=True)
    if len(wrong := splits.index[~splits.str.fullmatch(r"|test|train|\d+")]):
        raise InputError(
            f"{sheet.path}, line {sheet.lines[wrong[0]]}: '{typed[wrong[0]]}' in column '{column}' (key `split`) "
            "must be test, train or a fold number."
        )
    return splits.tolist()


def _cases(sheet: Sheet, details: Sheet | None, recipe: Recipe, cases: Cases) -> list[TableRow]:
    """One file's rows. Patients and covariates that it lacks come from the sheet of details."""
    id_column = sheet.require(cases.id, "id") if cases.id else sheet.find(recipe.get("id"))
    group = cases.group or recipe.get("group") or ("patient" if details else None)
    if cases.group and not (details and details.find(group)):
        sheet.require(cases.group, "group")
    types = recipe.get("covariates") or {}
    own = {name: wanted for name, wanted in types.items() if sheet.find(name)}
    rest = {name: wanted for name, wanted in types.items() if name not in own}
    if absent := [name for name in rest if not (details and details.find(name))]:
        raise InputError(f"{sheet.path} has no column '{absent[0]}', a covariate that the model adjusts for. Add it.")
    prefix = f"{sheet.path}:" if len(cases.path) > 1 else ""
    rows = _rows(sheet, id_column, sheet.find(group), read_covariates(sheet, own, lenient=True), prefix)
    if details:
        key = details.find(id_column, "sample", "id", "subject")
        if key is None or id_column is None:
            raise InputError(f"{details.path} cannot be matched to the cases: both need the same column of IDs (`id`).")
        by_id = defaultdict(list)
        covariates = read_covariates(details, rest, lenient=True)
        for listed in read_rows(details, details.text(key).tolist(), None, details.find(group), covariates):
            by_id[fold(listed.id)].append(listed)
        join(rows, [], lambda row: by_id[fold(row.name)])
    for row in rows:
        if unread := [name for name, cell in row.covariates.items() if cell in (math.inf, -math.inf)]:
            row.exclude(RowReason.NOT_A_NUMBER, f"its {unread[0]} is not a finite number")
    return rows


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
