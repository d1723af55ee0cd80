"""A dataset's result tables, from the outcomes of its methods."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.study import Study
from dkrlvoc.evaluation import intervals
from dkrlvoc.evaluation.confounding import Matching
from dkrlvoc.evaluation.intervals import Tested
from dkrlvoc.evaluation.outcomes import ACCEPT_ALL, OK, Outcome, joined
from dkrlvoc.evaluation.splits import random_stream
from dkrlvoc.lists import group_by
from dkrlvoc.methods.registry import GUIDED
from dkrlvoc.selection.calibration import patient_means
from dkrlvoc.selection.folds import codes

KEY = ["task", "features", "protocol", "method", "repeat"]
METRICS = ["f1", "precision", "recall", "gmean", "accuracy", "detection_rate", "false_alarm_rate", "auroc"]
COUNTS = [
    "n_target",
    "n_outlier",
    "n_target_patients",
    "n_outlier_patients",
    "n_train",
    "n_train_patients",
    "n_unseen_site",
]
INTERVAL_COLUMNS = [
    "task", "features", "protocol", "method", "level", "metric", "estimate", "low", "high",
    "difference", "difference_low", "difference_high", "status",
]  # fmt: skip
REFERENCE_METHOD = "dkrlvoc"


def grouped(outcomes: Iterable[Outcome], names: Sequence[str]) -> dict[tuple[Any, ...], list[Outcome]]:
    return group_by(outcomes, lambda outcome: tuple(getattr(outcome, name) for name in names))


def _key(outcome: Outcome, names: Sequence[str] = (*KEY, "fold")) -> dict[str, Any]:
    return {name: getattr(outcome, name) for name in names}


class Pooler:
    """Joins the folds of one repeat into verdicts on samples and on patients."""

    def __init__(self, study: Study) -> None:
        samples = study.cohort.samples
        self.patients = codes(samples["group"].to_numpy(str))
        self.is_outlier = {task.name: samples["label"].isin(task.outlier).to_numpy() for task in study.tasks}

    def verdicts(self, folds: list[Outcome]) -> dict[str, Tested]:
        """Empty unless every fold has a result: the folds that happened to work would be a biased sample."""
        if not any(len(fold.rows) for fold in folds) or not all(fold.has_result for fold in folds):
            return {}
        rows, scores, flagged, calls = (
            joined(folds, name) for name in ("rows", "scores", "flagged", "patient_flagged")
        )
        order = rows.argsort()
        tested = Tested(
            self.is_outlier[folds[0].task][rows[order]], self.patients[rows[order]], scores[order], flagged[order]
        )
        return {"sample": tested, "patient": intervals.by_patient(tested, calls[order])}


def _by_covariates(folds: list[Outcome], matching: Matching, patients: Array, level: str) -> dict[str, float]:
    rows, scores = joined(folds, "rows"), joined(folds, "scores")
    doubted = [row for fold in folds for row, doubt in zip(fold.rows, fold.doubts, strict=False) if doubt]
    if level == "sample":
        return {"n_uncovered": len(doubted), "auroc_matched": matching.auroc(rows, scores)}
    # A patient has the covariates of their first sample.
    cases = codes(2 * patients[rows] + matching.is_outlier[rows])
    first = pd.Series(rows).groupby(cases).min().to_numpy()
    matched = matching.auroc(first, patient_means(scores, cases))
    return {"n_uncovered": len(set(patients[doubted])), "auroc_matched": matched}


def metrics_table(study: Study, outcomes: list[Outcome]) -> pd.DataFrame:
    pooler, records = Pooler(study), []
    matchings = {task.name: Matching(study, task) for task in study.tasks}
    for folds in grouped(outcomes, [*KEY, "test_size"]).values():
        folds = [fold for fold in folds if len(fold.rows) or not fold.has_result] or folds
        verdicts = pooler.verdicts(folds)
        worst = min(folds, key=lambda fold: (len(fold.rows) > 0, fold.status == OK))
        for level in ("sample", "patient"):
            record = _key(folds[0], [*KEY, "test_size"]) | {"level": level, "status": worst.status}
            record["calibrated"] = all(fold.calibrated for fold in folds)
            record["note"] = "; ".join(dict.fromkeys(fold.note for fold in folds if fold.note))
            if tested := verdicts.get(level):
                record |= {name: float(value) for name, value in intervals.measure(tested).items()}
                counts = (~tested.is_outlier).sum(), tested.is_outlier.sum(), *intervals.patient_counts(tested)
                training = min(fold.n_train for fold in folds), min(fold.n_train_patients for fold in folds)
                record |= dict(
                    zip(COUNTS, (*counts, *training, sum(fold.n_unseen_site for fold in folds)), strict=True)
                )
                record |= _by_covariates(folds, matchings[folds[0].task], pooler.patients, level)
                if record["method"] == GUIDED:
                    record["n_labelled_patients"] = min(fold.n_labelled_patients for fold in folds)
                if worst.status == OK and np.isnan(tested.flagged).any():
                    record |= {"calibrated": False, "status": "no calls: too few training patients to call a patient"}
                elif worst.status == OK and not tested.is_outlier.any():
                    record["status"] = "no outliers: only false alarms can be measured"
            records.append(record)
    columns = [*KEY, "test_size", "level", *METRICS, *COUNTS, "calibrated", "status", "note"]
    table = pd.DataFrame(records, columns=[*columns, "n_uncovered", "auroc_matched", "n_labelled_patients"])
    return table.astype(dict.fromkeys([*COUNTS, "n_uncovered", "n_labelled_patients"], "Int64"))


def interval_records(methods: dict[str, list[Tested]], seed: int) -> Iterator[dict[str, Any]]:
    first = next(iter(methods.values()))[0]
    targets, outliers = intervals.patient_counts(first)
    enough = targets >= intervals.MIN_PATIENTS and not 0 < outliers < intervals.MIN_PATIENTS
    draws = intervals.resample(methods, random_stream(seed, "bootstrap")) if enough else {}
    measured = {method: [intervals.measure(tested) for tested in repeats] for method, repeats in methods.items()}
    # The patient of each sample that a rate rests on.
    behind = {"detection_rate": first.patients[first.is_outlier], "false_alarm_rate": first.patients[~first.is_outlier]}
    effective = {metric: intervals.effective_patients(owners) for metric, owners in behind.items() if len(owners)}
    for metric in intervals.METRICS:
        estimates = {method: float(np.mean([one[metric] for one in repeats])) for method, repeats in measured.items()}
        for method, estimate in estimates.items():
            if np.isnan(estimate):
                continue
            record: dict[str, Any] = {"method": method, "metric": metric, "estimate": estimate}
            record["status"] = OK if enough else f"no interval: fewer than {intervals.MIN_PATIENTS} patients in a class"
            record["difference"] = estimate - estimates.get(REFERENCE_METHOD, np.nan)
            if enough:
                own, n_patients = draws[method][metric], effective.get(metric, min(effective.values()))
                bounds = intervals.share_interval(own, n_patients)
                if method == ACCEPT_ALL and np.ptp(own) == 0:
                    bounds = estimate, estimate
                elif metric in behind:
                    bounds = intervals.rate_interval(own, estimate, len(behind[metric]), n_patients)
                elif metric == "auroc":
                    bounds = intervals.widened_at_the_ends(bounds, min(targets, outliers))
                record["low"], record["high"] = bounds
                if REFERENCE_METHOD in draws:
                    paired = intervals.interval(own - draws[REFERENCE_METHOD][metric], n_patients)
                    record["difference_low"], record["difference_high"] = np.clip(paired, -1, 1)
            yield record


def intervals_table(study: Study, outcomes: list[Outcome], seed: int) -> pd.DataFrame:
    """For every protocol but `paper`: means over repeats, with intervals and differences from DKRLVOC."""
    pooler, records = Pooler(study), []
    held_out = (outcome for outcome in outcomes if outcome.protocol != "paper")
    for group in grouped(held_out, KEY[:3]).values():
        pooled = {
            method: [pooler.verdicts(folds) for folds in grouped(own, ["repeat"]).values()]
            for (method,), own in grouped(group, ["method"]).items()
        }
        found: list[dict[str, Any]] = []
        for level in ("sample", "patient"):
            methods = {
                method: [verdicts[level] for verdicts in repeats] for method, repeats in pooled.items() if all(repeats)
            }
            # With one sample a patient the two levels are the same, and so is their resampling.
            if methods and (level == "sample" or len(set(pooler.patients)) < len(pooler.patients)):
                found = list(interval_records(methods, seed))
            records += [_key(group[0], KEY[:3]) | {"level": level} | record for record in found]
    return pd.DataFrame(records, columns=INTERVAL_COLUMNS)


def predictions_table(study: Study, outcomes: list[Outcome]) -> pd.DataFrame:
    sizes = [len(outcome.rows) for outcome in outcomes]
    keys = pd.DataFrame([_key(outcome) for outcome in outcomes], columns=[*KEY, "fold"])

    samples = study.cohort.samples[["sample", "label", "group"]].iloc[joined(outcomes, "rows")]
    table = pd.concat([part.reset_index(drop=True) for part in (keys.loc[keys.index.repeat(sizes)], samples)], axis=1)
    reasons = pd.Series([doubt for one in outcomes for doubt in one.doubts or [""] * len(one.rows)], dtype=str)
    return table.assign(
        anomaly_score=joined(outcomes, "scores"),
        p_value=joined(outcomes, "p_values"),
        flagged=pd.array(joined(outcomes, "flagged").astype(float), dtype="boolean"),
        patient_flagged=pd.array(joined(outcomes, "patient_flagged").astype(float), dtype="boolean"),
        patient_p_value=joined(outcomes, "patient_p_values"),
        calibrated=np.repeat([outcome.calibrated for outcome in outcomes], sizes).astype(bool) & (reasons == ""),
        reason=reasons,
    )


def _fitted(outcomes: list[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.scoring]


def parameters_table(outcomes: list[Outcome]) -> pd.DataFrame:
    def cell(value: Any) -> Any:
        return json.dumps(value) if isinstance(value, list | dict | None) else value

    columns = [*KEY, "fold", "scoring", "cv_score"]
    records = [
        _key(outcome, columns) | {name: cell(value) for name, value in outcome.params.items()}
        for outcome in _fitted(outcomes)
    ]
    return pd.DataFrame(records, dtype=object) if records else pd.DataFrame(columns=columns)


def timings_table(outcomes: list[Outcome]) -> pd.DataFrame:
    columns = [*KEY, "fold", "n_train", "search_seconds", "fit_seconds"]
    return pd.DataFrame([_key(outcome, columns) for outcome in _fitted(outcomes)], columns=columns)


def reject_sweep_table(outcomes: list[Outcome]) -> pd.DataFrame:
    records = [
        _key(outcome, KEY) | {"reject": reject, "f1": f1} for outcome in outcomes for reject, f1 in outcome.f1_by_reject
    ]
    return pd.DataFrame(records, columns=[*KEY, "reject", "f1"])
