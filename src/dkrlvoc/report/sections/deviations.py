"""Which brain regions, or which columns of a table, set the outliers apart."""

import pandas as pd
from matplotlib.axes import Axes

from dkrlvoc.datasets.freesurfer.morphometry import FEATURE_SETS
from dkrlvoc.report import canvas, words
from dkrlvoc.report.blocks import Block, Figure, Section, Table, Text, introduced, per_dataset
from dkrlvoc.report.results import Dataset, Results
from dkrlvoc.tsv import read_tsv

BRAIN_BLOCKS = {"thickness_": "Cortical thickness", "volume_": "Volume", "wm_": "White matter volume"}
MOST_FEATURES = 8


def _draw_bars(panel: Axes, title: str, z: pd.Series, n_rows: int, reach: float) -> None:
    z = z.sort_values()
    panel.barh(range(len(z)), z, color=[canvas.BLUE if value < 0 else canvas.ORANGE for value in z])
    for row, name in enumerate(z.index):
        panel.text(-1.04 * reach, row, canvas.shortened(name, 26), ha="right", va="center", size=8)
    panel.axvline(0, color=canvas.GREY, linewidth=0.8)
    panel.set(yticks=[], ylim=(n_rows - 0.4, -0.6), xlim=(-reach, reach), xlabel="SD from the targets", title=title)
    panel.spines["left"].set_visible(False)
    panel.grid(axis="x")


def _regions(dataset: Dataset, z: pd.Series, title: str) -> Figure:
    blocks = {
        name: own.set_axis(own.index.str.removeprefix(prefix))
        for prefix, name in BRAIN_BLOCKS.items()
        if len(own := z[z.index.str.startswith(prefix)])
    }
    n_rows = max(map(len, blocks.values()))
    figure, axes = canvas.panels(title, len(blocks), len(blocks), 0.3 + 0.145 * n_rows, (1.75, 0.55, 0.3))
    for panel, (name, own) in zip(axes, blocks.items(), strict=True):
        _draw_bars(panel, name, own, n_rows, 1.05 * max(z.abs().max(), 0.5))
    caption = f"{title}. Blue is thinner or smaller in the outliers, and orange thicker or larger."
    return Figure(f"regions.{dataset.name}", caption, canvas.rendered(figure))


def _dataset(dataset: Dataset) -> list[Block]:
    z = dataset.of_headline(read_tsv(dataset.folder / "deviations.tsv"), "task").set_index("feature")["mean_z"]
    left_out = f" Left out, as constant in the targets: {words.counted(z.isna().sum(), 'feature')}." * z.hasnans
    if (z := z.dropna()).empty:
        return []
    sides = " against ".join(words.side_name(dataset, side) for side in ("outlier", "target"))
    title = f"{dataset.title}: {sides}" + (", adjusted for covariates" if dataset.about["covariates"] else "")
    # A table of FreeSurfer's measures is drawn like the scans that it came from.
    if set(z.index) <= set(FEATURE_SETS["all"]):
        return [_regions(dataset, z, title)]
    largest = z.iloc[(-z.abs()).to_numpy().argsort(kind="stable")[:MOST_FEATURES]]
    rows = [[name, f"{value:+.1f}"] for name, value in largest.items()]
    return [Table(f"{title}; the {len(rows)} largest of {len(z)}.{left_out}", ["Feature", "SD from the targets"], rows)]


def deviations(results: Results) -> Section:
    opening = Text(
        "How far the outliers' mean lies from the targets', in standard deviations (SD) of the targets. This describes "
        "the whole cohort; it is no test of significance, and no model was given it."
    )
    blocks = per_dataset(results.datasets, _dataset)
    return Section("deviations", "Regions and features that differ", introduced([opening], blocks))
