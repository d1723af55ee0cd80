"""From a table's rows to a cohort: which rows are samples, and a QC line for each."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from dkrlvoc.datasets.cohort import QC_COLUMNS, SAMPLE_COLUMNS, Cohort
from dkrlvoc.datasets.labels import fold
from dkrlvoc.errors import InputError


def new_rows(source: str | Path | Sequence[str], lines: Sequence[int]) -> pd.DataFrame:
    """The columns of samples and of QC together, for rows named by their position. "" as `group` is no patient."""
    rows = pd.DataFrame({"sample": [f"row_{n}" for n in range(1, len(lines) + 1)], "line": lines})
    source = str(source) if isinstance(source, Path) else source
    return rows.assign(label="", group="", split="", source=source, status="ok", reason="")


def is_usable(rows: pd.DataFrame) -> pd.Series:
    return rows["status"].isin(["ok", "warning"])


def mark(rows: pd.DataFrame, where: pd.Series | np.ndarray, status: str, reason: str | pd.Series) -> None:
    """Give a status to the rows that are still usable. Warnings add up; any other status has one reason."""
    where = is_usable(rows) & where
    if status == "warning":
        reason = (rows["reason"] + "; " + reason).str.removeprefix("; ")
    rows["reason"] = rows["reason"].mask(where, reason)
    rows["status"] = rows["status"].mask(where, status)


def assemble(rows: pd.DataFrame, values: pd.DataFrame, sets: dict[str, list[str]], covariates: pd.DataFrame) -> Cohort:
    """The cohort of the usable rows, in their order."""
    missing = values.isna().sum(axis=1)
    mark(rows, missing == values.shape[1], "excluded", "no feature has a value")
    _exclude_repeats(rows, [rows[["label", "group", "split"]], values, covariates])
    gaps = values[missing > 0].isna()
    if len(gaps):
        counts = missing[gaps.index].astype(str) + f" of {values.shape[1]} values missing, first "
        mark(rows, missing > 0, "warning", counts + gaps.idxmax(axis=1))
    for name, cells in covariates.items():
        mark(rows, cells.isna() | cells.eq(""), "warning", f"its {name} is missing")

    usable = is_usable(rows)
    # QC names stay unique when a row that was left out shares its ID, or has none.
    clashing = ~usable & (rows["sample"].duplicated(keep=False) | (rows["sample"] == ""))
    with_line = (rows["sample"] + " (line " + rows["line"].astype(str) + ")").str.strip()
    rows["sample"] = rows["sample"].mask(clashing, with_line)
    kept = rows[usable].reset_index(drop=True)
    samples = kept.assign(group=kept["group"].where(kept["group"] != "", kept["sample"]), slide=kept["sample"])
    values = values[usable].reset_index(drop=True)
    cohort = Cohort(
        samples=samples[SAMPLE_COLUMNS],
        features={name: values[columns] for name, columns in sets.items()},
        qc=rows[QC_COLUMNS],
        covariates=covariates[usable].reset_index(drop=True),
    )
    if total := missing[usable].sum():
        cohort.notes.append(
            f"Missing values: {total} of {values.size}, in {(missing[usable] > 0).sum()} of {len(values)} samples."
        )
    return cohort


def _exclude_repeats(rows: pd.DataFrame, contents: list[pd.DataFrame]) -> None:
    ids = rows.loc[is_usable(rows), "sample"].map(fold)
    ids = ids[ids.duplicated(keep=False)]
    if ids.empty:
        return
    copies = pd.concat([ids, *(part.loc[ids.index] for part in contents)], axis=1, ignore_index=True).duplicated()
    distinct = ids[~copies]
    if len(conflicts := distinct[distinct.duplicated()]):
        first, second = (rows.loc[index] for index in distinct.index[distinct == conflicts.iloc[0]][:2])
        elsewhere = "" if second["source"] == first["source"] else f" of {second['source']}"
        raise InputError(
            f"{first['source']}: the ID '{first['sample']}' is on line {first['line']} and on line {second['line']}"
            f"{elsewhere}, with different values. `id` must name each row; if the column names patients with "
            "several rows, give it as `group` instead."
        )
    mark(rows, rows.index.isin(copies.index[copies]), "excluded", "repeats an earlier row with the same ID")
