"""Which brain regions, or which other features, set the outliers apart."""

import pandas as pd

from dkrlvoc.datasets.feature_words import feature_words
from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Figure, Section, Table, Text, folded, introduced
from dkrlvoc.report.drawing.brain import brain_panels
from dkrlvoc.report.results import Dataset

MOST_FEATURES = 10
# A group's mean lies nearer to the targets than its most unusual members do.
COLOUR_STEPS = (0.5, 1, 1.5)


def _table(caption: str, z: pd.Series, noun: str) -> Table:
    rows = [[str(name), words.signed(value)] for name, value in z.items()]
    return Table(caption, [noun.capitalize(), "SD from the targets"], rows)


def deviations(dataset: Dataset) -> Section:
    z = dataset.of_headline(dataset.own_table("deviations"), "task").set_index("feature")["mean_z"]
    left_out = (
        f" Left out, as constant in the targets: {words.counted(z.isna().sum(), 'feature')}." if z.hasnans else ""
    )
    names = feature_words(list(z.index))
    z = z.dropna().sort_values(key=lambda values: -values.abs(), kind="stable")
    sides = " against ".join(words.side_name(dataset, side) for side in ("outlier", "target"))
    covariates = dataset.about["covariates"]
    title = f"{dataset.title}: {sides}" + (f", adjusted for {words.listed(covariates)}" if covariates else "")
    blocks: list[Block] = []
    if panels := brain_panels(dict(z), COLOUR_STEPS, "the targets"):
        caption = f"{title}. The drawing is a schematic. A measure of both sides together colours both."
        blocks.append(Figure(caption, panels, f"regions.{dataset.name}", title))
    noun = "region" if panels else "feature"
    named = z.rename(names).groupby(level=0, sort=False).first()
    if len(largest := named.head(MOST_FEATURES)):
        blocks.append(_table(f"{title}; the {len(largest)} largest of {len(z)}.{left_out}", largest, noun))
    if panels and len(z) > MOST_FEATURES:
        blocks += folded("The other regions", [_table(f"{title}.", named.iloc[MOST_FEATURES:], noun)])
    opening = Text(
        "How far the outliers' mean lies from the targets', in standard deviations (SD) of the targets. This describes "
        "the whole cohort; it is no test of significance, and no model was given it."
    )
    return Section("deviations", f"{noun.capitalize()}s that differ", introduced([opening], blocks))
