"""Gets a dataset's files: a download, or the demo's data."""

import sys
from contextlib import redirect_stderr
from pathlib import Path

from dkrlvoc.datasets.registry import source_of
from dkrlvoc.demo.data import write_demo_data
from dkrlvoc.files import write_text
from dkrlvoc.pipeline.job import Job


def fetch(job: Job) -> None:
    spec = job.settings["spec"]
    # The progress bar belongs on the terminal, not in the log.
    with redirect_stderr(sys.__stderr__):
        if job.settings["demo"]:
            write_demo_data(job.settings["demo"], Path(spec["path"]))
        else:
            source_of(spec).fetch()
    write_text(job.output.marker, "")
