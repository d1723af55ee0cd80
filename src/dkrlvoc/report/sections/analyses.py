"""The analyses of Gautam et al. 2020, on this run's data."""

from math import isnan

import pandas as pd

from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.evaluation.ranks import ALL_DATASETS
from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Cell, Figure, Row, Section, Table, Text, folded
from dkrlvoc.report.cells import heat_cell
from dkrlvoc.report.drawing.shapes import BLUE, GREY, Area, Label, Panel, box, shortened
from dkrlvoc.report.results import Dataset, Results
from dkrlvoc.tsv import read_tsv

OPENING = Text("The tables and figures of Gautam et al. 2020 that span datasets, made from this run's data.")
MEASURES = ["f1", "accuracy", "gmean", "precision", "recall"]
SYMBOLS = {"reject": "δ", "n_clusters": "k"}


def _protocol(dataset: Dataset) -> str:
    return "paper" if "paper" in dataset.splitting.protocols else dataset.headline.protocol


def _measures(dataset: Dataset) -> pd.DataFrame:
    """Methods down, in percent, over the tasks on which some method has an F1."""
    rows = dataset.of_headline(dataset.means, "features")
    rows = rows[(rows["level"] == "sample") & (rows["protocol"] == _protocol(dataset))]
    rows = rows[rows["method"].isin(dataset.one_class_methods) & ~rows["task"].isin(dataset.pooled_tasks)]
    scored = rows["task"][(rows["method"] != ACCEPT_ALL) & rows["f1"].notna()]
    means = 100 * rows[rows["task"].isin(scored)].groupby("method", sort=False)[MEASURES].mean(skipna=False)
    return means.rename_axis(columns=words.counted(scored.nunique(), "task"))


def _measure_table(dataset: Dataset, means: pd.DataFrame) -> Table:
    rows: list[Row] = [[words.method_name(method), *map(heat_cell, values)] for method, *values in means.itertuples()]
    where = f"{dataset.headline.features} features, {_protocol(dataset)} protocol"
    columns = ["Method", *(words.METRIC_NAMES[name] for name in MEASURES)]
    return Table(f"{dataset.title}: {where}, mean of {means.columns.name}.", columns, rows)


def _bars(title: str, percents: pd.Series) -> Panel:
    panel = Panel(330, 32 + 17 * len(percents), [Label((4, 14), title, bold=True)])
    for row, (method, percent) in enumerate(percents.items()):
        y, length = 22 + 17 * row, 0 if isnan(percent) else 1.8 * percent
        panel.add(
            Label((104, y + 11), shortened(words.method_name(str(method)), 16), "end", 11),
            Area(box(108, y, length, 13), GREY if method == ACCEPT_ALL else BLUE),
            Label((112 + length, y + 11), heat_cell(percent).text, size=11),
        )
    return panel


def _measure_figure(scored: list[tuple[Dataset, pd.DataFrame]], protocol: str) -> list[Block]:
    if not (scored := [(dataset, means) for dataset, means in scored if _protocol(dataset) == protocol]):
        return []
    groups = pd.concat(table for _, table in scored).groupby("method", sort=False)
    # Means over different datasets would not be comparable.
    means = groups.mean(skipna=False)[groups.size() == len(scored)]
    title = f"{words.among([one for one, _ in scored])}: means in percent, {protocol} protocol"
    caption = f"{title}. The target class is positive, and G-mean is √(precision × recall), as in the paper."
    if len(scored) > 1:
        caption += " Each dataset counts once, and only the methods run on all of them are shown."
    panels = [_bars(words.METRIC_NAMES[measure], means[measure]) for measure in MEASURES]
    return [Figure(caption, panels, f"measures.{protocol}", title, 990)]


def measures(results: Results) -> Section:
    scored = [(dataset, means) for dataset in results.datasets if len(means := _measures(dataset))]
    blocks = [block for protocol in ("paper", "strict", "new_site") for block in _measure_figure(scored, protocol)]
    blocks += folded("Each dataset", [_measure_table(dataset, means) for dataset, means in scored])
    return Section("measures", "Accuracy, G-mean, precision and recall", blocks)


def ranks(results: Results) -> Section:
    table = read_tsv(results.folder / "ranks.tsv")
    titles = {dataset.name: dataset.title for dataset in results.datasets}
    configured = dict.fromkeys(method for dataset in results.datasets for method in dataset.fitted_methods)
    methods = [method for method in (*configured, ACCEPT_ALL) if method in set(table["method"])]
    rows: list[list[str | Cell]] = []
    for (protocol, name, features), own in table.groupby(["protocol", "dataset", "features"], sort=False):
        mean_ranks, p_value = own.set_index("method")["mean_rank"], own["friedman_p"].iloc[0]
        cells = [
            Cell(f"{mean_ranks[method]:.1f}", shade=1 - mean_ranks[method] / len(own)) if method in mean_ranks else ""
            for method in methods
        ]
        where = words.among(results.under(protocol)) if name == ALL_DATASETS else f"{titles[name]}, {features}"
        friedman = words.MISSING if isnan(p_value) else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"
        rows.append([where, protocol, f"{own['n_tasks'].iloc[0]:.0f}", friedman, *cells])
    caption = (
        "Mean rank by F1 over the tasks; 1 is best. A small Friedman p says that the methods, Accept all among them, "
        "do not all rank alike. Tasks of one dataset share samples, which makes p smaller than it should be."
    )
    columns = ["Data", "Protocol", "Tasks", "Friedman p", *map(words.method_name, methods)]
    return Section("ranks", "Mean ranks", [Table(caption, columns, rows, 2)] if rows else [])


def _setting(name: str, value: object) -> str:
    return f"{SYMBOLS.get(name, name)} = " + (f"{value:g}" if isinstance(value, float) else str(value).replace('"', ""))


def parameters(dataset: Dataset) -> Section:
    table = dataset.of_headline(dataset.tables["parameters"], "task", "features")
    names = list(table.columns[table.columns.get_loc("cv_score") + 1 :])
    chosen: dict[tuple[str, str], list[str]] = {}
    for row in table.to_dict("records"):
        text = ", ".join(_setting(name, row[name]) for name in names if pd.notna(row[name]))
        chosen.setdefault((row["method"], row["protocol"]), []).append(text or "nothing to choose")

    def commonest(texts: list[str]) -> str:
        best = max(texts, key=texts.count, default=words.MISSING)
        return best + (f" ({texts.count(best)} of {len(texts)} fits)" if len(texts) > 1 and " = " in best else "")

    protocols = dataset.splitting.protocols
    rows = [
        [words.method_name(method), *(commonest(chosen.get((method, protocol), [])) for protocol in protocols)]
        for method in dataset.fitted_methods
    ]
    caption = f"{words.subject(dataset)}; the commonest choice. parameters.tsv has every task and fold."
    blocks: list[Block] = [Table(caption, ["Method", *protocols], rows, 1 + len(protocols))]
    return Section("parameters", "Chosen parameters", blocks if chosen else [])
