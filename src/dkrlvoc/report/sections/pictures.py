"""The most and least typical images, wavelet bands and segmentation slices."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from PIL import Image

from dkrlvoc.datasets.cohort import UNLABELLED
from dkrlvoc.report import canvas, words
from dkrlvoc.report.blocks import Block, Figure, Section, Text, per_dataset
from dkrlvoc.report.results import Dataset, Results
from dkrlvoc.tsv import read_tsv

ENDS = {"typical": "Most typical", "unusual": "Least typical"}
COLUMNS = 5


def _index(dataset: Dataset) -> pd.DataFrame:
    return read_tsv(dataset.folder / "pictures/index.tsv")


def _show(panel: Axes, dataset: Dataset, row: dict[str, Any], lines: list[str]) -> None:
    with Image.open(dataset.folder / "pictures" / row["file"]) as picture:
        panel.imshow(picture.convert("RGB"))
    text = "\n".join(canvas.shortened(line, 30) for line in lines if line)
    panel.text(0.5, -0.03, text, transform=panel.transAxes, ha="center", va="top", size=8)
    panel.set_axis_off()


def _describe(dataset: Dataset, row: dict[str, Any]) -> list[str]:
    label = dataset.facts.label_words.get(row["label"], row["label"])
    facts = []
    if row["task"]:
        facts.append("target" if row["label"] in dataset.tasks[row["task"]]["target"] else "outlier")
    if pd.notna(row["flagged"]):
        facts.append("flagged" if row["flagged"] else "not flagged")
    return [label * (label != UNLABELLED), ", ".join(facts), row["sample"] if dataset.show_participants else ""]


def _ranking(row: pd.Series) -> str:
    return (
        f"{words.method_name(row['method'])} on {row['task']}, {row['features']} features, {row['protocol']} protocol"
    )


def _extremes(dataset: Dataset) -> list[Block]:
    if not (dataset.facts.public_pictures or dataset.show_participants):
        return [Text("The pictures are hidden, since they may be faces or scans. show_participants: true adds them.")]
    index = _index(dataset)
    if (shown := index[index["role"].isin(list(ENDS))]).empty:
        return []
    title = f"{dataset.title}: the most and least typical {dataset.facts.unit}s"
    figure, axes = canvas.panels(title, len(ENDS) * COLUMNS, COLUMNS, 1.2, (0.08, 0.55, 0.05), indent=0.3)
    for panel in axes:
        panel.set_axis_off()
    for start, (role, name) in zip(range(0, len(axes), COLUMNS), ENDS.items(), strict=True):
        box = axes[start].get_position()
        figure.text(0.02, (box.y0 + box.y1) / 2, name, rotation=90, ha="center", va="center", weight="bold")
        for panel, row in zip(axes[start:][:COLUMNS], shown[shown["role"] == role].to_dict("records"), strict=False):
            _show(panel, dataset, row, _describe(dataset, row))
    caption = (
        f"{dataset.title}, as ranked by {_ranking(shown.iloc[0])}. An outlier in the top row looks like the targets to "
        f"the model, and a target in the bottom row does not. {dataset.facts.pictures} {dataset.facts.picture_credit}"
    )
    return [Figure(f"images.{dataset.name}", caption, canvas.rendered(figure), photographic=True)]


def pictures(results: Results) -> Section:
    datasets = [dataset for dataset in results.datasets if dataset.facts.pictures]
    return Section("images", "Typical and unusual cases", per_dataset(datasets, _extremes))


def wavelet_bands(dataset: Dataset) -> list[Block]:
    if not dataset.facts.pictures:
        return []
    index = _index(dataset)
    rows = index[index["role"].str.startswith(("image", "level"))].to_dict("records")
    if not rows:
        return []
    title = f"{dataset.title}: an image and its wavelet bands"
    figure, axes = canvas.panels(title, len(rows) + 2, COLUMNS, 1.2, (0.08, 0.28, 0.02))
    # The picture stands alone in the first column, with a level's four bands in each row beside it.
    for blank in (axes.pop(2 * COLUMNS), axes.pop(COLUMNS)):
        blank.remove()
    for panel, row in zip(axes, rows, strict=True):
        name = row["role"].replace("level", "level ").replace("_", ", ")
        _show(panel, dataset, row, [_describe(dataset, row)[0] if name == "image" else name])
    caption = (
        f"{dataset.title}: the db4 transform of one image's grey level, as in the paper's Figure 16. Bright marks an "
        f"edge in the band's direction; each level is half as fine as the one above. {dataset.facts.picture_credit}"
    )
    return [Figure(f"wavelet_bands.{dataset.name}", caption, canvas.rendered(figure), photographic=True)]
