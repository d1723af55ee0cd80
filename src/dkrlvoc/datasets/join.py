"""Joining samples to the rows of a sheet. A kind says which rows name a sample; the rest is the same for all."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pandas as pd

from dkrlvoc.datasets.labels import HEALTHY_LABELS, patient_names, plain, words_in
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import S, Sample, patient_key
from dkrlvoc.datasets.sheets.sheet import Sheet
from dkrlvoc.errors import InputError

# Columns of people that need no config key, likeliest first.
PATIENT_COLUMNS = (
    "patient", "patient_id", "patientid", "PTID", "participant_id", "subject", "subject_id", "SubjID", "RID",
)  # fmt: skip
VISIT_COLUMNS = ("visit", "session", "session_id", "timepoint")
_DIAGNOSIS_NAME = re.compile(r"\b(labels?|diagnos\w+|dx|disease|pathology)\b|^(class|group|condition|status|outcome)$")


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
    """Give each sample what its rows say. Call it once for each sheet: rows that disagree exclude their sample.

    Returns the samples that no row names, and the rows that name no sample.
    """
    unlisted, taken = [], set()
    for sample in samples:
        if not (own := rows_of(sample)):
            unlisted.append(sample)
        for row in own:
            taken.add((row.path, row.line))
            tell(sample, row)
    return unlisted, [row for row in rows if (row.path, row.line) not in taken]


def tell(sample: Sample, row: Row) -> None:
    """An empty cell says nothing. A patient that the sample's own name gave stands."""
    said = row.covariates | {"label": row.label, "patient": patient_key(row.patient)}
    for part, cell in said.items():
        if cell != "":
            earlier, where = sample.told.setdefault(part, (cell, row.where))
            if cell != earlier and plain(cell) != plain(earlier):
                sample.exclude(Reason.ROWS_DISAGREE, f"{where} and {row.where} disagree about its {part}")
    sample.label = str(sample.told["label"][0]) if "label" in sample.told else sample.label
    sample.patient = sample.patient or row.patient
    sample.covariates = sample.covariates | row.covariates


def names_nothing(sheet: Sheet, column: str, example: str, fix: str = "") -> InputError:
    fix = fix or "Name the column that does in `id` (--id for `dkrlvoc predict`), or correct it."
    return InputError(
        f"{sheet.path}: the column '{column}' names none of the samples. It has '{sheet.text(column).iloc[0]}' and "
        f"the like, and the data have '{example}'. {fix}"
    )


def check_unlabelled(sheet: Sheet, used: Collection[str | None]) -> None:
    """A sheet without labels makes everyone a target, so a diagnosis in it must not be overlooked."""
    for column in (column for column in sheet.columns if column not in used):
        cells = set(sheet.text(column).map(plain)) - {""}
        # "Normal" describes much else, such as weight.
        says_healthy = not cells.isdisjoint({*HEALTHY_LABELS} - {"normal"})
        if len(cells) > 1 and (says_healthy or _DIAGNOSIS_NAME.search(words_in(column))):
            raise InputError(
                f"{sheet.path}: its column '{column}' may hold diagnoses, and without labels everyone would be "
                f"trained on. Set `label: {column}`. If all are targets, add a column 'label' that says so."
            )
