"""`dkrlvoc predict` on a made-up slide of 50,000 × 50,000 pixels, half of it glass, beside the work that it must do.

DKRLVOC_DATA=folder python benchmarks/slide_speed.py SCRATCH
"""

import common  # isort: skip
import sys
import time
from pathlib import Path

import commands
import imagecodecs
import tifffile
from full_size import PIECE, write_slide

from dkrlvoc import image_features
from dkrlvoc.tsv import read_tsv

SIDE, TILE = 50_000, 224


def bare_seconds_a_tile(path, count=1000):
    """Decoding a tile's worth of the slide's pieces and computing its features, on one core."""
    with tifffile.TiffFile(path) as tiff:
        page, across = tiff.pages.first, -(-SIDE // PIECE)
        indices = [row * across + column for row in range(count // 50) for column in range(50)]
        stored = ([listed[index] for index in indices] for listed in (page.dataoffsets, page.databytecounts))
        data = [piece for piece, _ in tiff.filehandle.read_segments(*stored)]
    started = time.process_time()
    pieces = [imagecodecs.jpeg8_decode(piece) for piece in data]
    decoded = time.process_time()
    for piece in pieces:
        image_features(piece[:TILE, :TILE], "tissue")
    return ((decoded - started) * (TILE / PIECE) ** 2 + time.process_time() - decoded) / count


if __name__ == "__main__":
    folder, data = Path(sys.argv[1]).resolve() if sys.argv[1:] else sys.exit(__doc__), common.real_data()
    tasks = [{"name": "cancer", "target": ["normal", "polyp"], "outlier": "adenocarcinoma"}]
    dataset = {"kind": "images", "path": str(data / "colon"), "labels": str(data / "colon.csv"), "tasks": tasks}
    commands.workflow(
        folder, {"datasets": {"colon": dataset | {"features": ["tissue"]}}, "models": ["guided"]}, "models"
    )
    if not (slide := folder / "slide.tif").exists():
        write_slide(slide, data, SIDE)

    model = "results/colon/models/cancer.tissue.guided.npz"
    cost = commands.run(folder, "dkrlvoc", "predict", model, slide, "--output", "scores.tsv", "--report", "slide.html")
    tiles = len(read_tsv(folder / "scores.tiles.tsv"))
    bare = tiles * bare_seconds_a_tile(slide)
    common.print_table(
        ["Tiles with tissue", "Time", "Processor time", "Decoding and features alone, on one core", "Peak memory"],
        [
            [
                f"{tiles:,}",
                f"{cost.seconds:.0f} s",
                f"{cost.processor_seconds:.0f} s",
                f"{bare:.0f} s",
                f"{cost.gigabytes:.2f} GB",
            ]
        ],
    )
