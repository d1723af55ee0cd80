"""A dataset's result tables, from all its methods."""

from dataclasses import replace

import pandas as pd

from dkrlvoc.config.settings import Sweep
from dkrlvoc.datasets.study import Study
from dkrlvoc.datasets.tasks import pooled_tasks
from dkrlvoc.evaluation import tables
from dkrlvoc.evaluation.confounding import confounding_table
from dkrlvoc.evaluation.deviations import deviations_table
from dkrlvoc.evaluation.f1_table import f1_table
from dkrlvoc.evaluation.left_out import left_out_table
from dkrlvoc.evaluation.outcomes import Outcome, accepting_all
from dkrlvoc.evaluation.splits import rounds
from dkrlvoc.evaluation.subgroups import subgroups_table


def all_outcomes(
    study: Study,
    fitted: list[Outcome],
    fitted_as: dict[str, str],
    splits: pd.DataFrame,
    protocols: list[str],
    sweep: Sweep | None,
) -> list[Outcome]:
    """Every method's, and those of accepting everything, in one order however the jobs were divided."""
    outcomes = [
        outcome if name == source else replace(outcome, method=name, note=f"the same model as {source}, fitted once")
        for name, source in fitted_as.items()
        for outcome in fitted
        if outcome.method == source
    ]
    for protocol in [*protocols, "sweep"] if sweep else protocols:
        for division in rounds(study, splits, protocol, sweep):
            outcomes += accepting_all(study, division)
    tasks, sets = [task.name for task in study.tasks], list(study.cohort.features)
    return sorted(outcomes, key=lambda one: (tasks.index(one.task), sets.index(one.features), one.protocol))


def dataset_tables(study: Study, everything: list[Outcome], seed: int) -> dict[str, pd.DataFrame]:
    """By the names of their files."""
    outcomes = [outcome for outcome in everything if outcome.test_size is None]
    metrics = tables.metrics_table(study, everything)
    swept = metrics["test_size"].notna()
    predictions = tables.predictions_table(study, outcomes)
    mark = {"note": "synthetic data"} if study.cohort.recipe.get("synthetic") else {}
    return {
        "metrics": metrics[~swept].drop(columns="test_size"),
        "intervals": tables.intervals_table(study, outcomes, seed),
        "parameters": tables.parameters_table(outcomes),
        "timings": tables.timings_table(outcomes),
        "f1_by_reject": tables.reject_sweep_table(outcomes),
        "f1_by_test_size": metrics[swept].query("level == 'sample'")[[*tables.KEY, "test_size", "f1", "status"]],
        "predictions": predictions,
        "subgroups": subgroups_table(study, predictions).assign(**mark),
        "confounding": confounding_table(study).assign(**mark),
        "left_out": left_out_table(study, outcomes, seed).assign(**mark),
        "deviations": deviations_table(study, study.headline_set).assign(**mark),
    }


def f1_file(study: Study, metrics: pd.DataFrame, features: str, protocol: str) -> pd.DataFrame:
    rows = metrics[(metrics["features"] == features) & (metrics["protocol"] == protocol)]
    table = f1_table(rows, rows["task"].isin(pooled_tasks(study.tasks))).for_file() if len(rows) else rows[["task"]]
    return table.rename(columns={"task": "task (synthetic data)"}) if study.cohort.recipe.get("synthetic") else table
