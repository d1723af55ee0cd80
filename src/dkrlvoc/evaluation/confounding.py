"""Whether a task's targets and outliers differ in a covariate, and the AUROC between like people."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, kolmogorov

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.study import Study
from dkrlvoc.datasets.tasks import Task
from dkrlvoc.evaluation.design import is_missing
from dkrlvoc.evaluation.intervals import MIN_PATIENTS

COLUMNS = ["task", "covariate", "differs", "unmatched", "confounded", "statement"]
# Numbers are alike within this many SD: about four years in a cohort of all adult ages.
CALIPER = 0.25
# The classes differ if their distributions are this far apart, and further than chance would put them.
DISTANCE, SIGNIFICANCE = 0.1, 0.05
# A result is confounded if this share of the outliers has no like target.
UNMATCHED = 0.2
# Matching compares every pair, so a large cohort is sampled.
MOST_MATCHED = 1500


def _is_number(values: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(values)


def _known(values: pd.Series) -> pd.Series:
    return values[~is_missing(values)]


def _compare_numbers(targets: pd.Series, outliers: pd.Series) -> tuple[float, float, float, str]:
    """Kolmogorov and Smirnov's distance, its p-value, the share without a like target, and the gist in words."""
    ours, theirs = np.sort(targets), np.sort(outliers)
    both = np.concatenate([ours, theirs])
    distance = np.abs(ours.searchsorted(both, "right") / len(ours) - theirs.searchsorted(both, "right") / len(theirs))
    p = kolmogorov(distance.max() * np.sqrt(len(ours) * len(theirs) / len(both)))
    reach = CALIPER * both.std()
    alone = ours.searchsorted(theirs - reach) == ours.searchsorted(theirs + reach, "right")
    average, name = (np.mean, "mean") if len(np.unique(both)) <= 2 else (np.median, "median")
    return distance.max(), p, alone.mean(), f"{name} {average(theirs):.3g} against {average(ours):.3g}"


def _compare_levels(targets: pd.Series, outliers: pd.Series) -> tuple[float, float, float, str]:
    """The same for a category, by total variation and the chi-squared test."""
    table = pd.concat([targets.value_counts(), outliers.value_counts()], axis=1).fillna(0).sort_index()
    counts = table.to_numpy()
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    p = chdtrc(max(len(counts) - 1, 1), ((counts - expected) ** 2 / expected).sum())
    ours, theirs = (counts / counts.sum(axis=0)).T
    most = (theirs - ours).argmax()
    gist = f"{theirs[most]:.0%} against {ours[most]:.0%} are '{table.index[most]}'"
    return np.abs(theirs - ours).sum() / 2, p, theirs[ours == 0].sum(), gist


def _verdict(name: str, targets: pd.Series, outliers: pd.Series) -> dict[str, Any]:
    compare = _compare_numbers if _is_number(targets) else _compare_levels
    distance, p, unmatched, gist = compare(targets, outliers)
    differs = bool(distance > DISTANCE and p < SIGNIFICANCE) or unmatched == 1
    confounded = differs and unmatched >= UNMATCHED
    statement = f"Outliers and targets differ in {name}: {gist}." if differs else ""
    if confounded:
        statement += (
            f" The result is confounded: {unmatched:.0%} of the outliers have no target of like {name}, so its effect"
            " cannot be told from that of the disease."
        )
    return dict(zip(COLUMNS[1:], (name, bool(differs), unmatched, bool(confounded), statement), strict=True))


def _verdicts(study: Study, task: Task) -> list[dict[str, Any]]:
    samples, covariates = study.cohort.samples, study.cohort.covariates
    # Each patient counts once in a class, however many samples they gave.
    targets, outliers = (
        samples["group"][samples["label"].isin(labels)].drop_duplicates().index
        for labels in (task.target, task.outlier)
    )
    classes = [(name, _known(covariates[name][targets]), _known(covariates[name][outliers])) for name in covariates]
    return [_verdict(name, ours, theirs) for name, ours, theirs in classes if len(ours) and len(theirs)]


def confounding_table(study: Study) -> pd.DataFrame:
    records = [{"task": task.name} | verdict for task in study.tasks for verdict in _verdicts(study, task)]
    return pd.DataFrame(records, columns=COLUMNS)


class Matching:
    """Each of a task's outliers, with the targets that are like it in the covariates."""

    def __init__(self, study: Study, task: Task) -> None:
        labels, covariates = study.cohort.samples["label"], study.cohort.covariates
        verdicts, rng = _verdicts(study, task), np.random.default_rng(0)
        targets, outliers = (np.flatnonzero(labels.isin(names)) for names in (task.target, task.outlier))
        self.is_outlier, self.pairs = labels.isin(task.outlier).to_numpy(), (targets[:0], outliers[:0])
        if not verdicts:
            return
        # Every patient's first sample is drawn before anybody's second.
        turns = study.cohort.samples.groupby(["group", self.is_outlier]).cumcount().to_numpy() + rng.random(len(labels))
        targets, outliers = (rows[turns[rows].argsort()[:MOST_MATCHED]] for rows in (targets, outliers))
        alike = {one["covariate"]: self._alike(covariates[one["covariate"]], outliers, targets) for one in verdicts}
        matched = np.logical_and.reduce(list(alike.values()))
        # Dozens of small sites leave few people alike in everything. What differs between the classes matters most.
        differing = [alike[one["covariate"]] for one in verdicts if one["differs"]]
        if differing and matched.any(axis=1).mean() < 0.5:
            matched = np.logical_and.reduce(differing)
        first, second = np.nonzero(matched)
        self.pairs = outliers[first], targets[second]

    @staticmethod
    def _alike(values: pd.Series, outliers: Array, targets: Array) -> Array:
        if not _is_number(values):
            codes = np.where(values == "", np.nan, pd.factorize(values)[0])
            return codes[outliers, None] == codes[targets]
        numbers = values.to_numpy(float)
        return np.abs(numbers[outliers, None] - numbers[targets]) <= CALIPER * np.nanstd(numbers[[*outliers, *targets]])

    def auroc(self, rows: Array, scores: Array) -> float:
        """The share of its like targets that an outlier scores above, averaged. NaN if too few have any."""
        by_row = np.full(len(self.is_outlier), np.nan)
        by_row[rows] = scores
        wins = (np.sign(by_row[self.pairs[0]] - by_row[self.pairs[1]]) + 1) / 2
        outliers = self.pairs[0][~np.isnan(wins)]
        won, compared = np.bincount(outliers, wins[~np.isnan(wins)]), np.bincount(outliers)
        if np.count_nonzero(compared) < MIN_PATIENTS:
            return np.nan
        return float(np.mean(won[compared > 0] / compared[compared > 0]))
