"""The most and least typical cases, and an image's wavelet bands."""

from typing import Any

import pandas as pd
from PIL import Image

from dkrlvoc.datasets.cohort import UNLABELLED
from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Figure, Section, Text
from dkrlvoc.report.drawing.shapes import Panel, captioned
from dkrlvoc.report.results import Dataset

ENDS = {"typical": "Most typical", "unusual": "Least typical", "untested": "Not tested"}
WIDTH = 176


def _rows(dataset: Dataset, *roles: str) -> list[dict[str, Any]]:
    """The pictures whose roles start with one of these."""
    if not dataset.facts.pictures:
        return []
    index = dataset.own_table("pictures/index")
    return [row for row in index.to_dict("records") if row["role"].startswith(roles)]


def _panel(dataset: Dataset, row: dict[str, Any], lines: list[str]) -> Panel:
    with Image.open(dataset.folder / "pictures" / row["file"]) as picture:
        return captioned(picture.convert("RGB"), [line for line in lines if line], WIDTH)


def _example(dataset: Dataset, row: dict[str, Any]) -> Panel:
    label, facts = row["label"], []
    if row["task"]:
        facts.append("target" if label in dataset.tasks[row["task"]]["target"] else "outlier")
    if pd.notna(row["flagged"]):
        facts.append("flagged" if row["flagged"] else "not flagged")
    name = "" if label == UNLABELLED else dataset.facts.label_words.get(label, label)
    return _panel(dataset, row, [name, ", ".join(facts), row["sample"] if dataset.show_participants else ""])


def _extremes(dataset: Dataset) -> list[Block]:
    facts = dataset.facts
    if facts.pictures and not (facts.public_pictures or dataset.show_participants):
        return [Text("The pictures are hidden, since they may be faces or scans. show_participants: true adds them.")]
    if not (rows := _rows(dataset, *ENDS)):
        return []
    panels = []
    for role, name in ENDS.items():
        if own := [_example(dataset, row) for row in rows if row["role"] == role]:
            own[0].heading = name
            panels += own
    title, first = f"{dataset.title}: the most and least typical {facts.unit}s", rows[0]
    ranking = f"{words.method_name(first['method'])} on {first['task']}, {first['features']} features"
    caption = (
        f"{title}{f', as ranked by {ranking}' if first['task'] else ''}. An outlier among the most typical looks like "
        f"the targets to the model. {facts.pictures} {facts.picture_credit}"
    )
    return [Figure(caption, panels, f"images.{dataset.name}", title, 5 * WIDTH)]


def pictures(dataset: Dataset) -> Section:
    return Section("images", f"Typical and unusual {dataset.facts.unit}s", _extremes(dataset))


def _bands(dataset: Dataset) -> list[Block]:
    panels: list[Panel] = []
    for row in _rows(dataset, "image", "level"):
        level, _, band = row["role"].partition("_")
        panels.append(_panel(dataset, row, [band]))
        if band == "approximation":
            panels[-1].heading = level.replace("level", "Level ")
    title = f"{dataset.title}: an image and its wavelet bands"
    caption = (
        f"{dataset.title}: the db4 transform of one image's grey level, as in the paper's Figure 16. Bright marks an "
        f"edge in the band's direction; each level is half as fine as the one above. {dataset.facts.picture_credit}"
    )
    return [Figure(caption, panels, f"wavelet_bands.{dataset.name}", title, 4 * WIDTH)] if panels else []


def wavelet_bands(dataset: Dataset) -> Section:
    return Section("bands", "Wavelet bands", _bands(dataset))
