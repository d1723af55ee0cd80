"""95% intervals that resample patients, and paired differences between methods."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from dkrlvoc.arrays import Array
from dkrlvoc.selection.calibration import patient_means
from dkrlvoc.selection.folds import codes
from dkrlvoc.selection.metrics import auroc, decision_metrics

DRAWS = 1000
MIN_PATIENTS = 5
METRICS = ("auroc", "detection_rate", "false_alarm_rate", "f1")
# Bounds the draws-by-samples matrix of weights.
BATCH_VALUES = 4_000_000


@dataclass
class Tested:
    """One repeat's verdicts on samples, or on patients."""

    is_outlier: Array
    patients: Array
    scores: Array
    flagged: Array


def by_patient(tested: Tested, calls: Array) -> Tested:
    """A patient's mean score, and the call that their samples carry. A patient in both classes counts in each."""
    cases = codes(2 * tested.patients + tested.is_outlier)
    first = np.unique(cases, return_index=True)[1]
    return Tested(tested.is_outlier[first], tested.patients[first], patient_means(tested.scores, cases), calls[first])


def measure(tested: Tested, weights: Array | None = None) -> dict[str, Array]:
    """Every metric; each row of `weights` counts the samples anew. Without outliers, only the targets' remain."""
    weights = np.ones(len(tested.scores)) if weights is None else weights
    outlier, kept = tested.is_outlier, 1 - tested.flagged
    counts = weights @ np.column_stack([kept * ~outlier, kept * outlier, ~outlier, outlier])
    metrics = decision_metrics(*counts.T) | {"auroc": auroc(tested.scores, outlier, weights)}
    for name, values in metrics.items():
        lacks_calls = name != "auroc" and np.isnan(kept).any()
        lacks_outliers = name not in ("recall", "false_alarm_rate") and not outlier.any()
        if lacks_calls or lacks_outliers:
            metrics[name] = np.full_like(values, np.nan)
    return metrics


def patient_counts(tested: Tested) -> tuple[int, int]:
    """Among the targets, and among the outliers."""
    return len(np.unique(tested.patients[~tested.is_outlier])), len(np.unique(tested.patients[tested.is_outlier]))


def effective_patients(patients: Array) -> float:
    """Kish's: as many patients of equal size as would give an equally steady mean over these samples."""
    return float(len(patients) ** 2 / (np.bincount(patients) ** 2).sum())


def _stretch(n_patients: float) -> float:
    """How much too narrow resamples are: from few patients their variance is both too small and itself uncertain."""
    n = max(n_patients, MIN_PATIENTS - 1)
    return float(stdtrit(n - 1, 0.975) / ndtri(0.975) * np.sqrt(n / (n - 1)))


def resample(methods: dict[str, list[Tested]], rng: np.random.Generator) -> dict[str, dict[str, Array]]:
    """Each method's metrics, averaged over its repeats, on the same draws of patients. All tested the same rows."""
    first = next(iter(methods.values()))[0]
    patients = codes(first.patients)
    # 1 for patients with targets only, 2 with outliers only, 3 with both. Each stratum keeps its number.
    strata = (np.bincount(patients, ~first.is_outlier) > 0) + 2 * (np.bincount(patients, first.is_outlier) > 0)
    # Drawing the few who are in both classes among themselves would hardly vary them.
    strata[strata == 3] = 1 if (strata == 2).any() else 3
    parts: dict[str, list[list[Array]]] = {method: [] for method in methods}
    batch = max(1, BATCH_VALUES // len(patients))
    for start in range(0, DRAWS, batch):
        times = np.zeros((min(batch, DRAWS - start), len(strata)))
        for stratum in np.unique(strata):
            n = np.count_nonzero(strata == stratum)
            times[:, strata == stratum] = rng.multinomial(n, np.full(n, 1 / n), len(times))
        weights = times[:, patients]
        for method, repeats in methods.items():
            measured = [measure(tested, weights) for tested in repeats]
            parts[method].append([np.mean([metrics[name] for metrics in measured], axis=0) for name in METRICS])
    return {method: dict(zip(METRICS, np.hstack(batches), strict=True)) for method, batches in parts.items()}


def interval(draws: Array, n_patients: float) -> tuple[float, float]:
    """The middle 95% of the draws, stretched about their median for the effective number of patients."""
    low, middle, high = np.percentile(draws, [2.5, 50, 97.5])
    return float(middle + (low - middle) * _stretch(n_patients)), float(middle + (high - middle) * _stretch(n_patients))


def share_interval(draws: Array, n_patients: float) -> tuple[float, float]:
    """For AUROC and F1: stretched on the arcsine scale, on which a share varies as much near 0 or 1 as elsewhere."""
    angles = interval(np.arcsin(np.sqrt(draws.clip(0, 1))), n_patients)
    low, high = np.sin(np.clip(angles, 0, np.pi / 2)) ** 2
    return float(low), float(high)


def rate_interval(draws: Array, rate: float, n_samples: int, n_patients: float) -> tuple[float, float]:
    """Korn and Graubard's: the exact binomial interval of as many independent samples as would vary like the draws.

    Percentiles of the draws are far too narrow when only a few patients are flagged, or only a few are not.
    """
    if rate in (0, 1):
        size = float(n_patients)
    else:
        doubt = _stretch(n_patients) ** 2
        size = max(n_patients, rate * (1 - rate) / max(doubt * draws.var(), rate * (1 - rate) / n_samples))
    return widened_at_the_ends(binomial_interval(rate, size), n_patients)


def binomial_interval(rate: float, size: float) -> tuple[float, float]:
    """Clopper and Pearson's, for `size` independent trials."""
    flagged, kept = size * rate, size * (1 - rate)
    low = betaincinv(flagged, kept + 1, 0.025) if flagged else 0.0
    high = betaincinv(flagged + 1, kept, 0.975) if kept else 1.0
    return float(low), float(high)


def widened_at_the_ends(bounds: tuple[float, float], n_patients: float) -> tuple[float, float]:
    """No result is surer than a perfect one, for which all draws agree and the exact binomial bound takes over."""
    least = 0.025 ** (1 / n_patients)
    return min(bounds[0], least), max(bounds[1], 1 - least)
