"""A dataset's splits."""

from dkrlvoc.datasets.study import load_study
from dkrlvoc.evaluation.splits import make_splits
from dkrlvoc.pipeline.job import Job
from dkrlvoc.tsv import write_tsv


def split(job: Job) -> None:
    write_tsv(make_splits(load_study(job.input.study), job.settings["spec"]), job.output.splits)
