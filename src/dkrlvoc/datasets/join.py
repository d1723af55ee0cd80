"""Joining samples to the rows of a sheet. A kind says which rows name a sample; the rest is the same for all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pandas as pd

from dkrlvoc.datasets.labels import clean_labels, patient_names
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import S, Sample
from dkrlvoc.datasets.sheets.sheet import Sheet

# Columns of people that need no config key, likeliest first.
PATIENT_COLUMNS = (
    "patient", "patient_id", "patientid", "PTID", "participant_id", "subject", "subject_id", "SubjID", "RID",
)  # fmt: skip


@dataclass(eq=False)
class Row:
    """What one line of a sheet says. A kind may add fields in a subclass."""

    path: Path
    line: int
    id: str
    label: str
    patient: str
    # Those that are missing are absent.
    covariates: dict[str, float | str]

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.line}"


R = TypeVar("R", bound=Row)


def read_covariates(
    sheet: Sheet, types: Mapping[str, str], lenient: bool = False, known: Sequence[float] = ()
) -> pd.DataFrame:
    """`types` gives each one's: "number", "text", or "" to go by its cells.

    `lenient` reads a cell that is no number as infinity. `known` are codes for "missing" that the caller handles.
    """
    columns = {name: sheet.require(name, "covariates") for name in types}
    table = {name: _covariate(sheet, columns[name], wanted, lenient) for name, wanted in types.items()}
    covariates = pd.DataFrame(table, index=range(len(sheet)))
    sheet.refuse_codes([columns[name] for name in covariates.select_dtypes(float)], known)
    return covariates


def _covariate(sheet: Sheet, column: str, wanted: str, lenient: bool) -> pd.Series:
    if wanted == "number":
        return pd.Series(sheet.values(column)) if lenient else sheet.numbers(column)
    return clean_labels(sheet.answers(column), None) if wanted else sheet.covariate(column)


def covariate_types(covariates: pd.DataFrame) -> dict[str, str]:
    return {name: "number" if pd.api.types.is_float_dtype(cells) else "text" for name, cells in covariates.items()}


def read_rows(
    sheet: Sheet, ids: Sequence[str], labels: Sequence[str] | None, patient_column: str | None, covariates: pd.DataFrame
) -> list[Row]:
    blank = [""] * len(sheet)
    patients = patient_names(sheet.text(patient_column)) if patient_column else blank
    known = (
        {name: cell for name, cell in zip(covariates, cells, strict=True) if pd.notna(cell) and cell != ""}
        for cells in covariates.to_numpy(object)
    )
    columns = zip(sheet.lines, ids, blank if labels is None else labels, patients, known, strict=True)
    return [Row(sheet.path, *cells) for cells in columns]


def skipped_lines(sheet: Sheet) -> list[Sample]:
    """For qc.tsv: the lines that are no samples, such as totals."""
    return [
        Sample(f"{sheet.path.name} line {line}", str(sheet.path)).set_aside(Reason.NO_SAMPLE_ROW, why)
        for line, why in sorted(sheet.skipped.items())
    ]


def join(samples: Sequence[S], rows: Sequence[R], rows_of: Callable[[S], Sequence[R]]) -> tuple[list[S], list[R]]:
    """Give each sample the label, patient and covariates of its rows; exclude it if they disagree.

    Returns the samples that no row names, and the rows that name no sample.
    """
    unlisted, taken = [], set()
    for sample in samples:
        if not (own := rows_of(sample)):
            unlisted.append(sample)
            continue
        taken |= {(row.path, row.line) for row in own}
        first = own[0]
        sample.label, sample.patient = first.label or sample.label, sample.patient or first.patient
        sample.covariates = sample.covariates | first.covariates
        for row in own[1:]:
            if (row.label, row.patient, row.covariates) != (first.label, first.patient, first.covariates):
                sample.exclude(Reason.ROWS_DISAGREE, f"{first.where} and {row.where} disagree about it")
    return unlisted, [row for row in rows if (row.path, row.line) not in taken]
