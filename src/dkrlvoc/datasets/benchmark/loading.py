"""`kind: benchmark`: one of the paper's public tables, prepared as its entry in the catalogue says."""

from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc.datasets.benchmark.kind import Benchmark
from dkrlvoc.datasets.benchmark.originals import read_cells
from dkrlvoc.datasets.cohort import Cohort, Survey
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import Shard
from dkrlvoc.datasets.labels import clean_labels
from dkrlvoc.datasets.samples import usable
from dkrlvoc.datasets.sheets import numerals
from dkrlvoc.datasets.table.loading import load_cases as load_cases  # new cases come as an ordinary table
from dkrlvoc.datasets.table.rows import RowReason, TableRow, assemble
from dkrlvoc.errors import InputError


def survey(source: Benchmark) -> Survey:
    source.files()
    counts = pd.Series(source.entry["counts"])
    labels = clean_labels(counts.index.to_series(), source.label_map)
    return Survey(counts.groupby(labels, sort=False).sum().to_dict(), source.entry.get("names", []))


def survey_cases(source: Benchmark, cases: Cases, columns: list[str]) -> None:
    """Most sets' columns are not known until their files are downloaded."""


def load(source: Benchmark, shards: list[Shard]) -> Cohort:
    entry, paths = source.entry, source.files()
    cells = pd.concat({str(path): read_cells(path, entry) for path in paths})

    def not_the_original(difference: str) -> InputError:
        return InputError(
            f"{' and '.join(map(str, paths))}: not the published '{source.name}' data ({difference}). "
            "Replace it with the original, or read your own version with `kind: table`."
        )

    try:
        values = _features(cells, entry)
        labels = cells[entry["label"]].map(entry["labels"]).fillna(entry.get("other_label", ""))
        patients = _groups(cells, entry["group"]) if "group" in entry else [""] * len(cells)
    except (KeyError, ValueError) as error:
        raise not_the_original("its columns differ") from error
    columns = zip(cells.index, clean_labels(labels, source.label_map), patients, strict=True)
    rows = [
        TableRow(f"row_{n}", path, label, patient, line=line)
        for n, ((path, line), label, patient) in enumerate(columns, 1)
    ]
    for row, incomplete in zip(rows, values.isna().any(axis=1), strict=True):
        if not row.label:
            row.set_aside(RowReason.OTHER_CLASS)
        if incomplete and entry.get("missing") == "drop":
            row.set_aside(RowReason.INCOMPLETE)
    if entry.get("missing", "drop") != "drop":
        values = values.fillna(entry["missing"])

    if (counts := labels[[row.usable for row in rows]].value_counts().to_dict()) != entry["counts"]:
        raise not_the_original(f"expected the rows {entry['counts']}, found {counts}")
    if unread := usable(rows[position] for position in np.flatnonzero(np.isinf(values).any(axis=1))):
        raise not_the_original(f"line {unread[0].line} has a cell that is no number")

    cohort = assemble(rows, values, {"all": list(values)}, {})
    cohort.notes += entry.get("notes", [])
    cohort.recipe = {"kind": "table"}
    return cohort


def _features(cells: pd.DataFrame, entry: dict[str, Any]) -> pd.DataFrame:
    position = cells.columns.get_loc
    columns = [
        name for first, last in entry["features"] for name in cells.columns[position(first) : position(last) + 1]
    ]
    names = entry.get("names") or [name if isinstance(name, str) else f"x{name}" for name in columns]
    return pd.DataFrame(
        {name: numerals.parse(cells[column].tolist(), ".") for name, column in zip(names, columns, strict=True)}
    )


def _groups(cells: pd.DataFrame, rule: dict[str, Any]) -> pd.Series:
    if rule.get("equal_rows"):
        return "patient_" + (cells.groupby(list(cells), sort=False).ngroup() + 1).astype(str)
    column = cells[rule["column"]] if rule["column"] != "first" else cells.iloc[:, 0]
    if "starts_at" in rule:
        return "patient_" + (column == rule["starts_at"]).cumsum().astype(str)
    return column.str.replace(rule["without"], "", regex=True) if "without" in rule else column
