"""F1 against δ and against the share of samples trained on."""

from math import sqrt

import numpy as np
import pandas as pd

from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Figure, Section
from dkrlvoc.report.drawing.charts import Axis, Chart, add_key, spanning
from dkrlvoc.report.drawing.shapes import BLUE, GREEN, GREY, INK, ORANGE, Dot, Line, Panel
from dkrlvoc.report.results import Dataset, Results

# The methods of the paper's figures, and ours. More lines than these could not be told apart.
COLOURS = {
    "ocsvm": "#cc79a7",
    "ockelm": "#56b4e9",
    "vockelm": "#e69f00",
    "mlockelm": BLUE,
    "dkrlvoc": INK,
    "ensemble": GREEN,
    ACCEPT_ALL: GREY,
}


def _curves(dataset: Dataset, table: str, across: str) -> pd.DataFrame:
    """Methods across. One that failed on a task is left out, since its mean would not be comparable."""
    rows = dataset.of_headline(dataset.tables[table], "features").dropna(subset="f1")
    rows = rows[rows["method"].isin([*COLOURS, dataset.headline.method]) & ~rows["task"].isin(dataset.pooled_tasks)]
    n_tasks = rows[rows["method"] != ACCEPT_ALL].groupby("method")["task"].nunique()
    rows = rows[~rows["method"].isin(n_tasks.index[n_tasks < n_tasks.max()])]
    curves = rows.groupby([across, "method"])["f1"].mean().unstack("method").astype(float)
    if across == "reject" and len(rows):
        # Accepting everything has no δ, but an F1 means little without it.
        baselines = [dataset.result(task=task, protocol="paper", method=ACCEPT_ALL) for task in rows["task"].unique()]
        curves[ACCEPT_ALL] = np.mean([result["f1"] for result in baselines])
    return 100 * curves.rename_axis(columns=words.counted(rows["task"].nunique(), "task"))


def _chart(dataset: Dataset, curves: pd.DataFrame, across: str) -> Panel:
    shares = 100 * (1 - curves.index if across == "test_size" else curves.index)
    x = spanning("δ (%)" if across == "reject" else "Trained on (%)", shares)
    if across == "reject" and shares.max() > 20:
        # Ensemble's δ runs to 50%, which would squeeze the others' into a corner.
        ticks = {float(tick): str(tick) for tick in (1, 5, 10, 25, 50) if tick <= shares.max()}
        x = Axis(x.title, min(0.2, shares.min()), x.high, ticks, sqrt)
    # A range of under ten points would make noise look like a trend.
    low, high = curves.min(axis=None), curves.max(axis=None)
    y = Axis(f"F1 (%): {dataset.headline.features}, {curves.columns.name}", min(low - 2, high - 10), high + 1)
    chart = Chart(dataset.title, x, y, height=220)
    for method in curves:
        points, colour = chart.points(shares, curves[method]), COLOURS.get(method, ORANGE)
        chart.add(Line(points, colour, dashed=method == ACCEPT_ALL))
        chart.add(*(Dot(point, colour, 2) for point in points if method != ACCEPT_ALL))
    return chart


def _figure(results: Results, table: str, across: str, axis: str, caption: str) -> list[Block]:
    drawn = [(one, curves) for one in results.datasets if len(curves := _curves(one, table, across))]
    if not drawn:
        return []
    methods = dict.fromkeys(method for one, curves in drawn for method in one.methods if method in curves)
    key = [(words.method_name(method), COLOURS.get(method, ORANGE), method == ACCEPT_ALL) for method in methods]
    panels = [*(_chart(dataset, curves, across) for dataset, curves in drawn), add_key(Panel(330, 30), key)]
    caption += f" Each point is a mean over the dataset's tasks and repeats; {table}.tsv has every method."
    return [Figure(caption, panels, table, f"F1 in percent against {axis}, paper protocol", 990)]


def by_reject(results: Results) -> Section:
    caption = (
        "δ is the share of training targets that the paper's threshold rejects; the other parameters are those chosen. "
        "These are test results, so do not choose δ from them."
    )
    return Section("reject", "F1 against δ", _figure(results, "f1_by_reject", "reject", "δ", caption))


def by_test_size(results: Results) -> Section:
    blocks = _figure(results, "f1_by_test_size", "test_size", "the share trained on", "Each share has its own search.")
    return Section("test-size", "F1 against the train-test ratio", blocks)
