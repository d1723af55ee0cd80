"""The pictures of a dataset that the report shows."""

from pathlib import Path

from dkrlvoc.datasets.registry import source_of
from dkrlvoc.datasets.study import load_study
from dkrlvoc.evaluation.examples import write_examples
from dkrlvoc.pipeline.job import Job
from dkrlvoc.tsv import read_tsv


def illustrate(job: Job) -> None:
    cohort, predictions = load_study(job.input.study).cohort, read_tsv(job.input.predictions)
    source = source_of(job.settings["source"])
    with job.folder(Path(job.output.listing).parent) as folder:
        write_examples(folder, source, cohort, predictions, job.settings["show_participants"])
