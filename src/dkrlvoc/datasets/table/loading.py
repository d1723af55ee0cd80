"""`kind: table`: a CSV, TSV or Excel file with a row for each sample."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc.datasets.cohort import QC_COLUMNS, UNLABELLED, Cohort, Spec, Survey
from dkrlvoc.datasets.labels import clean_labels, fold, one_spelling
from dkrlvoc.datasets.sheets.sheet import Sheet, read_sheet
from dkrlvoc.datasets.table.columns import note_on_coded_labels, read_features
from dkrlvoc.datasets.table.rows import assemble, is_usable, mark, new_rows
from dkrlvoc.errors import InputError, suggest


def survey(spec: Spec) -> Survey:
    # Only its cells tell whether a column can be a feature, and the largest table allowed loads in seconds.
    cohort = load(spec)
    labels = cohort.qc["label"]
    return Survey(
        labels=labels[labels != ""].value_counts(sort=False).to_dict(),
        columns=list(dict.fromkeys(column for table in cohort.features.values() for column in table)),
    )


def load(spec: Spec) -> Cohort:
    sheet = read_sheet(spec["path"], spec)
    roles = {key: sheet.require(spec[key], key) for key in ("label", "id", "group", "split") if spec.get(key)}
    covariates = {name: sheet.require(name, "covariates") for name in spec.get("covariates") or []}
    values, sets, notes = read_features(sheet, spec, [*roles.values(), *covariates.values()])

    rows = _named_rows(sheet, roles.get("id"))
    rows["label"] = clean_labels(sheet.text(roles["label"]), spec.get("label_map")) if "label" in roles else UNLABELLED
    mark(rows, rows["label"] == "", "excluded", "no label")
    if "group" in roles:
        rows["group"] = _patients(sheet.text(roles["group"]))
        # Such a row could belong to any patient, on either side of a split.
        mark(rows, rows["group"] == "", "excluded", f"no patient in column '{roles['group']}'")
    if "split" in roles:
        rows["split"] = _splits(sheet, roles["split"])

    measured = pd.DataFrame({name: sheet.covariate(column) for name, column in covariates.items()}, index=rows.index)
    cohort = _with_skipped_lines(assemble(rows, values, sets, measured), [sheet])
    if cohort.samples.empty:
        raise InputError(
            f"{sheet.path} has no usable row (line {sheet.lines[0]}: {rows['reason'].iloc[0]}). "
            "Check `label`, `id` and `group`."
        )
    cohort.notes += notes + note_on_coded_labels(values[is_usable(rows)], cohort.samples["label"].to_numpy())
    cohort.recipe = {"kind": "table"} | {key: roles[key] for key in ("id", "group") if key in roles}
    return cohort


def survey_cases(paths: list[Path], recipe: dict[str, Any], options: dict[str, Any]) -> None:
    load_cases(paths, recipe, options)


def load_cases(paths: list[Path], recipe: dict[str, Any], options: dict[str, Any]) -> Cohort:
    sheets = [read_sheet(path, options) for path in paths]
    # The keys that place the table within its own file say nothing about a second file.
    shared = {key: value for key, value in options.items() if key in ("decimal", "encoding")}
    details = read_sheet(options["labels"], shared) if options.get("labels") else None
    parts = [_cases(sheet, details, recipe, options, several=len(sheets) > 1) for sheet in sheets]
    rows, values, covariates = (pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True))
    rows["group"] = _patients(rows["group"])
    cohort = assemble(rows, values, {recipe["feature_set"]: list(recipe["feature_names"])}, covariates)
    cohort.recipe = recipe
    return _with_skipped_lines(cohort, sheets)


def _named_rows(sheet: Sheet, id_column: str | None) -> pd.DataFrame:
    rows = new_rows(sheet.path, sheet.lines)
    if id_column:
        rows["sample"] = sheet.text(id_column)
        mark(rows, rows["sample"] == "", "excluded", f"no ID in column '{id_column}'")
    mark(rows, rows["line"].isin(sheet.short_lines), "warning", "its line has fewer cells than the header")
    return rows


def _patients(typed: pd.Series) -> pd.Series:
    """One name for each patient: P 01, p01 and P01 are the same person."""
    names = one_spelling(typed)
    return names.groupby(names.map(fold).str.replace(" ", "")).transform("first")


def _splits(sheet: Sheet, column: str) -> pd.Series:
    typed = clean_labels(sheet.text(column), {"training": "train", "testing": "test"})
    splits = typed.str.lower().str.replace(r"^(?:fold[ _-]?)?0*(\d+)$", r"\1", regex=True)
    if len(wrong := splits.index[~splits.str.fullmatch(r"|test|train|\d+")]):
        raise InputError(
            f"{sheet.path}, line {sheet.lines[wrong[0]]}: '{typed[wrong[0]]}' in column '{column}' (key `split`) "
            "must be test, train or a fold number."
        )
    return splits


def _with_skipped_lines(cohort: Cohort, sheets: list[Sheet]) -> Cohort:
    skipped = [
        (f"(line {line})", "unused", reason, "", str(sheet.path))
        for sheet in sheets
        for line, reason in sorted(sheet.skipped.items())
    ]
    if skipped:
        cohort.qc = pd.concat([cohort.qc, pd.DataFrame(skipped, columns=QC_COLUMNS)], ignore_index=True)
    return cohort


def _role(sheet: Sheet, key: str, recipe: dict[str, Any], options: dict[str, Any]) -> str | None:
    """The column that the options name for this role, else the one that had it in training, if it is there."""
    if options.get(key):
        return sheet.require(options[key], key)
    return sheet.find(recipe[key]) if recipe.get(key) else None


def _cases(
    sheet: Sheet, details: Sheet | None, recipe: dict[str, Any], options: dict[str, Any], several: bool
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """One file's rows, features and covariates."""
    id_column = _role(sheet, "id", recipe, options)
    rows = _named_rows(sheet, id_column)
    if several and not id_column:
        rows["sample"] = f"{sheet.path}:" + rows["sample"]
    values = _case_features(sheet, recipe["feature_names"], rows)

    def lookup(name: str, numeric: bool) -> pd.Series | None:
        """A column of the cases' own table, else of the sheet of details, in the cases' order."""
        for source in (sheet, details):
            if source and (column := source.find(name)):
                cells = pd.Series(source.values(column), name=column) if numeric else source.text(column)
                return cells if source is sheet else _by_id(source, cells, rows["sample"], id_column)
        return None

    if group := options.get("group") or recipe.get("group") or (details and details.find("patient")):
        if (patients := lookup(group, numeric=False)) is not None:
            rows["group"] = patients.fillna("")
        elif options.get("group"):
            sheet.require(group, "group")
    covariates = pd.DataFrame(index=rows.index)
    for name, kind in (recipe.get("covariates") or {}).items():
        if (cells := lookup(name, numeric=kind == "number")) is None:
            raise InputError(f"{sheet.path} has no column '{name}', a covariate that the model adjusts for. Add it.")
        covariates[name] = cells if kind == "number" else clean_labels(cells, None)
        if kind == "number":
            mark(rows, np.isinf(cells), "excluded", f"its {name} is not a finite number")
    return rows, values, covariates


def _case_features(sheet: Sheet, names: list[str], rows: pd.DataFrame) -> pd.DataFrame:
    """The model's features. A row with a cell that is no number is marked as excluded."""
    columns = {name: column for name in names if (column := sheet.find(name))}
    if absent := [name for name in names if name not in columns]:
        spare = [column for column in sheet.columns if column not in columns.values()]
        raise InputError(
            f"{sheet.path} lacks {len(absent)} of the model's {len(names)} features: {', '.join(absent[:20])}"
            f"{', ...' if len(absent) > 20 else ''}. Add or rename the columns."
            + (f" {suggest(absent[0], spare)}" if spare else "")
        )
    values = pd.DataFrame({name: sheet.values(column) for name, column in columns.items()})
    for name, column in columns.items():
        if (unread := np.isinf(values[name])).any():
            mark(rows, unread, "excluded", "'" + sheet.text(column) + f"' in column '{column}' is not a finite number")
    return values


def _by_id(details: Sheet, cells: pd.Series, samples: pd.Series, id_column: str | None) -> pd.Series:
    key = details.find(*filter(None, [id_column, "sample", "id", "subject"]))
    if key is None or id_column is None:
        raise InputError(f"{details.path} cannot be matched to the cases: both need the same column of IDs (`id`).")
    pairs = pd.DataFrame({"id": details.text(key).map(fold), "cell": cells}).drop_duplicates()
    pairs = pairs[pairs["id"].isin(samples.map(fold))]
    if len(repeated := pairs["id"][pairs["id"].duplicated()]):
        raise InputError(f"{details.path} gives '{repeated.iloc[0]}' two values of '{cells.name}'. Keep one row.")
    return samples.map(fold).map(pairs.set_index("id")["cell"])
