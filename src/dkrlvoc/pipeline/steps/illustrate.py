"""The pictures of a dataset that the report shows."""

from pathlib import Path

from dkrlvoc.pipeline.job import Job


def illustrate(job: Job) -> None:
    Path(job.output.folder).mkdir(parents=True, exist_ok=True)
