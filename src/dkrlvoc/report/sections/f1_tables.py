"""F1 by method in the paper's layout, and beside the paper's own figures."""

import pandas as pd

from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.evaluation.tables import REFERENCE_METHOD, f1_table
from dkrlvoc.report import words
from dkrlvoc.report.blocks import UNCALIBRATED, Block, Cell, Heading, Table, Text, folds, heat_cell, introduced
from dkrlvoc.report.published import published_f1, published_image_counts
from dkrlvoc.report.results import Dataset, Results


def _table(caption: str, metrics: pd.DataFrame, keys: dict[str, str]) -> list[Block]:
    if metrics["f1"][metrics["method"] != ACCEPT_ALL].isna().all():
        return []
    table = f1_table(metrics, list(keys))
    doubtful = metrics[(metrics["protocol"] == "strict") & (metrics["method"] != ACCEPT_ALL) & ~metrics["calibrated"]]
    marked = set(doubtful.dropna(subset="f1")[[*keys, "method"]].itertuples(index=False, name=None))
    methods = table.columns[len(keys) :]
    rows: list[list[str | Cell]] = []
    for row in table.itertuples(index=False, name=None):
        names, cells = row[: len(keys)], list(map(heat_cell, row[len(keys) :]))
        for method, cell in zip(methods, cells, strict=True):
            cell.text += UNCALIBRATED * ((*names, method) in marked and cell.shade is not None)
        rows.append([*names, *cells])
    columns = [*keys.values(), *map(words.method_name, methods)]
    return [Table(caption, columns, rows[:-1] if len(rows) == 2 else rows, len(keys), strong_rows=[len(rows) - 1])]


def _own_tables(dataset: Dataset, protocol: str) -> list[Block]:
    rows = dataset.by_sample[dataset.by_sample["protocol"] == protocol]
    caption = f"{dataset.title}: F1 in percent, {protocol} protocol"
    if not dataset.pairs:
        return _table(f"{caption}.", rows, {"task": "Task", "features": "Features"})
    # The paper's average is over the pairs alone.
    is_pair, blocks = rows["task"].isin(dataset.pairs), []
    for features, own in rows[is_pair].groupby("features", sort=False):
        blocks += _table(f"{caption}, {features} features.", own, {"task": "Pair"})
    return blocks + _table(f"{caption}, other tasks.", rows[~is_pair], {"task": "Task", "features": "Features"})


def _parts(datasets: list[Dataset], protocol: str) -> list[tuple[str, list[Block]]]:
    """Real datasets of one row each share a table, as in the paper's Table 4, if they ran the same methods."""
    groups: dict[object, list[Dataset]] = {}
    for dataset in datasets:
        single = len(dataset.tasks) == len(dataset.about["feature_sets"]) == 1 and not dataset.synthetic
        groups.setdefault(tuple(dataset.methods) if single else dataset.name, []).append(dataset)
    parts = []
    for group in groups.values():
        names = words.listed(one.title for one in group) if len(group) < 4 else words.counted(len(group), "dataset")
        rows = pd.concat(one.by_sample for one in group)
        caption = f"F1 in percent, {protocol} protocol."
        blocks = (
            _own_tables(group[0], protocol)
            if len(group) == 1
            else _table(caption, rows[rows["protocol"] == protocol], {"dataset": "Dataset"})
        )
        parts.append((f"{names}: {protocol} protocol", blocks))
    return parts


def f1_tables(results: Results) -> list[Block]:
    opening = Text(
        "Means over the repeats; darker is higher. A method that lacks a result which others have has no average. "
        "A table in which no method has an F1 is left out; Problems and exclusions says why."
    )
    blocks = folds(_parts(results.under("paper"), "paper"))
    blocks += folds(_parts(results.under("strict"), "strict"), unfold=not blocks)
    return introduced([Heading("F1 by method"), opening], blocks)


def _as_printed(f1: float) -> Cell:
    return Cell(f"{f1:.2f}", shade=heat_cell(f1).shade)


def _mean_over_pairs(rows: pd.DataFrame, pairs: list[str]) -> list[str]:
    """The mean of the 16 pairs, its SD between repeats, and the SD between pairs."""
    f1 = 100 * rows.pivot(index="task", columns="repeat", values="f1").reindex(pairs)
    by_repeat = f1.mean(skipna=False)
    figures = by_repeat.mean(skipna=False), by_repeat.std(skipna=False), f1.mean(axis=1).std(skipna=False)
    return [heat_cell(value).text for value in figures]


def _beside_table_21(dataset: Dataset, rows: pd.DataFrame, published: pd.DataFrame) -> list[Block]:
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


def _breakhis(dataset: Dataset) -> list[Block]:
    rows = dataset.by_sample[(dataset.by_sample["protocol"] == "paper") & dataset.by_sample["task"].isin(dataset.pairs)]
    if rows.empty:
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
        blocks += _beside_table_21(dataset, own, published_f1().query("table == 21"))
    return blocks


def _benchmarks(datasets: list[Dataset]) -> list[Block]:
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
    return [Table(caption, columns, rows, 2)] if rows else []


def beside_the_paper(results: Results) -> list[Block]:
    # Made-up pictures have nothing to set beside the paper's.
    datasets = [one for one in results.under("paper") if one.facts.published_as and not one.synthetic]
    parts = [(dataset.title, _breakhis(dataset)) for dataset in datasets if dataset.pairs]
    blocks = folds([*parts, ("Benchmarks", _benchmarks([one for one in datasets if not one.pairs]))])
    return introduced([Heading("Beside the published figures")], blocks)
