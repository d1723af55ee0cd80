"""report.html, its figures and the headline that a run ends with."""

from pathlib import Path

from dkrlvoc.pipeline.job import Job


def report(job: Job) -> None:
    Path(job.output.figures).mkdir()
    Path(job.output.html).touch()
    Path(job.output.headline).touch()
