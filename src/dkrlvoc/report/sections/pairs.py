"""The pairs of a benign and a malignant subtype, as a heat map for each method."""

from itertools import product
from math import isnan, nan
from statistics import fmean

from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Figure, Section, Text, folded, introduced
from dkrlvoc.report.cells import heat_cell
from dkrlvoc.report.drawing.shapes import BLUE, GREY, ORANGE, WHITE, Area, Label, Panel, box, shortened, tint
from dkrlvoc.report.results import Dataset
from dkrlvoc.report.sections.published import beside_table_21

METRICS = {"paper": "f1", "strict": "auroc"}
EXPLAINED = {
    "paper": "F1 in percent under the paper's protocol: darker is higher. A method adds something only where it beats "
    "Accept all.",
    "strict": "AUROC on unseen patients: blue is better than chance, orange worse. With a few patients a subtype, "
    "single cells are very uncertain.",
}
CELL_WIDTH, CELL_HEIGHT = 35, 24


def _colour(value: float, metric: str) -> str:
    if metric == "auroc":
        return tint(BLUE if value > 0.5 else ORANGE, 1.2 * abs(value - 0.5))
    return tint(BLUE, 0.6 * (heat_cell(100 * value).shade or 0))


def _heat_map(dataset: Dataset, method: str, metric: str, values: list[float]) -> Panel:
    """`values` are in the order of the dataset's pairs."""
    targets, outliers = dataset.facts.classes.values()
    known = [value for value in values if not isnan(value)]
    mean = f"mean {words.number(fmean(known), metric)}, of {len(known)} pairs" if known else "no result"
    panel = Panel(40 + CELL_WIDTH * len(outliers), 62 + CELL_HEIGHT * len(targets))
    panel.add(
        Label((4, 14), shortened(words.method_name(method), 24), bold=True), Label((4, 28), mean, "start", 11, GREY)
    )
    for (row, column), value in zip(product(range(len(targets)), range(len(outliers))), values, strict=True):
        x, y = 28 + CELL_WIDTH * column, 50 + CELL_HEIGHT * row
        panel.add(
            Area(box(x, y, CELL_WIDTH, CELL_HEIGHT), WHITE if isnan(value) else _colour(value, metric), WHITE),
            Label((x + CELL_WIDTH / 2, y + 16), words.number(value, metric), "middle", 11),
        )
    panel.add(*(Label((24, 66 + CELL_HEIGHT * row), name, "end", 11) for row, name in enumerate(targets)))
    panel.add(*(Label((28 + CELL_WIDTH * (at + 0.5), 45), name, "middle", 11) for at, name in enumerate(outliers)))
    return panel


def _figure(dataset: Dataset, protocol: str, features: str, name: str) -> list[Block]:
    metric, maps = METRICS[protocol], {}
    # Accepting everything has an AUROC of 0.5 in every cell.
    for method in (one for one in dataset.methods_under(protocol) if (one, metric) != (ACCEPT_ALL, "auroc")):
        key = {"features": features, "protocol": protocol, "method": method}
        maps[method] = [
            dataset.result(task=task, **key)[metric] if task in dataset.tasks else nan for task in dataset.pairs
        ]
    if all(isnan(value) for values in maps.values() for value in values):
        return []
    title = f"{dataset.title}: {words.METRIC_NAMES[metric]} of each pair, {features} features, {protocol} protocol"
    panels = [_heat_map(dataset, method, metric, values) for method, values in maps.items()]
    return [Figure(f"{dataset.title}, {features} features. {EXPLAINED[protocol]}", panels, name, title, 900)]


def _blocks(dataset: Dataset) -> list[Block]:
    protocols, own = dataset.splitting.protocols, dataset.headline.features
    theirs = dataset.facts.paper_features if dataset.facts.paper_features in dataset.about["feature_sets"] else own
    blocks: list[Block] = []
    if "paper" in protocols:
        opening = Text("The paper's own result is F1 for each pair on wavelet features, so that comes first.")
        blocks = _figure(dataset, "paper", theirs, f"pairs.{dataset.name}.paper")
        if theirs != own:
            blocks = introduced([opening], blocks) + _figure(dataset, "paper", own, f"pairs.{dataset.name}.paper.{own}")
    if "strict" in protocols:
        blocks += _figure(dataset, "strict", own, f"pairs.{dataset.name}.strict")
    rows, columns = (
        words.listed(f"{dataset.facts.label_words[label]} ({label})" for label in labels)
        for labels in dataset.facts.classes.values()
    )
    opening = Text(f"Each row is a target: {rows}. Each column is an outlier: {columns}.")
    return introduced([opening], blocks + folded("Beside the published figures", beside_table_21(dataset)))


def pairs(dataset: Dataset) -> Section:
    return Section("pairs", "Tumour pairs", _blocks(dataset) if dataset.pairs else [])
