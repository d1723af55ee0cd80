"""Full-size inputs made from a few real ones. They measure time only."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import imagecodecs
import numpy as np
import pandas as pd

from dkrlvoc.demo.brains import write_brains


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
