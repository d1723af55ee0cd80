"""One file with a list of the patients, and then a page for each."""

from pathlib import Path

import pandas as pd

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.deployment.model import Model
from dkrlvoc.deployment.patients import HOW_TO_ADAPT, batch_warning
from dkrlvoc.errors import InputError
from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Bullets, Cell, Chapter, Heading, Row, Table, Text
from dkrlvoc.report.html import write_page
from dkrlvoc.report.patients.batch import Batch, Patient
from dkrlvoc.report.patients.call import call_word, furthest, p_text, the_call
from dkrlvoc.report.patients.features import course, findings
from dkrlvoc.report.patients.samples import pictures, sample_table

TITLE = "New cases: confidential"
# A browser would labour under more. The tables of scores have everyone.
MOST_PAGES = 1000


def _about_the_model(batch: Batch) -> str:
    model = batch.model
    text = f"Model: {words.method_name(model.method)} on {model.recipe['feature_set']} features, for {model.task}. "
    unit = model.recipe.get("unit", batch.kind.unit)
    text += f"It learnt {batch.reference} from {words.counted(model.n_train, unit)}"
    if model.n_train_patients < model.n_train:
        text += f" of {words.counted(model.n_train_patients, 'patient')}"
    if model.levels:
        text += f", allowing for {words.listed(model.levels)}"
    if model.n_labelled_patients:
        text += f", and the way that disease lies from {words.counted(model.n_labelled_patients, 'labelled patient')}"
    if model.adaptation:
        text += f", and was adapted with {words.counted(model.adaptation['n_controls'], 'local control')}"
    return f"{text}. Made by dkrlvoc, which is research software; nothing here is a diagnosis."


def _page(batch: Batch, patient: Patient, warning: str) -> list[Block]:
    shown = pictures(batch, patient)
    return [
        *the_call(batch, patient, warning.removesuffix(HOW_TO_ADAPT).strip()),
        *shown,
        *([] if patient.shown["sample"] in batch.tiles else findings(batch, patient, with_values=not shown)),
        *course(batch, patient),
        *([] if shown else sample_table(batch, patient)),
        Text(_about_the_model(batch), "small"),
    ]


def _list(batch: Batch, patients: dict[str, Patient], warning: str) -> list[Block]:
    summary = batch.summary
    counts = f"{words.counted(len(summary), 'patient')} scored"
    counts += f", {summary['flagged'].sum():,} flagged." if summary["flagged"].notna().any() else ", with no calls."
    rows: list[Row] = [
        [
            Cell(patient.call["group"], link=anchor),
            call_word(patient.call["flagged"]) + ("" if patient.call["calibrated"] else ", not calibrated"),
            furthest(batch, patient.shown),
            p_text(patient.call["patient_p_value"]),
        ]
        for anchor, patient in patients.items()
    ]
    caption = "The most unusual first."
    if len(rows) < len(summary):
        caption += f" Only these {len(rows):,} have a page; the tables of scores have all."
    blocks: list[Block] = [Text(counts, "lead"), Bullets([warning] if warning else [], "caution")]
    blocks.append(Table(caption, ["Patient", "Call", "Furthest from expected", "p"], rows, 3))
    if len(left_out := batch.scored[batch.scored["anomaly_score"].isna()]):
        names = left_out[["sample", "reason"]].head(MOST_PAGES).to_numpy().tolist()
        caption = f"{words.counted(len(left_out), 'input')} had no score, and no part in any call."
        blocks += [Heading("Not scored"), Table(caption, ["Input", "Why"], names, 2)]
    return blocks


def check_place(path: Path) -> None:
    """A slip of the hand must not replace the study's report, or any other page."""
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise InputError(f"{path}: the report is a web page, so its name must end in .html.")
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if f"<title>{TITLE}</title>".encode() not in file.read(400):
                raise InputError(f"{path} exists and holds no earlier pages of patients. Choose another name.")


def write_patient_pages(
    path: Path, model: Model, cases: Cohort, scored: pd.DataFrame, reject: float | None = None
) -> None:
    """`scored` is what `score_cases` gave. Any tiles of the cases have their scores."""
    batch = Batch(model, cases, scored, model.reject if reject is None else reject)
    warning = batch_warning(scored, batch.reject)
    patients = {f"patient-{number}": patient for number, patient in enumerate(batch.patients(MOST_PAGES), 1)}
    chapters = [
        Chapter(anchor, patient.call["group"], _page(batch, patient, warning)) for anchor, patient in patients.items()
    ]
    if len(patients) != 1 or scored["anomaly_score"].isna().any():
        chapters.insert(0, Chapter("all", "All patients", _list(batch, patients, warning)))
    write_page(path, "patients.html", chapters, title=TITLE)
