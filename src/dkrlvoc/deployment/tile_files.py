"""Scored tiles as files: a table, and for each image GeoJSON in the form that QuPath imports."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from dkrlvoc.errors import InputError
from dkrlvoc.files import file_name, write_text
from dkrlvoc.tsv import write_tsv

COLUMNS = ["sample", "x", "y", "width", "height", "anomaly_score", "p_value", "flagged"]

_COLLECTION = {"type": "FeatureCollection", "generator": "dkrlvoc"}
_CLASSES = {
    True: {"name": "Flagged", "color": [200, 30, 30]},
    False: {"name": "Not flagged", "color": [70, 130, 180]},
}


def _feature(tile: Any) -> dict[str, Any]:
    """QuPath counts in pixels of the full picture, from its top left corner."""
    left, top, right, bottom = tile.x, tile.y, tile.x + tile.width, tile.y + tile.height
    ring = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]
    properties = {"objectType": "tile", "measurements": {"anomaly_score": tile.anomaly_score, "p_value": tile.p_value}}
    if pd.notna(tile.flagged):
        properties["classification"] = _CLASSES[bool(tile.flagged)]
    return {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring]}, "properties": properties}


def write_tiles(tiles: pd.DataFrame, table: Path) -> None:
    """The maps go into a folder that is named like the table. A map that someone else wrote is never replaced."""
    maps = {table.with_suffix("") / f"{file_name(name)}.geojson": own for name, own in tiles.groupby("sample")}
    for path in filter(Path.exists, maps):
        with path.open("rb") as file:
            if not file.read(100).startswith(json.dumps(_COLLECTION)[:-1].encode()):
                raise InputError(f"{path} exists and is no earlier map. Move it, or choose another output.")
    write_tsv(tiles[COLUMNS], table)
    for path, own in maps.items():
        features = [_feature(tile) for tile in own.itertuples()]
        write_text(path, json.dumps(_COLLECTION | {"features": features}, allow_nan=False))
