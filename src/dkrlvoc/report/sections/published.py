"""This run's F1 beside the paper's own figures."""

import pandas as pd

from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.evaluation.tables import REFERENCE_METHOD
from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Cell, Section, Table, Text
from dkrlvoc.report.cells import heat_cell
from dkrlvoc.report.published import published_f1, published_image_counts
from dkrlvoc.report.results import Dataset, Results


def _is_comparable(dataset: Dataset) -> bool:
    """Made-up pictures have nothing to set beside the paper's."""
    return bool(dataset.facts.published_as) and "paper" in dataset.splitting.protocols and not dataset.synthetic


def _as_printed(f1: float) -> Cell:
    return Cell(f"{f1:.2f}", shade=heat_cell(f1).shade)


def _mean_over_pairs(rows: pd.DataFrame, pairs: list[str]) -> list[str]:
    """The mean of the 16 pairs, its SD between repeats, and the SD between pairs."""
    f1 = 100 * rows.pivot(index="task", columns="repeat", values="f1").reindex(pairs)
    by_repeat = f1.mean(skipna=False)
    figures = by_repeat.mean(skipna=False), by_repeat.std(skipna=False), f1.mean(axis=1).std(skipna=False)
    return [heat_cell(value).text for value in figures]


def _pair_tables(dataset: Dataset, rows: pd.DataFrame, published: pd.DataFrame) -> list[Block]:
    theirs = published.pivot(index="task", columns="method", values="f1")
    methods = [method for method in dataset.methods if method in theirs or method == ACCEPT_ALL]
    caption = f"{dataset.title}, {rows['features'].iloc[0]} features"
    means = []
    for method in methods:
        paper = [f"{theirs[method].mean():.2f}", f"{theirs[method].std():.1f}"] if method in theirs else ["", ""]
        means.append(
            [words.method_name(method), *paper, *_mean_over_pairs(rows[rows["method"] == method], dataset.pairs)]
        )
    ours = (100 * rows.set_index(["task", "method"])["f1"]).groupby(["task", "method"])
    mean, spread = ours.mean(skipna=False), ours.std().dropna()
    compared = [method for method in methods if method in theirs]
    by_pair: list[list[str | Cell]] = []
    for task in (task for task in dataset.pairs if task in dataset.tasks):
        by_pair.append([task])
        for key in ((task, method) for method in compared):
            by_pair[-1] += [
                _as_printed(theirs.loc[key]),
                heat_cell(mean[key], f"± {spread[key]:.1f}" if key in spread else ""),
            ]
    return [
        Table(
            f"{caption}: F1 in percent over the 16 pairs, from {words.counted(rows['repeat'].nunique(), 'split')}.",
            ["Method", "Mean", "SD between pairs", "Mean", "SD between splits", "SD between pairs"],
            means,
            groups=[("", 1), ("Table 21", 2), ("This run", 3)],
        ),
        Table(
            f"{caption}: each pair, with the SD between splits beneath.",
            ["Pair", *["paper", "here"] * len(compared)],
            by_pair,
            groups=[("", 1), *((words.method_name(method), 2) for method in compared)],
        ),
    ]


def beside_table_21(dataset: Dataset) -> list[Block]:
    rows = dataset.by_sample[(dataset.by_sample["protocol"] == "paper") & dataset.by_sample["task"].isin(dataset.pairs)]
    if rows.empty or not _is_comparable(dataset):
        return []
    counts, labels = published_image_counts(), dataset.about["labels"]
    blocks: list[Block] = [
        Text(
            "The paper's features, its split and its subset of the DC images are unpublished, so its figures cannot be "
            "matched exactly. They come from one split.",
            "caution",
        ),
        Table(
            f"{dataset.title}: images at 400X.",
            ["", *counts],
            [
                ["Table 19", *map(str, counts.values())],
                ["This run", *(str(labels.get(label, {}).get("samples", 0)) for label in counts)],
            ],
        ),
    ]
    for _, own in rows.groupby("features", sort=False):
        blocks += _pair_tables(dataset, own, published_f1().query("table == 21"))
    return blocks


def beside_the_benchmarks(results: Results) -> Section:
    datasets = [dataset for dataset in results.datasets if _is_comparable(dataset) and not dataset.pairs]
    published = published_f1().query(f"method == '{REFERENCE_METHOD}'").set_index(["dataset", "task"]).sort_index()
    rows: list[list[str | Cell]] = []
    for dataset in (one for one in datasets if REFERENCE_METHOD in one.methods):
        for task in dataset.tasks:
            for theirs in published[published.index.isin([(dataset.facts.published_as, task)])].itertuples():
                ours = (
                    dataset.result(task=task, protocol="paper", method=one) for one in (REFERENCE_METHOD, ACCEPT_ALL)
                )
                cells = [_as_printed(theirs.f1), *(heat_cell(100 * result["f1"]) for result in ours)]
                rows.append([dataset.title, task, str(theirs.table), *cells])
    columns = ["Dataset", "Task", "Table", "DKRLVOC, published", "DKRLVOC, this run", "Accept all"]
    caption = "F1 in percent. The splits here are not the paper's, and one split can move F1 by several points."
    return Section("published", "Beside the published figures", [Table(caption, columns, rows, 2)] if rows else [])
