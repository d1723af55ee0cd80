"""Stops a run that lost too much of a class. It is a job of its own, so that qc.tsv survives the stop."""

import json
from pathlib import Path

from dkrlvoc.errors import InputError
from dkrlvoc.files import write_text
from dkrlvoc.pipeline.job import Job


def check_exclusions(job: Job) -> None:
    about = json.loads(Path(job.input.description).read_text(encoding="utf-8"))
    limit, where = job.settings["limit"], f"The reasons are in {job.settings['qc']}."
    for label, counts in about["labels"].items():
        found = counts["samples"] + counts["excluded"]
        # A whole number is a count. A share never stops the run for one sample, however small the class.
        allowed = limit if isinstance(limit, int) else max(limit * found, limit > 0)
        if counts["excluded"] > allowed:
            raise InputError(
                f"dataset '{about['name']}': {counts['excluded']} of {found} samples labelled '{label}' were excluded, "
                f"more than `max_excluded: {limit}` allows. {where} Mend those inputs, or raise `max_excluded`."
            )
    if not about["samples"]:
        raise InputError(f"dataset '{about['name']}': no sample is usable. {where}")
    write_text(job.output.marker, "")
