"""What one method did on one task in one round."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from dkrlvoc.arrays import Array, load_tree, save_tree
from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.study import Study
from dkrlvoc.evaluation.design import usable_labels
from dkrlvoc.evaluation.splits import NEW_SITE, Round
from dkrlvoc.selection.gaps import TOO_EMPTY

ACCEPT_ALL = "accept_all"
OK = "ok"
# `new_site` again, with local controls. Each repeat draws them anew.
ADAPTED, ADAPTED_REPEATS = "new_site_adapted", range(1, 6)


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
    # The same for each row's patient. A patient in both classes has a call in each.
    patient_p_values: Array = field(default_factory=lambda: np.empty(0))
    patient_flagged: Array = field(default_factory=lambda: np.empty(0))
    n_train: int = 0
    n_train_patients: int = 0
    n_unseen_site: int = 0
    calibrated: bool = False
    # For each row, why the training targets do not cover its covariates, if so. Empty if they cover every row's.
    doubts: list[str] = field(default_factory=list)
    params: dict[str, Any] = field(default_factory=dict)
    scoring: str = ""
    cv_score: float = np.nan
    search_seconds: float = 0.0
    fit_seconds: float = 0.0
    # Pairs of δ and the test F1 at that δ, the other parameters being those chosen.
    f1_by_reject: list[tuple[float, float]] = field(default_factory=list)
    # Of `guided`: the outlier patients that it learnt from, and for each label what changes if it learns without it.
    n_labelled_patients: int = 0
    left_out: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def has_result(self) -> bool:
        """Even if that is empty, as at a site with nobody of this task."""
        return len(self.rows) > 0 or self.status == OK

    def without_result(self, status: str) -> "Outcome":
        where = self.task, self.features, self.protocol, self.method, self.repeat, self.fold, self.test_size
        return Outcome(*where, status=status)


def why_not_evaluable(is_target: Array, division: Round) -> str:
    name = division.tasks[0].target_name
    if not is_target.any():
        return f"no usable sample is labelled {name}"
    if division.protocol == "strict" and division.test[is_target].all():
        return f"all {name} samples are from one patient or identical, so there is no new patient to test on"
    if (is_target & division.train).sum() < 2:
        return f"fewer than 2 {name} samples are left to train on"
    # The sites are pooled, so one of them may have outliers only.
    if not division.test[is_target].any() and division.protocol != NEW_SITE:
        return f"the test set holds no {name} sample"
    return ""


def note_on_gaps(cohort: Cohort, labels: Array, wanted: tuple[str, ...]) -> str:
    """`labels` are the `usable_labels`."""
    count = np.count_nonzero((labels == "") & cohort.samples["label"].isin(wanted))
    return f"a sample is left out if {TOO_EMPTY}: {count:,} here" if count else ""


def blank_outcomes(cohort: Cohort, division: Round, features: str, method: str) -> list[Outcome]:
    """For each task the outcome of accepting everything, for a method to fill in; or why there can be none."""
    labels = usable_labels(cohort, features)
    is_target = np.isin(labels, division.tasks[0].target)
    where = features, division.protocol, method, division.repeat, division.fold, division.test_size
    if reason := why_not_evaluable(is_target, division):
        return [Outcome(task.name, *where, status=f"not evaluable: {reason}") for task in division.tasks]
    trained, outcomes = cohort.samples["group"][is_target & division.train], []
    for task in division.tasks:
        outcome = Outcome(task.name, *where, n_train=len(trained), n_train_patients=trained.nunique())
        outcome.note = note_on_gaps(cohort, labels, task.target + task.outlier)
        outcome.rows = np.flatnonzero(division.test & np.isin(labels, task.target + task.outlier))
        outcome.scores = outcome.flagged = outcome.patient_flagged = np.zeros(len(outcome.rows))
        p_value = np.nan if division.protocol == "paper" else 1.0
        outcome.p_values = outcome.patient_p_values = np.full(len(outcome.rows), p_value)
        outcomes.append(outcome)
    return outcomes


def accepting_all(study: Study, division: Round) -> list[Outcome]:
    """The baseline's outcomes in one round, for every task and feature set."""
    cohort = study.cohort
    blanks = [blank for features in cohort.features for blank in blank_outcomes(cohort, division, features, ACCEPT_ALL)]
    return blanks + adapted_copies(blanks)


def adapted_copies(outcomes: list[Outcome]) -> list[Outcome]:
    """Of the outcomes under `new_site`, one for each repeat of adapting. They add no fit to the tables."""
    unadapted = [outcome for outcome in outcomes if outcome.protocol == NEW_SITE]
    return [
        replace(one, protocol=ADAPTED, repeat=repeat, scoring="") for one in unadapted for repeat in ADAPTED_REPEATS
    ]


_BY_ROW = ("rows", "scores", "p_values", "flagged", "patient_p_values", "patient_flagged")


def joined(outcomes: list[Outcome], name: str) -> Array:
    """One of the fields by row, end to end."""
    return np.concatenate([np.empty(0, dtype=int), *(getattr(outcome, name) for outcome in outcomes)])


def save_outcomes(outcomes: list[Outcome], path: str | Path) -> None:
    # Thousands of small arrays would each cost an entry in the archive.
    records = [{name: value for name, value in vars(one).items() if name not in _BY_ROW} for one in outcomes]
    ends = np.cumsum([len(outcome.rows) for outcome in outcomes], dtype=int)
    save_tree(path, {"records": records, "ends": ends, "joined": {name: joined(outcomes, name) for name in _BY_ROW}})


def load_outcomes(path: str | Path) -> list[Outcome]:
    tree = load_tree(path)
    pieces = {name: np.split(values, tree["ends"]) for name, values in tree["joined"].items()}
    return [Outcome(**record | {name: pieces[name][i] for name in _BY_ROW}) for i, record in enumerate(tree["records"])]
