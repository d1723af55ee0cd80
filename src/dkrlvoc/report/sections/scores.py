"""ROC curves and score distributions."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from dkrlvoc.arrays import Array
from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.report import canvas, words
from dkrlvoc.report.blocks import Block, Figure, Section, Text, introduced, per_dataset
from dkrlvoc.report.results import Dataset, Results
from dkrlvoc.tsv import read_tsv

FALSE_ALARMS = np.linspace(0, 1, 501)


def roc_curve(scores: Array, is_outlier: Array) -> Array:
    """The detection rate at each of FALSE_ALARMS. Tied scores give a slope, so the area beneath is the AUROC."""
    _, ranks = np.unique(-scores, return_inverse=True)
    alarms, detected = (
        np.append(0, np.bincount(ranks, side).cumsum() / side.sum()) for side in (~is_outlier, is_outlier)
    )
    return np.interp(FALSE_ALARMS, alarms, detected)


def _draw_roc(panel: Axes, dataset: Dataset, rows: pd.DataFrame) -> None:
    entries = []
    for method, colour in zip(dataset.headline_methods, (canvas.GREEN, "black"), strict=False):
        result = dataset.result(method=method)
        if method == ACCEPT_ALL or np.isnan(result["auroc"]):
            continue
        repeats = rows[rows["method"] == method].groupby("repeat")
        curves = [roc_curve(own["anomaly_score"].to_numpy(), own["is_outlier"].to_numpy()) for _, own in repeats]
        (line,) = panel.plot(
            100 * np.append(0, FALSE_ALARMS), 100 * np.append(0, np.mean(curves, axis=0)), color=colour
        )
        panel.plot(100 * result["false_alarm_rate"], 100 * result["detection_rate"], "o", color=colour)
        entries.append((line, f"{words.method_name(method)}, AUROC {words.estimate(result, 'auroc')}"))
    entries.append((panel.plot([0, 100], [0, 100], ":", color=canvas.GREY)[0], "Chance"))
    panel.set(xlim=(-2, 102), ylim=(-2, 102), xlabel="False alarms (%)", ylabel="Detected (%)")
    canvas.legend(panel, entries, loc="lower right")


def _draw_scores(panel: Axes, dataset: Dataset, rows: pd.DataFrame) -> None:
    rows = rows[rows["repeat"] == rows["repeat"].min()]
    edges = np.histogram_bin_edges(rows["anomaly_score"], 24)
    entries: list[tuple[Artist, str]] = []
    for side, colour in (("target", canvas.BLUE), ("outlier", canvas.ORANGE)):
        if len(own := rows["anomaly_score"][rows["is_outlier"] == (side == "outlier")]):
            shares = 100 * np.histogram(own, edges)[0] / len(own)
            name = canvas.shortened(words.side_name(dataset, side), 16)
            label = side if name == side else f"{name} ({side})"
            entries.append((panel.stairs(shares, edges, fill=True, fc=(colour, 0.3), ec=colour, lw=1.2), label))
    if dataset.headline.protocol == "strict" and rows["flagged"].notna().all():
        line = panel.axvline(-np.log(dataset.fitting.reject), color="black", linestyle="--", linewidth=1)
        entries.append((line, "flagged from about here"))
    panel.set_xlabel(f"Score of {words.method_name(dataset.headline.method)} (higher is more unusual)")
    panel.set_ylabel("Share of the class (%)")
    canvas.legend(panel, entries, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0.1)


def _dataset(dataset: Dataset) -> list[Block]:
    headline, result = dataset.headline, dataset.result()
    if not result.tested or headline.method == ACCEPT_ALL:
        return []
    rows = dataset.of_headline(read_tsv(dataset.folder / "predictions.tsv"), "task", "features", "protocol")
    rows = rows.assign(is_outlier=rows["label"].isin(dataset.tasks[headline.task]["outlier"]))
    title = f"{words.subject(dataset)}, {headline.protocol} protocol"
    count = 1 if np.isnan(result["auroc"]) else 2
    figure, axes = canvas.panels(title, count, count, 2.7, (0.75, 0.55, 0.45))
    if count == 2:
        _draw_roc(axes[0], dataset, rows)
    _draw_scores(axes[-1], dataset, dataset.of_headline(rows, "method"))
    caption = f"{title}, by {dataset.facts.unit}."
    if (repeats := rows["repeat"].nunique()) > 1:
        caption += (
            f" The scores are those of the first of {repeats} repeats" + "; curves are means of all" * (count - 1) + "."
        )
    return [Figure(f"scores.{dataset.name}", caption, canvas.rendered(figure))]


def scores(results: Results) -> Section:
    opening = Text(
        "A ROC curve shows what each threshold would detect, and at what cost in false alarms; the nearer the top left "
        "corner, the better. Its dot is the threshold that was used. Beside it, the less the two classes' scores "
        "overlap, the better."
    )
    return Section("scores", "ROC curves and scores", introduced([opening], per_dataset(results.datasets, _dataset)))
