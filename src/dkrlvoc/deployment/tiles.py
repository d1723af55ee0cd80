"""New cases that were cut into tiles: each tile's score, and from those the whole image's."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.cohort import Cohort, Tiles, subset
from dkrlvoc.deployment.case_rows import case_rows
from dkrlvoc.deployment.model import Model
from dkrlvoc.deployment.whole_images import image_p_value

UNCALIBRATED = "the call on a whole image is not calibrated: it assumes how much healthy tiles vary within one"
# A slide's thousands of tiles tell little more of its laboratory than this many.
ADAPTING_TILES = 50

_BATCH_TILES = 4096


def _owners(cases: Cohort, tiles: Tiles) -> Array:
    """Each tile's row among the samples; -1 if its image has been left out."""
    return pd.Index(cases.samples["sample"]).get_indexer(tiles.places["sample"])


def _with_values(cases: Cohort, rows: Array, values: Array) -> Cohort:
    ((name, table),) = cases.features.items()
    table = table.copy()
    table.iloc[rows] = values.astype(float)
    return replace(cases, features={name: table})


def with_tile_scores(model: Model, cases: Cohort, reject: float) -> Cohort:
    """The tiles' places gain their scores. An image takes the features of its most unusual tile, which explain it."""
    if cases.tiles is None or "p_value" in cases.tiles.places:
        return cases
    rows, owners = case_rows(model, cases), _owners(cases, cases.tiles)
    scorable = np.append(rows.refusals == "", False)[owners]
    if not scorable.any():
        return replace(cases, tiles=None)
    values, owners, covariates = cases.tiles.values[scorable], owners[scorable], model.split(rows.X)[1]
    batches = (slice(start, start + _BATCH_TILES) for start in range(0, len(values), _BATCH_TILES))
    raw = np.concatenate([model.raw_scores(np.hstack([values[part], covariates[owners[part]]])) for part in batches])
    held_out = model.held_out
    places = cases.tiles.places[scorable].reset_index(drop=True)
    places = places.assign(
        anomaly_score=held_out.surprise(raw),
        p_value=held_out.p_values(raw),
        flagged=pd.array(
            raw > held_out.threshold(reject) if held_out.attains(reject) else [None] * len(raw), "boolean"
        ),
    )
    worst = places.groupby("sample")["anomaly_score"].idxmax().to_numpy()
    return replace(_with_values(cases, owners[worst], values[worst]), tiles=Tiles(places, values))


def with_image_calls(scored: pd.DataFrame, tiles: pd.DataFrame, reject: float) -> pd.DataFrame:
    """The rows of the images that were cut get the verdict on the whole."""

    def verdict(own: pd.DataFrame) -> dict[str, float]:
        # A last tile that overlaps its neighbour still has the next place on the grid.
        rows, columns = (
            np.ceil(own[edge] / own[side]).to_numpy(int) for edge, side in (("y", "height"), ("x", "width"))
        )
        p_value = image_p_value(own["anomaly_score"].to_numpy(), rows, columns)
        return {"p_value": p_value, "n_tiles": len(own), "share_flagged": own["flagged"].astype(float).mean()}

    images = pd.DataFrame.from_dict({name: verdict(own) for name, own in tiles.groupby("sample")}, orient="index")
    scored = scored.join(images[["n_tiles", "share_flagged"]], on="sample")
    cut, p_values = scored["n_tiles"].notna(), scored["sample"].map(images["p_value"])
    scored.loc[cut, "p_value"], scored.loc[cut, "anomaly_score"] = p_values[cut], -np.log(p_values[cut]) + 0.0
    scored.loc[cut & scored["share_flagged"].notna(), "flagged"] = p_values <= reject
    scored.loc[cut, "calibrated"] = False
    return scored


def tiles_as_samples(cases: Cohort) -> Cohort:
    """For adapting: an image that was cut gives way to an even sample of its tiles."""
    if cases.tiles is None:
        return cases
    owners = _owners(cases, cases.tiles)
    every = np.ceil(pd.Series(owners).groupby(owners).transform("size") / ADAPTING_TILES).to_numpy(int)
    chosen = np.flatnonzero((pd.Series(owners).groupby(owners).cumcount() % every == 0) & (owners >= 0))
    whole = np.setdiff1d(np.arange(len(cases.samples)), owners)
    repeated = subset(replace(cases, tiles=None), np.concatenate([owners[chosen], whole]))
    return _with_values(repeated, np.arange(len(chosen)), cases.tiles.values[chosen])
