"""The samples that the report shows as pictures."""

from pathlib import Path

import pandas as pd
from PIL import Image

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.kind import Source
from dkrlvoc.evaluation.headline import Headline, preferred
from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.tsv import write_tsv

COLUMNS = ["file", "role", "sample", "label", "flagged", *Headline._fields]


def ranked(source: Source, samples: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """The headline's tested samples of the first repeat, the most typical first, each with its `source`."""
    rows = predictions[predictions["method"] != ACCEPT_ALL]
    for what in Headline._fields if len(rows) else ():
        names = list(rows[what].unique())
        rows = rows[rows[what] == (source.headline_set(names) if what == "features" else preferred(what, names))]
    rows = rows[rows["repeat"] == rows["repeat"].min()].sort_values("anomaly_score", kind="stable")
    return rows.merge(samples[["sample", "source"]], on="sample")


def write_examples(
    folder: Path, source: Source, cohort: Cohort, predictions: pd.DataFrame, show_participants: bool
) -> None:
    """Numbered pictures and index.tsv. Unless the pictures are public, they may show who a participant is."""
    folder.mkdir(parents=True, exist_ok=True)
    records = []
    if show_participants or source.facts(cohort).public_pictures:
        order = ranked(source, cohort.samples, predictions)
        ends = {"typical": order[: len(order) // 2], "unusual": order[len(order) // 2 :][::-1]}
        for number, (row, picture) in enumerate(source.examples(cohort.samples, ends), 1):
            records.append(row | {"file": f"{number}.png", "sample": row["sample"] if show_participants else ""})
            Image.fromarray(picture).save(folder / records[-1]["file"], compress_level=1)
    write_tsv(pd.DataFrame(records, columns=COLUMNS), folder / "index.tsv")
