"""The samples that the report shows as pictures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from dkrlvoc.arrays import Array
from dkrlvoc.evaluation.headline import Headline, preferred
from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.tsv import write_tsv

IMAGES_AT_EACH_END = 5
COLUMNS = ["file", "role", "sample", "label", "flagged", *Headline._fields]

Example = tuple[dict[str, Any], Array]


def ranked(samples: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """The headline's tested samples of the first repeat, the most typical first, each with its `source`."""
    rows = predictions[predictions["method"] != ACCEPT_ALL]
    for what in Headline._fields if len(rows) else ():
        rows = rows[rows[what] == preferred(what, rows[what].unique())]
    rows = rows[rows["repeat"] == rows["repeat"].min()].sort_values("anomaly_score", kind="stable")
    return rows.merge(samples[["sample", "source"]], on="sample")


def _ends(order: pd.DataFrame) -> dict[str, pd.DataFrame]:
    half = len(order) // 2
    return {"typical": order[:half], "unusual": order[half:][::-1]}


def image_examples(samples: pd.DataFrame, order: pd.DataFrame) -> Iterator[Example]:
    from dkrlvoc.datasets.images.thumbnails import thumbnail, wavelet_bands

    for role, rows in _ends(order).items():
        # One patient's images are much alike, and would fill the row.
        for row in rows.drop_duplicates("group").head(IMAGES_AT_EACH_END).to_dict("records"):
            yield row | {"role": role}, thumbnail(row["source"])
    for row in samples.head(1).to_dict("records"):
        for name, picture in wavelet_bands(row["source"], 240).items():
            yield row | {"role": name}, picture


def brain_examples(samples: pd.DataFrame, order: pd.DataFrame) -> Iterator[Example]:
    """A slice from each end of the ranking, of the first scan there that has its volumes."""
    from dkrlvoc.datasets.freesurfer.picture import segmentation_slice

    untested = samples[~samples["sample"].isin(order["sample"])]
    found = False
    for role, rows in (*_ends(order).items(), ("untested", untested)):
        for row in [] if found and role == "untested" else rows.to_dict("records"):
            if (picture := segmentation_slice(Path(row["source"]))) is not None:
                found = True
                yield row | {"role": role}, picture
                break


def write_examples(
    folder: Path, kind: str, samples: pd.DataFrame, predictions: pd.DataFrame, show_participants: bool
) -> None:
    """Numbered pictures and index.tsv. BreakHis is public; any other picture may show who a participant is."""
    folder.mkdir(parents=True, exist_ok=True)
    records = []
    if show_participants or kind == "breakhis":
        examples = brain_examples if kind == "freesurfer" else image_examples
        for number, (row, picture) in enumerate(examples(samples, ranked(samples, predictions)), 1):
            records.append(row | {"file": f"{number}.png", "sample": row["sample"] if show_participants else ""})
            Image.fromarray(picture).save(folder / records[-1]["file"], compress_level=1)
    write_tsv(pd.DataFrame(records, columns=COLUMNS), folder / "index.tsv")
