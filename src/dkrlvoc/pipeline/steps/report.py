"""report.html, its figures and the headline that a run ends with."""

from pathlib import Path

from dkrlvoc.pipeline.job import Job
from dkrlvoc.report.page import write_report


def report(job: Job) -> None:
    with job.folder(job.ledger.output / "figures", Path(job.output.figures)) as figures:
        write_report(job.ledger.output, figures)
