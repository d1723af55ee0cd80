"""F1 against δ and against the share of samples trained on."""

import numpy as np
import pandas as pd

from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.report import canvas, words
from dkrlvoc.report.blocks import Block, Figure, Heading, introduced
from dkrlvoc.report.results import Dataset, Results

# The methods of the paper's figures, and ours. More lines than these could not be told apart.
LINES = {
    "ocsvm": ("#cc79a7", "v"),
    "ockelm": ("#56b4e9", "s"),
    "vockelm": ("#e69f00", "^"),
    "mlockelm": (canvas.BLUE, "D"),
    "dkrlvoc": ("black", "o"),
    "ensemble": (canvas.GREEN, "P"),
}
HEADLINE_LINE = (canvas.ORANGE, "X")


def _curves(dataset: Dataset, table: str, across: str) -> pd.DataFrame:
    """Methods across. One that failed on a task is left out, since its mean would not be comparable."""
    rows = dataset.of_headline(dataset.tables[table], "features").dropna(subset="f1")
    rows = rows[rows["method"].isin([*LINES, dataset.headline.method, ACCEPT_ALL])]
    n_tasks = rows[rows["method"] != ACCEPT_ALL].groupby("method")["task"].nunique()
    rows = rows[~rows["method"].isin(n_tasks.index[n_tasks < n_tasks.max()])]
    curves = rows.groupby([across, "method"])["f1"].mean().unstack("method").astype(float)
    if across == "reject" and len(rows):
        # Accepting everything has no δ, but an F1 means little without it.
        baselines = [dataset.result(task=task, protocol="paper", method=ACCEPT_ALL) for task in rows["task"].unique()]
        curves[ACCEPT_ALL] = np.mean([result["f1"] for result in baselines])
    return 100 * curves


def _figure(results: Results, table: str, across: str, axis: str, caption: str) -> list[Block]:
    drawn = [(one, curves) for one in results.datasets if len(curves := _curves(one, table, across))]
    if not drawn:
        return []
    title = f"F1 in percent against {axis}, paper protocol"
    columns = 4 if len(drawn) > 3 else max(2, len(drawn))
    figure, axes = canvas.panels(
        title, len(drawn), columns, 1.5 if len(drawn) > 4 else 2, (0.55, 0.5, 0.45), footer=0.4
    )
    handles = {}
    for panel, (dataset, curves) in zip(axes, drawn, strict=True):
        shares = 100 * (1 - curves.index if across == "test_size" else curves.index)
        for method in (method for method in dataset.methods if method in curves):
            colour, marker = (canvas.GREY, "") if method == ACCEPT_ALL else LINES.get(method, HEADLINE_LINE)
            known = curves[method].notna().to_numpy()
            (handles[method],) = panel.plot(
                shares[known], curves[method][known], "-" if marker else ":", color=colour, marker=marker, ms=4, lw=1.2
            )
        tasks = words.counted(dataset.tables[table].dropna(subset="f1")["task"].nunique(), "task")
        name = canvas.shortened(dataset.name, 26)
        facts = "synthetic, " * dataset.synthetic + f"{canvas.shortened(dataset.headline.features, 12)}, {tasks}"
        panel.set_title(f"{name}\n{facts}", size=9)
        panel.set_xlabel("δ (%)" if across == "reject" else "Trained on (%)")
        # A range of under ten points would make noise look like a trend.
        low, high = curves.min(axis=None), curves.max(axis=None)
        panel.set(ylim=(min(low - 2, high - 10), high + 1), xticks=shares[:: 1 + len(shares) // 7])
        panel.locator_params(axis="y", nbins=4, integer=True)
        if across == "reject" and shares.max() > 20:
            # Ensemble's δ runs to 50%, which would squeeze the others' into a corner.
            panel.set_xscale("function", functions=(np.sqrt, np.square))
            panel.set(xlim=(0.2, 1.1 * shares.max()), xticks=[1, 5, 10, 25, 50])
    entries = [(handle, words.method_name(method)) for method, handle in handles.items()]
    canvas.legend(figure, entries, loc="lower center", ncols=len(entries), columnspacing=1.2)
    caption += f" Each point is a mean over the dataset's tasks and repeats; {table}.tsv has every method."
    if synthetic := [dataset.name for dataset, _ in drawn if dataset.synthetic]:
        caption += f" The data of {words.listed(synthetic)} are synthetic."
    return [Figure(table, caption, canvas.rendered(figure))]


def sweeps(results: Results) -> list[Block]:
    by_reject = _figure(
        results,
        "f1_by_reject",
        "reject",
        "δ",
        "δ is the share of training targets that the paper's threshold rejects; the other parameters are those chosen. "
        "These are test results, so do not choose δ from them.",
    )
    by_size = _figure(results, "f1_by_test_size", "test_size", "the share trained on", "Each share has its own search.")
    return [
        *introduced([Heading("F1 against δ")], by_reject),
        *introduced([Heading("F1 against the train-test ratio")], by_size),
    ]
