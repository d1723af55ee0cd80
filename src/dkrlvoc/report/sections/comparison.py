"""Methods, tasks and protocols side by side."""

from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.evaluation.tables import REFERENCE_METHOD
from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Cell, Section, Table, Text, folded, introduced
from dkrlvoc.report.cells import METRIC_COLUMNS, metric_cell, metric_cells
from dkrlvoc.report.results import SAME_MODEL, Dataset, Result

PROTOCOLS = ("paper", "strict")


def _differences(result: Result) -> list[Cell]:
    if result["method"] == REFERENCE_METHOD:
        return [Cell("")] * len(words.MAIN_METRICS)
    return [
        Cell(words.number(result.difference(metric), metric, signed=True), words.interval(result, metric, True))
        for metric in words.MAIN_METRICS
    ]


def _every_method(dataset: Dataset) -> Table:
    paired = dataset.headline.protocol == "strict" and REFERENCE_METHOD in dataset.methods
    rows: list[list[str | Cell]] = []
    methods = dataset.methods_under(dataset.headline.protocol)
    for method in methods:
        result = dataset.result(method=method)
        rows.append([words.method_name(method), *metric_cells(result), *(_differences(result) if paired else [])])
    caption = f"{words.subject(dataset)}, {dataset.headline.protocol} protocol, by {dataset.facts.unit}."
    copies = dataset.by_sample[dataset.by_sample["note"].str.startswith(SAME_MODEL)].drop_duplicates("method")
    caption += "".join(f" {words.method_name(copy.method)} is {copy.note}." for copy in copies.itertuples())
    return Table(
        caption,
        ["Method", *METRIC_COLUMNS, *(words.METRIC_NAMES[metric] for metric in words.MAIN_METRICS if paired)],
        rows,
        groups=[("", 1 + len(METRIC_COLUMNS)), ("Difference from DKRLVOC", len(words.MAIN_METRICS))] if paired else [],
        strong_rows=[methods.index(dataset.headline.method)],
    )


def _every_task(dataset: Dataset) -> list[Block]:
    headline = dataset.headline
    keys = [(task, features) for task in dataset.tasks for features in dataset.about["feature_sets"]]
    if len(keys) == 1:
        return []
    rows: list[list[str | Cell]] = [
        [task, features, *metric_cells(dataset.result(task=task, features=features))] for task, features in keys
    ]
    name = words.method_name(headline.method)
    caption = f"{dataset.title}: {name}, {headline.protocol} protocol. A task's name starts with its target."
    table = Table(caption, ["Task", "Features", *METRIC_COLUMNS], rows, 2, strong_rows=[keys.index(headline[:2])])
    return folded(f"{name} on every task and feature set", [table])


def methods_compared(dataset: Dataset) -> Section:
    opening = Text(
        "Every method was tested on the same samples. Among many methods one comes first by luck, so trust a "
        "difference only if its interval excludes zero, and confirm it on new data. The headline is in bold."
    )
    blocks = [_every_method(dataset), *_every_task(dataset)] if dataset.result(method=ACCEPT_ALL).tested else []
    return Section("methods", "All methods", introduced([opening], blocks))


def _both_protocols(dataset: Dataset) -> list[Block]:
    if not set(PROTOCOLS) <= set(dataset.splitting.protocols):
        return []
    rows: list[list[str | Cell]] = []
    for method in dataset.one_class_methods:
        both = [dataset.result(method=method, protocol=protocol) for protocol in PROTOCOLS]
        cells = [Cell(metric_cell(result, metric).text) for metric in words.HEADLINE_METRICS for result in both]
        rows.append([words.method_name(method), *cells])
    results = (dataset.result(method=ACCEPT_ALL, protocol=protocol) for protocol in PROTOCOLS)
    sizes = [
        f"{words.counted(one['n_target'] + one['n_outlier'], dataset.facts.unit)} under {one['protocol']}"
        for one in results
        if one.tested
    ]
    if not sizes:
        return []
    table = Table(
        f"{words.subject(dataset)}. Tested: {words.listed(sizes)}.",
        ["Method", *PROTOCOLS * len(METRIC_COLUMNS)],
        rows,
        groups=[("", 1), *((name, len(PROTOCOLS)) for name in METRIC_COLUMNS)],
        strong_rows=[dataset.one_class_methods.index(dataset.headline.method)],
    )
    return [table]


def protocols_compared(dataset: Dataset) -> Section:
    opening = Text(
        "The paper's protocol splits samples without regard to patients, so a model may be tested on a patient it was "
        "trained on, and it sets the threshold on the training samples themselves. The strict protocol tests only on "
        "unseen patients, where the data name them, with a threshold set on held-out ones. For new patients, go by "
        "strict."
    )
    blocks = introduced([opening], _both_protocols(dataset))
    return Section("protocols", "Paper beside strict", blocks)
