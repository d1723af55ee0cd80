"""Results as the cells of a table."""

from math import isnan

from dkrlvoc.report import words
from dkrlvoc.report.blocks import UNCALIBRATED, Cell
from dkrlvoc.report.results import Result

METRIC_COLUMNS = [words.METRIC_NAMES[metric] for metric in words.HEADLINE_METRICS]


def metric_cell(result: Result, metric: str) -> Cell:
    marked = result.uncalibrated and not metric.startswith("auroc") and not isnan(result[metric])
    return Cell(words.estimate(result, metric) + (UNCALIBRATED if marked else ""), words.interval(result, metric))


def metric_cells(result: Result) -> list[Cell]:
    return [metric_cell(result, metric) for metric in words.HEADLINE_METRICS]


def heat_cell(percent: float, detail: str = "") -> Cell:
    if isnan(percent):
        return Cell(words.MISSING, detail)
    return Cell(f"{percent:.1f}", detail, min(1, max(0, (percent - 40) / 60)))
