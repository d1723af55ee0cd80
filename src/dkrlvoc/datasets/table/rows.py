"""From a table's rows to a cohort: which rows are samples, and why the others are not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from dkrlvoc.datasets.cohort import Cohort, make_cohort
from dkrlvoc.datasets.labels import fold
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import Sample, spell_patients
from dkrlvoc.errors import InputError


class RowReason(StrEnum):
    SHORT = "its line has fewer cells than the header"
    GAPS = "missing values"
    EMPTY = "no feature has a value"
    NOT_A_NUMBER = "a cell that is no number"
    OTHER_UNITS = "values that may be in other units"
    OTHER_CLASS = "not in a class that the paper used"
    INCOMPLETE = "the paper left out rows with a missing value"


@dataclass(eq=False)
class TableRow(Sample):
    line: int = 0


def assemble(
    rows: Sequence[TableRow],
    values: pd.DataFrame,
    sets: dict[str, list[str]],
    covariates: Mapping[str, str],
    others: Sequence[Sample] = (),
) -> Cohort:
    """The cohort of the usable rows, in their order. `values` has a row for each of `rows`; `others` are for QC."""
    spell_patients(rows)
    gaps = values.isna().to_numpy()
    missing, width = gaps.sum(axis=1), values.shape[1]
    for position in np.flatnonzero(missing).tolist():
        if missing[position] == width:
            rows[position].exclude(RowReason.EMPTY)
        first = values.columns[gaps[position].argmax()]
        text = f"{missing[position]} of {width} values missing, first {first}"
        if 2 * missing[position] > width:
            text += "; with over half missing, it is neither trained on nor scored"
        rows[position].warn(RowReason.GAPS, text)
    _exclude_repeats(rows, values.to_numpy())

    kept = np.array([row.usable for row in rows])
    features = {name: values.loc[kept, columns] for name, columns in sets.items()}
    cohort = make_cohort([*rows, *others], features, covariates)
    if total := missing[kept].sum():
        incomplete = np.count_nonzero(missing[kept])
        cohort.notes.append(
            f"Missing values: {total} of {kept.sum() * width}, in {incomplete} of {kept.sum()} samples."
        )
    return cohort


def _exclude_repeats(rows: Sequence[TableRow], values: np.ndarray) -> None:
    firsts: dict[str, int] = {}
    for position, row in enumerate(rows):
        if not row.usable or (earlier := firsts.setdefault(fold(row.name), position)) == position:
            continue
        first = rows[earlier]
        alike = all(getattr(row, part) == getattr(first, part) for part in ("label", "patient", "split", "covariates"))
        if not alike or not np.array_equal(values[position], values[earlier], equal_nan=True):
            elsewhere = "" if row.source == first.source else f" of {row.source}"
            raise InputError(
                f"{first.source}: the ID '{first.name}' is on line {first.line} and on line {row.line}{elsewhere}, "
                "with different values. `id` must name each row; if the column names patients with several rows, "
                "give it as `group` instead."
            )
        row.exclude(Reason.REPEATED_ROW, "repeats an earlier row with the same ID")
