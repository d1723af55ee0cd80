"""One method on one dataset."""

from dkrlvoc.datasets.study import load_study
from dkrlvoc.evaluation.outcomes import save_outcomes
from dkrlvoc.evaluation.protocols import evaluate
from dkrlvoc.pipeline.job import Job
from dkrlvoc.tsv import read_tsv


def evaluate_method(job: Job) -> None:
    work = {key: job.settings[key] for key in ("spec", "method", "feature_sets", "protocols")}
    outcomes = evaluate(load_study(job.input.study), read_tsv(job.input.splits), workers=job.workers, **work)
    save_outcomes(outcomes, job.output.outcomes)
