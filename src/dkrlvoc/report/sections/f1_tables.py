"""F1 by method, in the paper's layout."""

from itertools import compress

import pandas as pd

from dkrlvoc.evaluation.f1_table import f1_table
from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.lists import group_by
from dkrlvoc.report import words
from dkrlvoc.report.blocks import UNCALIBRATED, Block, Row, Section, Table, Text, folded, introduced
from dkrlvoc.report.cells import heat_cell
from dkrlvoc.report.results import Dataset, Results

OPENING = Text(
    "Means over the repeats; darker is higher. A method that lacks a result which others have has no average. "
    "A table in which no method has an F1 is left out; Problems and exclusions says why."
)
PROTOCOLS = ("paper", "strict")


def _table(name: str, caption: str, metrics: pd.DataFrame, key: str, pooled: set[str]) -> list[Block]:
    if metrics["f1"][metrics["method"] != ACCEPT_ALL].isna().all():
        return []
    table = f1_table(metrics, metrics["task"].isin(pooled), [key])
    rows: list[Row] = []
    for label, values, marks in zip(table.names[key], table.f1.to_numpy(), table.uncalibrated.to_numpy(), strict=True):
        cells = list(map(heat_cell, values))
        for cell in compress(cells, marks):
            cell.text += UNCALIBRATED
        rows.append([label, *cells])
    *rows, average = rows
    # What the average leaves out on purpose stands below it.
    parts, wholes = ([row for row in rows if (row[0] in pooled) == wanted] for wanted in (False, True))
    averages = [[f"Average ({table.notes[-1]})", *average[1:]]] if len(parts) > 1 else []
    columns = [key.capitalize(), *map(words.method_name, table.f1.columns)]
    return [Table(caption, columns, [*parts, *averages, *wholes], strong_rows=[len(parts)] * len(averages), name=name)]


def _rows(dataset: Dataset, protocol: str) -> pd.DataFrame:
    rows = dataset.by_sample
    return rows[(rows["protocol"] == protocol) & rows["method"].isin(dataset.one_class_methods)]


def f1_by_task(dataset: Dataset) -> Section:
    blocks: list[Block] = []
    for protocol in PROTOCOLS:
        tables: list[Block] = []
        for features, rows in _rows(dataset, protocol).groupby("features", sort=False):
            caption = f"{dataset.title}: F1 in percent, {features} features, {protocol} protocol."
            tables += _table(f"f1.{dataset.name}.{features}.{protocol}", caption, rows, "task", dataset.pooled_tasks)
        blocks += folded(f"Under the {protocol} protocol", tables) if blocks and len(tables) > 1 else tables
    return Section("f1", "F1 of each task", introduced([OPENING], blocks))


def f1_by_dataset(results: Results) -> Section:
    """Real datasets of one row each share a table, as in the paper's Table 4, if they ran the same methods."""
    blocks: list[Block] = []
    for protocol in PROTOCOLS:
        single = [one for one in results.under(protocol) if len(one.tasks) == len(one.about["feature_sets"]) == 1]
        groups = group_by((one for one in single if not one.synthetic), lambda one: tuple(one.one_class_methods))
        for number, group in enumerate((group for group in groups.values() if len(group) > 1), 1):
            rows = pd.concat(_rows(dataset, protocol) for dataset in group)
            name = f"f1.{protocol}.{number}" if number > 1 else f"f1.{protocol}"
            blocks += _table(name, f"F1 in percent, {protocol} protocol.", rows, "dataset", set())
    return Section("f1", "F1 of each dataset", introduced([OPENING], blocks))
