"""Full-size inputs made from a few real ones. They measure time only."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import imagecodecs
import numpy as np
import pandas as pd
import tifffile
from PIL import Image

from dkrlvoc.demo.brains import write_brains

# The side of the pieces in which a slide is stored.
PIECE = 256


def write_images(folder: Path, data: Path) -> None:
    """All 7,909 names of BreakHis. The 1,820 at 400X are distinct; the others, which are never opened, are links."""
    real = sorted((data / "breakhis").rglob("*.png"))
    names = [line.split("|")[0] for line in (data / "breakhis/dsfold1.txt").read_text().split()]

    def place(name: str) -> Path:
        kind, _, slide, magnification, _ = name.split("-")
        (path := folder / kind / slide / f"{magnification}X" / name).parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(number: int, name: str) -> None:
        rng = np.random.default_rng(number)
        source = rng.choice([path for path in real if path.name.split("-")[0] == name.split("-")[0]])
        picture = imagecodecs.png_decode(source.read_bytes())[:: rng.choice([1, -1]), :: rng.choice([1, -1])]
        shifted = np.roll(picture, (number % 400, 1 + 100 * (number // 400)), axis=(0, 1))
        place(name).write_bytes(imagecodecs.png_encode(shifted))

    wanted = [name for name in names if "-400-" in name]
    with ThreadPoolExecutor() as pool:
        list(pool.map(write, range(len(wanted)), wanted))
    for name in set(names) - set(wanted):
        os.link(place(wanted[0]), place(name))


def write_tiles(folder: Path, data: Path, count: int) -> None:
    """Shifted colon images, five to a patient."""
    real = [sorted((data / "colon" / name).glob("*.png")) for name in ("polyp", "adenocarcinoma")]
    (folder / "images").mkdir(parents=True)
    rng, rows = np.random.default_rng(0), []
    for number in range(count):
        ill = number // 5 % 2
        picture = np.asarray(Image.open(rng.choice(real[ill])).convert("RGB"))
        Image.fromarray(np.roll(picture, rng.integers(20, 200, 2), axis=(0, 1))).save(folder / f"images/{number}.png")
        rows.append({"file": f"{number}.png", "label": ("healthy", "ill")[ill], "patient": f"p{number // 5}"})
    pd.DataFrame(rows).to_csv(folder / "labels.csv", index=False)


def write_slide(path: Path, data: Path, full_side: int, seed: int = 0) -> None:
    """Three levels of JPEG pieces. The left half repeats the colon images, and the right half is glass."""

    def encoded(rgb):
        return imagecodecs.jpeg8_encode(np.asarray(rgb), level=90)

    pictures = [Image.open(file).convert("RGB") for file in sorted(data.glob("colon/*/*.png"))]
    glass = encoded(Image.new("RGB", (PIECE, PIECE), (243, 242, 244)))
    with tifffile.TiffWriter(path, bigtiff=True) as tiff:
        for shrink in (1, 4, 16):
            side, small = full_side // shrink, (PIECE // shrink,) * 2
            pieces = [encoded(np.tile(np.asarray(one.resize(small)), (shrink, shrink, 1))) for one in pictures]
            count = -(-side // PIECE)
            order = np.random.default_rng(seed).integers(len(pieces), size=(count, count))
            stored = (pieces[pick] if 2 * column < count else glass for (_, column), pick in np.ndenumerate(order))
            options = {"tile": (PIECE, PIECE), "compression": "jpeg", "photometric": "ycbcr", "subsampling": (2, 2)}
            tiff.write(stored, shape=(side, side, 3), dtype="u1", subfiletype=int(shrink > 1), metadata=None, **options)


def write_slides(folder: Path, data: Path, side: int) -> None:
    (folder / "healthy").mkdir(parents=True)
    for seed in range(4):
        write_slide(folder / f"healthy/slide{seed}.tif", data, side, seed)


def write_subjects(folder: Path, data: Path, count: int) -> None:
    """Real stats files, each subject with its own intracranial volume so that none is a copy."""
    real = sorted((data / "freesurfer/cohort_v7.4").glob("sub-*"))
    for number in range(count):
        (stats := folder / f"subjects/s{number}/stats").mkdir(parents=True)
        for source in (real[number % len(real)] / "stats").iterdir():
            before, marker, after = source.read_text().partition("Estimated Total Intracranial Volume, ")
            value, comma, rest = after.partition(",")
            (stats / source.name).write_text(before + marker + (marker and f"{float(value) + number:f}{comma}{rest}"))
    labels = {"subject": [f"s{number}" for number in range(count)], "label": np.resize(["CN", "AD"], count)}
    pd.DataFrame(labels).to_csv(folder / "diagnoses.csv", index=False)


def write_cohort(folder: Path, count: int) -> None:
    write_brains(folder, n_per_label=count // 2)


def write_table(folder: Path, rows: int, columns: int = 30) -> None:
    rng, ill = np.random.default_rng(rows), np.arange(rows) % 4 == 0
    values = rng.normal(size=(rows, 5)) @ rng.normal(size=(5, columns)) + rng.normal(size=(rows, columns))
    table = pd.DataFrame(values + ill[:, None]).add_prefix("x").round(4).assign(label=np.where(ill, "ill", "healthy"))
    folder.mkdir(parents=True)
    table.to_csv(folder / "table.csv", index=False)


def write_sites(folder: Path, rows: int, sites: str = "ABCDE") -> None:
    """That table, with ages and sites."""
    write_table(folder, rows)
    table, ages = pd.read_csv(folder / "table.csv"), np.random.default_rng(0).uniform(20, 90, rows).round(1)
    table.assign(site=np.resize(list(sites), rows), age=ages).to_csv(folder / "table.csv", index=False)


def colours(image: np.ndarray) -> np.ndarray:
    """A user's own feature function."""
    return np.append(image.mean(axis=(0, 1)), image.std())
