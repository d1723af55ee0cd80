"""ROC curves and score distributions."""

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array
from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.methods.registry import GUIDED
from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Figure, Section, Text, introduced
from dkrlvoc.report.drawing.charts import Axis, Chart, add_key
from dkrlvoc.report.drawing.shapes import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, Area, Dot, Line, Panel, shortened
from dkrlvoc.report.results import Dataset

FALSE_ALARMS = np.linspace(0, 1, 501)
SIZE = 370, 300


def roc_curve(scores: Array, is_outlier: Array) -> Array:
    """The detection rate at each of FALSE_ALARMS. Tied scores give a slope, so the area beneath is the AUROC."""
    _, ranks = np.unique(-scores, return_inverse=True)
    alarms, detected = (
        np.append(0, np.bincount(ranks, side).cumsum() / side.sum()) for side in (~is_outlier, is_outlier)
    )
    return np.interp(FALSE_ALARMS, alarms, detected)


def _roc_panel(dataset: Dataset, rows: pd.DataFrame) -> Panel:
    chart = Chart("ROC curve", Axis("False alarms (%)", -2, 102), Axis("Detected (%)", -2, 102), *SIZE)
    chart.add(Line(chart.points([0, 100], [0, 100]), GREY, 1, dashed=True))
    entries = []
    for method in dataset.headline_methods:
        result = dataset.result(method=method)
        if method == ACCEPT_ALL or np.isnan(result["auroc"]):
            continue
        colour = {GUIDED: PURPLE, dataset.headline.method: GREEN}.get(method, INK)
        repeats = rows[rows["method"] == method].groupby("repeat")
        curves = [roc_curve(own["anomaly_score"].to_numpy(), own["is_outlier"].to_numpy()) for _, own in repeats]
        chart.add(Line(chart.points([0, *100 * FALSE_ALARMS], [0, *100 * np.mean(curves, axis=0)]), colour, 2))
        threshold = chart.points([100 * result["false_alarm_rate"]], [100 * result["detection_rate"]])
        chart.add(*(Dot(point, colour, 4) for point in threshold))
        entries.append((f"{words.method_name(method)}, AUROC {words.estimate(result, 'auroc')}", colour, False))
    return add_key(chart, [*entries, ("Chance", GREY, True)])


def _scores_panel(dataset: Dataset, rows: pd.DataFrame) -> Panel:
    rows = rows[rows["repeat"] == rows["repeat"].min()]
    edges = np.histogram_bin_edges(rows["anomaly_score"], 24)
    sides = rows["anomaly_score"].groupby(rows["is_outlier"].map({False: "target", True: "outlier"}), sort=False)
    shares = {str(side): 100 * np.histogram(own, edges)[0] / len(own) for side, own in sides}
    across = Axis("Score (higher is more unusual)", edges[0], edges[-1])
    up = Axis("Share of the class (%)", 0, 1.05 * max(map(max, shares.values())))
    chart, entries = Chart(f"Scores of {words.method_name(dataset.headline.method)}", across, up, *SIZE), []
    for side, colour in (("target", BLUE), ("outlier", ORANGE)):
        if side in shares:
            chart.add(Area(chart.points(edges.repeat(2), [0, *shares[side].repeat(2), 0]), colour, colour, opacity=0.3))
            name = shortened(words.side_name(dataset, side), 30)
            entries.append((side if name == side else f"{name} ({side})", colour, False))
    threshold = -np.log(dataset.fitting.reject)
    if dataset.headline.protocol == "strict" and rows["flagged"].notna().all() and edges[0] <= threshold <= edges[-1]:
        chart.add(Line(chart.points([threshold] * 2, [up.low, up.high]), dashed=True))
        entries.append(("flagged from about here", INK, True))
    return add_key(chart, entries)


def _figure(dataset: Dataset) -> list[Block]:
    headline, result = dataset.headline, dataset.result()
    if not result.tested or headline.method == ACCEPT_ALL:
        return []
    rows = dataset.of_headline(dataset.own_table("predictions"), "task", "features", "protocol")
    rows = rows.assign(is_outlier=rows["label"].isin(dataset.tasks[headline.task]["outlier"]))
    title = f"{words.subject(dataset)}, {headline.protocol} protocol"
    curves = [] if np.isnan(result["auroc"]) else [_roc_panel(dataset, rows)]
    caption = f"{title}, by {dataset.facts.unit}."
    if (repeats := rows["repeat"].nunique()) > 1:
        caption += f" The scores are those of the first of {repeats} repeats"
        caption += "; curves are means of all." if curves else "."
    panels = [*curves, _scores_panel(dataset, dataset.of_headline(rows, "method"))]
    return [Figure(caption, panels, f"scores.{dataset.name}", title, 2 * SIZE[0])]


def scores(dataset: Dataset) -> Section:
    opening = Text(
        "A ROC curve shows what each threshold would detect, and at what cost in false alarms; the nearer the top left "
        "corner, the better. Its dot is the threshold that was used. Beside it, the less the two classes' scores "
        "overlap, the better."
    )
    return Section("scores", "ROC curve and scores", introduced([opening], _figure(dataset)))
