"""A large image's tiles as a heat map over its picture, with the most unusual ones beside it."""

import numpy as np
import pandas as pd
from PIL import Image, ImageColor

from dkrlvoc.arrays import Array
from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Figure, Heading, Text
from dkrlvoc.report.drawing.shapes import INK, WHITE, Area, Label, Panel, Photo, box
from dkrlvoc.report.patients.batch import Batch, Case
from dkrlvoc.report.patients.call import call_word, p_text

SIDE, TILE_WIDTH, MOST_TILES = 560, 140, 9
# For a tile that is just flagged, and for one that is far beyond that.
COLOURS = ("#ffe100", "#ff1e00")
OPACITY = 0.6


def _colours(heat: Array) -> Array:
    low, high = (np.array(ImageColor.getrgb(colour)) for colour in COLOURS)
    return low + heat[:, None] * (high - low)


def _painted(overview: Array, tiles: pd.DataFrame, shrink: float, reject: float) -> Image.Image:
    """Tissue that was scored keeps its colours, and the rest fades."""
    painted = 0.4 * overview + 0.6 * 225
    start, end = -np.log([reject, min(0.01, reject / 10)])
    colours = _colours(np.clip((tiles["anomaly_score"].to_numpy() - start) / (end - start), 0, 1))
    for tile, colour in zip(tiles.itertuples(), colours, strict=True):
        rows, columns = (
            slice(round(edge / shrink), max(round(edge / shrink) + 1, round((edge + side) / shrink)))
            for edge, side in ((tile.y, tile.height), (tile.x, tile.width))
        )
        opacity = OPACITY * (tile.p_value <= reject)
        painted[rows, columns] = (1 - opacity) * overview[rows, columns] + opacity * colour
    return Image.fromarray(painted.round().astype(np.uint8))


def _map(image: Image.Image, worst: pd.DataFrame, shrink: float, reject: float) -> Panel:
    scale = SIDE / max(image.size)
    width, height = scale * image.width, scale * image.height
    panel = Panel(max(width, 330) + 10, height + 30, [Photo((0, 0), width, height, image)])
    for rank, tile in enumerate(worst.itertuples(), 1):
        x, y, across, down = (pixels * scale / shrink for pixels in (tile.x, tile.y, tile.width, tile.height))
        left, top = min(x, width - 12), min(y, height - 14)
        panel.add(Area(box(x, y, across, down), WHITE, INK, opacity=0.01), Area(box(left, top, 12, 14), INK))
        panel.add(Label((left + 6, top + 11), str(rank), "middle", 11, WHITE, bold=True))
    keys = [f"p = {reject:g}: just flagged", f"p = {min(0.01, reject / 10):g} or beyond"]
    for x, colour, text in zip((0, 170), COLOURS, keys, strict=True):
        panel.add(Area(box(x, height + 8, 14, 14), colour), Label((x + 20, height + 20), text))
    return panel


def _gallery(worst: pd.DataFrame, pictures: list[Array]) -> Panel:
    width = TILE_WIDTH - 8
    height = min(width, width * pictures[0].shape[0] / pictures[0].shape[1])
    panel = Panel(3 * TILE_WIDTH, (len(worst) + 2) // 3 * (height + 40))
    for rank, (tile, picture) in enumerate(zip(worst.itertuples(), pictures, strict=True)):
        x, y = rank % 3 * TILE_WIDTH, rank // 3 * (height + 40)
        panel.add(
            Photo((x, y), height * picture.shape[1] / picture.shape[0], height, Image.fromarray(picture)),
            Label((x, y + height + 14), f"{rank + 1}. p = {p_text(tile.p_value)}", size=11, bold=True),
            Label((x, y + height + 28), f"at x {tile.x}, y {tile.y}", size=11),
        )
    return panel


def heat_map(batch: Batch, case: Case) -> list[Block]:
    tiles = batch.tiles[case["sample"]]
    worst = tiles.nlargest(MOST_TILES, "anomaly_score")
    boxes = worst[["x", "y", "width", "height"]].to_numpy().tolist()
    shrink, overview, pictures = batch.kind.map_pictures(case["source"], 2 * SIDE, boxes)
    blocks: list[Block] = [Heading(f"{case['sample']}: {call_word(case['flagged'])}, p = {p_text(case['p_value'])}")]
    if pd.notna(share := case["share_flagged"]):
        usual = f"Of tissue from {batch.reference}, {words.share(batch.reject)} would be on average, but scattered."
        blocks.append(Text(f"{share:.0%} of its tissue is flagged. {usual} So a patch counts, even a small one."))
    caption = (
        f"{words.counted(len(tiles), 'tile')} held tissue, and the rest is greyed out. Flagged tiles are coloured, and "
        "the most unusual are numbered. A fold, ink or poor focus can be flagged, as well as disease."
    )
    painted = _painted(overview, tiles, shrink, batch.reject)
    return [*blocks, Figure(caption, [_map(painted, worst, shrink, batch.reject), _gallery(worst, pictures)])]
