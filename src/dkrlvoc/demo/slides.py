"""Small synthetic pictures that look like H&E slides, filed and named as BreakHis is."""

from pathlib import Path

import numpy as np
from PIL import Image

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.features.stain import STAINS

_HEIGHT, _WIDTH = 64, 96

# Code in the file name: folder, then the typical number of nuclei and their radius in pixels.
_SUBTYPES = {
    "B_A": ("adenosis", 24, 2.3),
    "B_F": ("fibroadenoma", 20, 2.2),
    "B_PT": ("phyllodes_tumor", 22, 2.5),
    "B_TA": ("tubular_adenoma", 26, 2.3),
    "M_DC": ("ductal_carcinoma", 32, 2.9),
    "M_LC": ("lobular_carcinoma", 34, 2.5),
    "M_MC": ("mucinous_carcinoma", 26, 2.7),
    "M_PC": ("papillary_carcinoma", 30, 2.8),
}
_README = """These pictures are synthetic: random shapes in the colours of an H&E stain, with made-up patients.
They only share the folder layout and file names of BreakHis. Results on them say nothing about cancer.
"""


def write_slides(folder: Path, seed: int = 0, patients_per_label: int = 3, images_per_patient: int = 4) -> None:
    rng = np.random.default_rng(seed)
    patient = 90000  # above every real patient's number
    for code, (subtype, nuclei, radius) in _SUBTYPES.items():
        tumour = "benign" if code.startswith("B") else "malignant"
        subtype_folder = folder / "histology_slides" / "breast" / tumour / "SOB" / subtype
        for _ in range(patients_per_label):
            patient += 1
            slide = subtype_folder / f"SOB_{code}_14-{patient}" / "400X"
            slide.mkdir(parents=True, exist_ok=True)
            # What a patient's images have in common.
            crowding, swelling, *staining = rng.lognormal(0, [0.15, 0.07, 0.08, 0.08])
            for number in range(1, images_per_patient + 1):
                picture = _picture(rng, rng.poisson(nuclei * crowding), radius * swelling, np.array(staining))
                Image.fromarray(picture).save(slide / f"SOB_{code}-14-{patient}-400-{number:03}.png", compress_level=1)
    (folder / "README.txt").write_text(_README, encoding="utf-8")


def _picture(rng: np.random.Generator, nuclei: int, radius: float, staining: Array) -> Array:
    rows, columns = np.ogrid[:_HEIGHT, :_WIDTH]
    y, x = rng.uniform(0, (_HEIGHT, _WIDTH), (nuclei, 2)).T[..., None, None]
    half_height, half_width = radius * rng.lognormal(0, 0.2, (2, nuclei, 1, 1))
    distance = np.min(((rows - y) / half_height) ** 2 + ((columns - x) / half_width) ** 2, axis=0, initial=np.inf)
    inside = np.clip(2 * (1.3 - distance), 0, 1)
    hematoxylin = 0.1 + inside * (0.95 + 0.15 * _blotches(rng, 2))
    eosin = (1 - 0.6 * inside) * np.maximum(0.4 + 0.15 * _blotches(rng, 12) + 0.06 * _blotches(rng, 3), 0)
    density = (np.dstack([hematoxylin, eosin]) * staining) @ np.array([STAINS["hematoxylin"], STAINS["eosin"]])
    return np.clip(245 * np.exp(-density) + rng.normal(0, 2, density.shape), 0, 255).astype(np.uint8)


def _blotches(rng: np.random.Generator, size: int) -> Array:
    """Smooth noise, with blotches about `size` pixels across."""
    coarse = rng.standard_normal((_HEIGHT // size, _WIDTH // size), dtype=np.float32)
    return np.asarray(Image.fromarray(coarse).resize((_WIDTH, _HEIGHT), Image.Resampling.BICUBIC))
