"""A dataset's result tables, from all its methods."""

from dataclasses import replace
from pathlib import Path

from dkrlvoc.datasets.study import Study, load_study
from dkrlvoc.evaluation import tables
from dkrlvoc.evaluation.deviations import deviations_table
from dkrlvoc.evaluation.outcomes import Outcome, accepting_all, load_outcomes
from dkrlvoc.evaluation.splits import rounds
from dkrlvoc.pipeline.job import Job
from dkrlvoc.tsv import read_tsv, write_tsv


def _outcomes(job: Job, study: Study) -> list[Outcome]:
    """Every method's, and those of accepting everything, in one order however the jobs were divided."""
    spec, splits = job.settings["spec"], read_tsv(job.input.splits)
    fitted = [outcome for path in job.input.outcomes for outcome in load_outcomes(path)]
    outcomes = [
        outcome if name == source else replace(outcome, method=name, note=f"the same model as {source}, fitted once")
        for name, source in job.settings["fitted_as"].items()
        for outcome in fitted
        if outcome.method == source
    ]
    protocols = spec["protocols"] + ["sweep"] * bool(spec["test_size_sweep"])
    for division in (division for protocol in protocols for division in rounds(study, splits, protocol, spec)):
        outcomes += accepting_all(study, division)
    tasks, sets = [task.name for task in study.tasks], list(study.cohort.features)
    return sorted(outcomes, key=lambda one: (tasks.index(one.task), sets.index(one.features), one.protocol))


def tabulate(job: Job) -> None:
    study = load_study(job.input.study)
    everything = _outcomes(job, study)
    outcomes = [outcome for outcome in everything if outcome.test_size is None]
    metrics = tables.metrics_table(study, everything)
    swept = metrics["test_size"].notna()
    results = {
        "metrics": metrics[~swept].drop(columns="test_size"),
        "intervals": tables.intervals_table(study, outcomes, job.settings["spec"]["seed"]),
        "parameters": tables.parameters_table(outcomes),
        "timings": tables.timings_table(outcomes),
        "f1_by_reject": tables.reject_sweep_table(outcomes),
        "f1_by_test_size": metrics.loc[
            swept & (metrics["level"] == "sample"), [*tables.KEY, "test_size", "f1", "status"]
        ],
    }
    for path in map(Path, job.output.tables):
        write_tsv(results[path.stem], path)
    write_tsv(tables.predictions_table(study, outcomes), job.output.predictions)

    synthetic = study.cohort.recipe.get("synthetic")
    job.ledger.clear(Path(job.output.f1[0]).parent)
    for (features, protocol), path in zip(job.settings["f1"], job.output.f1, strict=True):
        rows = metrics[~swept & (metrics["features"] == features) & (metrics["protocol"] == protocol)]
        table = tables.f1_table(rows) if len(rows) else rows[["task"]]
        write_tsv(table.rename(columns={"task": "task (synthetic data)"} if synthetic else {}), path, "%.2f")
    features = (
        job.settings["features"]
        if job.settings["features"] in study.cohort.features
        else next(iter(study.cohort.features))
    )
    deviations = deviations_table(study, features)
    write_tsv(deviations.assign(note="synthetic data") if synthetic else deviations, job.output.deviations)
