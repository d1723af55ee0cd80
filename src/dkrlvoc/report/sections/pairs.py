"""The 4 × 4 pairs of a benign and a malignant BreakHis subtype, as a heat map for each method."""

import numpy as np

from dkrlvoc.report import canvas, words
from dkrlvoc.report.blocks import Block, Figure, Section, Text, introduced, per_dataset
from dkrlvoc.report.results import Dataset, Results

# The metric, its colour map and the map's range.
SHOWN = {"strict": ("auroc", "RdBu", 0.0, 1.0), "paper": ("f1", "Blues", 0.4, 1.0)}
EXPLAINED = {
    "strict": "AUROC on unseen patients: blue is better than chance, red worse. With a few patients a subtype, "
    "single cells are very uncertain.",
    "paper": "F1 in percent under the paper's protocol: darker is higher. A method adds something only where it beats "
    "Accept all.",
}


def _values(dataset: Dataset, protocol: str, method: str, metric: str) -> np.ndarray:
    values = [
        dataset.result(task=task, protocol=protocol, method=method)[metric] if task in dataset.tasks else np.nan
        for task in dataset.pairs
    ]
    return np.reshape(values, [len(labels) for labels in dataset.facts.classes.values()])


def _heat_maps(dataset: Dataset, protocol: str) -> list[Block]:
    metric, colours, low, high = SHOWN[protocol]
    # Accepting everything has an AUROC of 0.5 in every cell.
    methods = dataset.methods[:-1] if metric == "auroc" else dataset.methods
    maps = {method: _values(dataset, protocol, method, metric) for method in methods}
    if np.isnan(list(maps.values())).all():
        return []
    features, name = dataset.headline.features, words.METRIC_NAMES[metric]
    title = f"{dataset.title}: {name} of each pair, {features} features, {protocol} protocol"
    figure, axes = canvas.panels(title, len(maps), 4 if len(maps) <= 8 else 5, 1.25, (0.45, 0.3, 0.3))
    for panel, (method, values) in zip(axes, maps.items(), strict=True):
        panel.imshow(values, cmap=colours, vmin=low, vmax=high, aspect="auto", interpolation="nearest")
        # Plain text costs a fraction of what ticks do.
        panel.set_axis_off()
        for index, (target, outlier) in enumerate(zip(*dataset.facts.classes.values(), strict=True)):
            panel.text(-0.6, index, target, ha="right", va="center", size=8.5)
            panel.text(index, 3.6, outlier, ha="center", va="top", size=8.5)
        for (row, column), value in np.ndenumerate(values):
            dark = value > 0.8 or (metric == "auroc" and value < 0.2)
            text = words.number(value, metric)
            panel.text(column, row, text, ha="center", va="center", size=8.5, color="white" if dark else "black")
        known = values[~np.isnan(values)]
        mean = f", mean {words.number(known.mean(), metric)}" if len(known) else ""
        panel.text(-0.5, -0.65, canvas.shortened(words.method_name(method), 14) + mean, size=9)
    caption = f"{dataset.title}, {features} features. {EXPLAINED[protocol]}"
    return [Figure(f"pairs.{dataset.name}.{protocol}", caption, canvas.rendered(figure))]


def _dataset(dataset: Dataset) -> list[Block]:
    protocols = [protocol for protocol in SHOWN if protocol in dataset.splitting.protocols]
    rows, columns = (
        words.listed(f"{dataset.facts.label_words[label]} ({label})" for label in labels)
        for labels in dataset.facts.classes.values()
    )
    opening = Text(f"Each row is a target: {rows}. Each column is an outlier: {columns}.")
    return introduced([opening], [block for protocol in protocols for block in _heat_maps(dataset, protocol)])


def pairs(results: Results) -> Section:
    return Section("pairs", "Tumour pairs", per_dataset([one for one in results.datasets if one.pairs], _dataset))
