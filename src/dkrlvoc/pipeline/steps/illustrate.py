"""The pictures of a dataset that the report shows."""

from pathlib import Path

from dkrlvoc.datasets.study import load_study
from dkrlvoc.evaluation.examples import write_examples
from dkrlvoc.pipeline.job import Job
from dkrlvoc.tsv import read_tsv


def illustrate(job: Job) -> None:
    samples, predictions = load_study(job.input.study).cohort.samples, read_tsv(job.input.predictions)
    write_examples(
        Path(job.output.folder), job.settings["kind"], samples, predictions, job.settings["show_participants"]
    )
