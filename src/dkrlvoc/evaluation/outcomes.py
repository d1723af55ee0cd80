"""What one method did on one task in one round."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array, load_tree, save_tree
from dkrlvoc.datasets.tasks import Task
from dkrlvoc.evaluation.splits import Round

ACCEPT_ALL = "accept_all"
OK = "ok"
# With fewer patients than this, not even one in ten can be set aside as unusual.
MIN_CALIBRATION_PATIENTS = 9


@dataclass
class Outcome:
    task: str
    features: str
    protocol: str
    method: str
    repeat: int
    fold: str
    test_size: float | None
    status: str = OK
    note: str = ""
    # The tested rows of the cohort. `flagged` is 1 or 0, or NaN where no call can be made.
    rows: Array = field(default_factory=lambda: np.empty(0, dtype=int))
    scores: Array = field(default_factory=lambda: np.empty(0))
    p_values: Array = field(default_factory=lambda: np.empty(0))
    flagged: Array = field(default_factory=lambda: np.empty(0))
    n_train: int = 0
    n_train_patients: int = 0
    n_unseen_site: int = 0
    calibrated: bool = False
    params: dict[str, Any] = field(default_factory=dict)
    scoring: str = ""
    cv_score: float = np.nan
    search_seconds: float = 0.0
    fit_seconds: float = 0.0
    # Pairs of δ and the test F1 at that δ, the other parameters being those chosen.
    f1_by_reject: list[tuple[float, float]] = field(default_factory=list)

    def failed(self, reason: str) -> "Outcome":
        where = self.task, self.features, self.protocol, self.method, self.repeat, self.fold, self.test_size
        return Outcome(*where, status=f"failed: {reason}")


def why_not_evaluable(samples: pd.DataFrame, division: Round) -> str:
    is_target = samples["label"].isin(division.tasks[0].target).to_numpy()
    name = division.tasks[0].target_name
    if not is_target.any():
        return f"no usable sample is labelled {name}"
    if division.protocol == "strict" and division.test[is_target].all():
        return f"all {name} samples are from one patient or identical, so there is no new patient to test on"
    if (is_target & ~division.test).sum() < 2:
        return f"fewer than 2 {name} samples are left to train on"
    return "" if division.test[is_target].any() else f"the test set holds no {name} sample"


def blank_outcome(samples: pd.DataFrame, division: Round, task: Task, features: str, method: str) -> Outcome:
    """The outcome of accepting everything, for a method to fill in; or the reason why there can be none."""
    outcome = Outcome(
        task.name, features, division.protocol, method, division.repeat, division.fold, division.test_size
    )
    if reason := why_not_evaluable(samples, division):
        outcome.status = f"not evaluable: {reason}"
        return outcome
    trained = samples["label"].isin(task.target).to_numpy() & ~division.test
    outcome.n_train, outcome.n_train_patients = int(trained.sum()), samples["group"][trained].nunique()
    outcome.rows = np.flatnonzero(division.test & samples["label"].isin(task.target + task.outlier))
    outcome.scores, outcome.flagged = np.zeros(len(outcome.rows)), np.zeros(len(outcome.rows))
    outcome.p_values = np.full(len(outcome.rows), 1.0 if division.protocol == "strict" else np.nan)
    return outcome


_BY_ROW = ("rows", "scores", "p_values", "flagged")


def save_outcomes(outcomes: Iterable[Outcome], path: str | Path) -> None:
    records = [dict(vars(outcome)) for outcome in outcomes]
    # Thousands of small arrays would each cost an entry in the archive.
    sizes = [len(record["rows"]) for record in records]
    joined = {
        name: np.concatenate([np.empty(0, dtype=int), *(record.pop(name) for record in records)]) for name in _BY_ROW
    }
    save_tree(path, {"records": records, "ends": np.cumsum(sizes, dtype=int), "joined": joined})


def load_outcomes(path: str | Path) -> list[Outcome]:
    tree = load_tree(path)
    pieces = {name: np.split(values, tree["ends"]) for name, values in tree["joined"].items()}
    return [Outcome(**record | {name: pieces[name][i] for name in _BY_ROW}) for i, record in enumerate(tree["records"])]
