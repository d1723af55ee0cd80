"""Names and numbers as the reader sees them."""

from collections.abc import Iterable
from math import isnan

from dkrlvoc.report.results import Dataset, Result

MISSING = "–"
METHOD_NAMES = {
    "ocrf": "OCRF", "naive_parzen": "Naive Parzen", "kmeans": "k-means", "nn": "1-NN", "knn": "k-NN",
    "autoencoder": "Auto-encoder", "pca": "PCA", "mst": "MST", "kcenters": "k-centers", "mpm": "MPM", "lpdd": "LPDD",
    "ocsvm": "OCSVM", "svdd": "SVDD", "ockelm": "OCKELM", "vockelm": "VOCKELM", "mlockelm": "ML-OCKELM",
    "dkrlvoc": "DKRLVOC", "ocelm": "OCELM", "deviation": "Deviation", "ensemble": "Ensemble",
    "guided": "Guided", "accept_all": "Accept all",
}  # fmt: skip
METRIC_NAMES = {
    "detection_rate": "Detected", "false_alarm_rate": "False alarms", "auroc": "AUROC", "f1": "F1",
    "accuracy": "Accuracy", "gmean": "G-mean", "precision": "Precision", "recall": "Recall",
}  # fmt: skip
MAIN_METRICS = ("detection_rate", "false_alarm_rate", "auroc")
HEADLINE_METRICS = (*MAIN_METRICS, "f1")


def method_name(method: str) -> str:
    return METHOD_NAMES.get(method, method)


def listed(items: Iterable[str], last: str = "and") -> str:
    *others, final = items
    return f"{', '.join(others)} {last} {final}" if others else final


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def share(value: float) -> str:
    """A setting, such as `reject`, as an exact percentage."""
    return f"{100 * value:g}%"


def patient(dataset: Dataset) -> str:
    """What the strict protocol kept apart. It can vouch for patients only where the data name them."""
    return "patient" if dataset.facts.names_patients else dataset.facts.cut_from or dataset.facts.unit


def side_name(dataset: Dataset, side: str) -> str:
    """What the headline task's `target` or `outlier` labels are called together."""
    labels = dataset.tasks[dataset.headline.task][side]
    named = (name for name, members in dataset.facts.classes.items() if members == labels)
    return next(named, listed(labels, "or") if 0 < len(labels) <= 3 else side)


def level_name(dataset: Dataset, level: str) -> str:
    return "patient" if level == "patient" else dataset.facts.unit


def cases(dataset: Dataset, result: Result, side: str) -> str:
    """Such as "40 benign patients"."""
    return counted(result[f"n_{side}"], f"{side_name(dataset, side)} {level_name(dataset, result['level'])}")


def subject(dataset: Dataset) -> str:
    """The dataset with its headline's task and feature set."""
    return f"{dataset.title}: {dataset.headline.task}, {dataset.headline.features} features"


def number(value: float, metric: str, signed: bool = False) -> str:
    """AUROC on its own scale; all else in percent, without the sign."""
    if isnan(value):
        return MISSING
    digits = 2 if metric.startswith("auroc") else 0 if metric.endswith("_rate") else 1
    scaled = value if metric.startswith("auroc") else 100 * value
    rounded = round(scaled, digits) + 0.0
    # A rate or a difference that is not quite none or all must not read so.
    if (signed or not digits) and rounded in (0, 100) and abs(rounded - scaled) > 1e-9:
        rounded, digits = round(scaled, digits + 1) + 0.0, digits + 1
    return f"{rounded:{'+' if signed and rounded else ''}.{digits}f}"


def signed(z: float) -> str:
    return MISSING if isnan(z) else f"{round(z, 1) + 0.0:+.1f}".replace("-", "−")


def estimate(result: Result, metric: str) -> str:
    text = number(result[metric], metric)
    return text + "%" if metric.endswith("_rate") and text != MISSING else text


def interval(result: Result, metric: str, of_difference: bool = False) -> str:
    """Empty where there is none, or where all resamples agreed, which would read as certainty."""
    low, high = result.bounds(metric, "difference_" if of_difference else "")
    if isnan(low) or low == high:
        return ""
    if metric.endswith("_rate") and not of_difference:
        return f"{100 * low:.0f} to {100 * high:.0f}"
    return f"{number(low, metric, of_difference)} to {number(high, metric, of_difference)}"


def among(datasets: list[Dataset]) -> str:
    if len(datasets) == 1:
        return datasets[0].title
    synthetic = sum(dataset.synthetic for dataset in datasets)
    return f"{len(datasets)} datasets" + (f" ({synthetic} synthetic)" if synthetic else "")
