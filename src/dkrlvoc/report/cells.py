"""Results as the cells of a table."""

from math import isnan

from dkrlvoc.report import words
from dkrlvoc.report.blocks import UNCALIBRATED, Cell, Row, Table
from dkrlvoc.report.results import Dataset, Result

METRIC_COLUMNS = [words.METRIC_NAMES[metric] for metric in words.HEADLINE_METRICS]


def metric_cell(result: Result, metric: str) -> Cell:
    marked = result.uncalibrated and not metric.startswith("auroc") and not isnan(result[metric])
    return Cell(words.estimate(result, metric) + (UNCALIBRATED if marked else ""), words.interval(result, metric))


def metric_cells(result: Result) -> list[Cell]:
    return [metric_cell(result, metric) for metric in words.HEADLINE_METRICS]


def methods_table(dataset: Dataset, caption: str, levels: list[str], results: dict[str, list[Result]]) -> Table:
    """A row for each method, the first in bold, with its result at each of the levels."""
    rows: list[Row] = [
        [words.method_name(method), *(cell for result in own for cell in metric_cells(result))]
        for method, own in results.items()
    ]
    groups = [("", 1), *((f"By {words.level_name(dataset, level)}", len(METRIC_COLUMNS)) for level in levels)]
    columns = ["Method", *METRIC_COLUMNS * len(levels)]
    return Table(caption, columns, rows, groups=groups if len(levels) > 1 else [], strong_rows=[0])


def heat_cell(percent: float, detail: str = "") -> Cell:
    if isnan(percent):
        return Cell(words.MISSING, detail)
    return Cell(f"{percent:.1f}", detail, min(1, max(0, (percent - 40) / 60)))
