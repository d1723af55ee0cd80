"""The analyses of Gautam et al. 2020, on this run's data."""

from math import isnan

import pandas as pd

from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.evaluation.ranks import ALL_DATASETS
from dkrlvoc.report import canvas, words
from dkrlvoc.report.blocks import (
    Block,
    Cell,
    Figure,
    Heading,
    Section,
    Table,
    Text,
    folds,
    heat_cell,
    introduced,
    per_dataset,
)
from dkrlvoc.report.results import Dataset, Results
from dkrlvoc.report.sections.f1_tables import beside_the_paper, f1_tables
from dkrlvoc.report.sections.pictures import wavelet_bands
from dkrlvoc.report.sections.sweeps import sweeps
from dkrlvoc.tsv import read_tsv

MEASURES = ["f1", "accuracy", "gmean", "precision", "recall"]
SYMBOLS = {"reject": "δ", "n_clusters": "k"}


def _protocol(dataset: Dataset) -> str:
    return "paper" if "paper" in dataset.splitting.protocols else "strict"


def _measures(dataset: Dataset) -> pd.DataFrame:
    """Methods down, in percent, over the tasks on which some method has an F1."""
    rows = dataset.of_headline(dataset.means, "features")
    rows = rows[(rows["level"] == "sample") & (rows["protocol"] == _protocol(dataset))]
    scored = rows["task"][(rows["method"] != ACCEPT_ALL) & rows["f1"].notna()]
    return 100 * rows[rows["task"].isin(scored)].groupby("method", sort=False)[MEASURES].mean(skipna=False)


def _measure_table(dataset: Dataset) -> list[Block]:
    rows: list[list[str | Cell]] = [
        [words.method_name(method), *map(heat_cell, values)] for method, *values in _measures(dataset).itertuples()
    ]
    caption = (
        f"{dataset.title}: {dataset.headline.features} features, {_protocol(dataset)} protocol, mean of its tasks."
    )
    return [Table(caption, ["Method", *(words.METRIC_NAMES[name] for name in MEASURES)], rows)] if rows else []


def _measure_figure(datasets: list[Dataset], protocol: str) -> list[Block]:
    scored = [(one, table) for one in datasets if _protocol(one) == protocol and len(table := _measures(one))]
    if not scored:
        return []
    groups = pd.concat(table for _, table in scored).groupby("method", sort=False)
    # Means over different datasets would not be comparable.
    means = groups.mean(skipna=False)[groups.size() == len(scored)]
    title = f"{words.among([one for one, _ in scored])}: means in percent, {protocol} protocol"
    figure, axes = canvas.panels(title, len(MEASURES), len(MEASURES), 0.22 * len(means), (0.15, 0.1, 0.3), indent=1.3)
    colours = [canvas.GREY if method == ACCEPT_ALL else canvas.BLUE for method in means.index]
    for panel, measure in zip(axes, MEASURES, strict=True):
        panel.barh(range(len(means)), means[measure].fillna(0), color=colours)
        for row, value in enumerate(means[measure]):
            panel.text(2 + (0 if isnan(value) else value), row, heat_cell(value).text, va="center", size=8.5)
        panel.set(xlim=(0, 125), ylim=(len(means) - 0.5, -0.5), title=words.METRIC_NAMES[measure])
        panel.set_axis_off()
    for row, method in enumerate(means.index):
        axes[0].text(-4, row, canvas.shortened(words.method_name(method), 17), ha="right", va="center")
    caption = f"{title}. The target class is positive, and G-mean is √(precision × recall), as in the paper."
    if len(scored) > 1:
        caption += " Each dataset counts once, and only the methods run on all of them are shown."
    return [Figure(f"measures.{protocol}", caption, canvas.rendered(figure))]


def _ranks(results: Results) -> list[Block]:
    ranks = read_tsv(results.folder / "ranks.tsv")
    titles = {dataset.name: dataset.title for dataset in results.datasets}
    configured = dict.fromkeys(method for dataset in results.datasets for method in dataset.methods[:-1])
    methods = [method for method in (*configured, ACCEPT_ALL) if method in set(ranks["method"])]
    rows: list[list[str | Cell]] = []
    for (protocol, name, features), own in ranks.groupby(["protocol", "dataset", "features"], sort=False):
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
    return [Heading("Mean ranks"), Table(caption, columns, rows, 2)] if rows else []


def _setting(name: str, value: object) -> str:
    return f"{SYMBOLS.get(name, name)} = " + (f"{value:g}" if isinstance(value, float) else str(value).replace('"', ""))


def _parameters(dataset: Dataset) -> list[Block]:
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
        for method in dataset.methods[:-1]
    ]
    caption = f"{words.subject(dataset)}; the commonest choice. parameters.tsv has every task and fold."
    return [Table(caption, ["Method", *protocols], rows, 1 + len(protocols))] if chosen else []


def analyses(results: Results) -> Section:
    datasets = results.datasets
    measures = [block for protocol in ("paper", "strict") for block in _measure_figure(datasets, protocol)]
    measures += folds([("Each dataset", [table for one in datasets for table in _measure_table(one)])], unfold=False)
    blocks = [
        *f1_tables(results),
        *beside_the_paper(results),
        *_ranks(results),
        *introduced([Heading("Accuracy, G-mean, precision and recall")], measures),
        *sweeps(results),
        *introduced([Heading("Wavelet bands")], per_dataset(datasets, wavelet_bands)),
        *introduced([Heading("Chosen parameters")], per_dataset(datasets, _parameters, unfold=False)),
    ]
    opening = Text("The tables and figures of Gautam et al. 2020, made from this run's data.")
    return Section("analyses", "The paper's analyses", introduced([opening], blocks))
