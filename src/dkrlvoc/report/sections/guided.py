"""How Guided does on a kind of outlier that it was never shown."""

from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Cell, Row, Section, Table, Text, introduced
from dkrlvoc.report.cells import metric_cell
from dkrlvoc.report.results import Dataset, Result


def left_out(dataset: Dataset) -> Section:
    rows: list[Row] = []
    table = dataset.of_headline(dataset.own_table("left_out"), "task")
    for (label, method), own in table.groupby(["label", "method"], sort=False):
        result = Result.of_estimates(own, dataset.result(method=method).values)
        name = dataset.facts.label_words.get(label, label)
        status = "" if own["estimate"].notna().any() else own["status"].iloc[0]
        rows.append(
            [name, Cell(words.method_name(method), status), *(metric_cell(result, one) for one in words.MAIN_METRICS)]
        )
    opening = Text(
        "Guided was trained again without one label of the outliers, and tested on that label. That is what to expect "
        "of a disease which nobody has labelled yet. Ensemble, on the same samples, stands beside it."
    )
    caption = f"{dataset.title}: {dataset.headline.task}, first repeat, by {dataset.facts.unit}."
    columns = ["Left out", "Method", *(words.METRIC_NAMES[metric] for metric in words.MAIN_METRICS)]
    blocks: list[Block] = [Table(caption, columns, rows, 2)] if rows else []
    return Section("left-out", "Guided on a disease it was not shown", introduced([opening], blocks))
