"""`kind: benchmark`: one of the paper's public tables, prepared as its entry in the catalogue says."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc.datasets.benchmark.catalogue import benchmark_entry, benchmark_files
from dkrlvoc.datasets.benchmark.originals import read_cells
from dkrlvoc.datasets.cohort import Cohort, Spec, Survey
from dkrlvoc.datasets.labels import clean_labels
from dkrlvoc.datasets.sheets import numerals
from dkrlvoc.datasets.table.loading import load_cases
from dkrlvoc.datasets.table.rows import assemble, is_usable, mark, new_rows
from dkrlvoc.errors import InputError

# New cases for a benchmark's model come as an ordinary table.
__all__ = ["load", "load_cases", "survey"]


def survey(spec: Spec) -> Survey:
    entry = benchmark_entry(spec)
    benchmark_files(spec)
    labels: Counter[str] = Counter()
    renamed = clean_labels(pd.Series(list(entry["counts"])), spec.get("label_map"))
    for label, count in zip(renamed, entry["counts"].values(), strict=True):
        labels[label] += count
    return Survey(dict(labels), entry.get("names", []))


def load(spec: Spec) -> Cohort:
    entry, paths = benchmark_entry(spec), benchmark_files(spec)
    cells = pd.concat({str(path): read_cells(path, entry) for path in paths})
    rows = new_rows(list(cells.index.get_level_values(0)), list(cells.index.get_level_values(1)))
    cells = cells.reset_index(drop=True)

    def not_the_original(difference: str) -> InputError:
        return InputError(
            f"{' and '.join(map(str, paths))}: not the published '{spec['name']}' data ({difference}). "
            "Replace it with the original, or read your own version with `kind: table`."
        )

    try:
        values = _features(cells, entry)
        rows["label"] = cells[entry["label"]].map(entry["labels"]).fillna(entry.get("other_label", ""))
        rows["group"] = _groups(cells, entry.get("group"))
    except (KeyError, ValueError) as error:
        raise not_the_original("its columns differ") from error
    mark(rows, rows["label"] == "", "unused", "not in a class that the paper used")
    if entry.get("missing") == "drop":
        mark(rows, values.isna().any(axis=1), "unused", "the paper left out rows with a missing value")
    elif "missing" in entry:
        values = values.fillna(entry["missing"])

    usable = is_usable(rows)
    if (counts := rows.loc[usable, "label"].value_counts().to_dict()) != entry["counts"]:
        raise not_the_original(f"expected the rows {entry['counts']}, found {counts}")
    if len(unread := rows[usable & np.isinf(values).any(axis=1)]):
        raise not_the_original(f"line {unread['line'].iloc[0]} has a cell that is no number")

    rows["label"] = clean_labels(rows["label"], spec.get("label_map"))
    cohort = assemble(rows, values, {"all": list(values)}, pd.DataFrame(index=rows.index))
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


def _groups(cells: pd.DataFrame, rule: dict[str, Any] | None) -> pd.Series | str:
    if rule is None:
        return ""
    if rule.get("equal_rows"):
        return "patient_" + (cells.groupby(list(cells), sort=False).ngroup() + 1).astype(str)
    column = cells[rule["column"]] if rule["column"] != "first" else cells.iloc[:, 0]
    if "starts_at" in rule:
        return "patient_" + (column == rule["starts_at"]).cumsum().astype(str)
    return column.str.replace(rule["without"], "", regex=True) if "without" in rule else column
