"""A picture of one brain's segmentation, for the report."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from dkrlvoc.datasets.freesurfer import runs
from dkrlvoc.datasets.freesurfer.regions import MIDLINE, PAIRED
from dkrlvoc.datasets.freesurfer.stats import Damaged
from dkrlvoc.datasets.kind import Example

_MARGIN = 6
_OPACITY = 0.45
_COLOURS = {
    "Hippocampus": (255, 214, 0), "Amygdala": (0, 220, 220), "Thalamus": (0, 158, 115), "Caudate": (86, 180, 233),
    "Putamen": (230, 90, 190), "Pallidum": (60, 90, 230), "VentralDC": (170, 110, 60), "Brain-Stem": (130, 160, 180),
    "Accumbens-area": (255, 150, 40), "Cerebellum-Cortex": (230, 159, 0), "Cerebellum-White-Matter": (220, 235, 180),
    **dict.fromkeys(["Lateral-Ventricle", "Inf-Lat-Vent", "3rd-Ventricle", "4th-Ventricle", "CSF"], (150, 70, 220)),
}  # fmt: skip


def segmentation_slice(run_folder: Path) -> np.ndarray | None:
    """An RGB coronal slice through the hippocampi, the person's left on the left; None without a readable aseg.mgz."""
    aseg = runs.SEGMENTATIONS["aseg"][0][0]
    if not runs.has_content(Path(run_folder) / aseg):
        return None
    from dkrlvoc.datasets.freesurfer import segmentations

    try:
        labels = _upright(Path(run_folder), aseg)
        anatomy = (
            _upright(Path(run_folder), runs.ANATOMY) if runs.has_content(Path(run_folder) / runs.ANATOMY) else None
        )
    except Damaged:
        return None
    hippocampus = sum((labels == label).sum(axis=(0, 2)) for label in PAIRED["Hippocampus"])
    if not np.any(hippocampus):
        return None
    depth = round(float(np.average(np.arange(labels.shape[1]), weights=hippocampus)))
    plane = np.rot90(labels[:, depth])

    picture = np.zeros((*plane.shape, 3))
    picture[np.isin(plane, segmentations.WHITE_MATTER_LABELS)] = (235, 235, 235)
    picture[np.isin(plane, segmentations.CORTEX_LABELS)] = (205, 80, 70)
    for name, colour in _COLOURS.items():
        picture[np.isin(plane, PAIRED.get(name) or MIDLINE[name])] = colour
    if anatomy is not None and anatomy.shape == labels.shape:
        # norm.mgz has white matter at 110, and no skull or face.
        grey = np.clip(np.rot90(anatomy[:, depth]) * 2.0, 0, 255)[..., None]
        picture = np.where(picture.any(axis=2, keepdims=True), _OPACITY * picture + (1 - _OPACITY) * grey, grey)

    rows, columns = np.nonzero(plane)
    picture = picture[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    return np.pad(picture, ((_MARGIN, _MARGIN), (_MARGIN, _MARGIN), (0, 0))).round().astype(np.uint8)


def _upright(folder: Path, name: str) -> np.ndarray:
    """The voxels with their axes towards the right, the front and the top."""
    from nibabel.orientations import apply_orientation, io_orientation

    from dkrlvoc.datasets.freesurfer.segmentations import read_volume

    voxels, affine = read_volume(folder, name)
    return apply_orientation(voxels, io_orientation(affine))


def examples(samples: pd.DataFrame, ends: dict[str, pd.DataFrame]) -> Iterator[Example]:
    """A slice from each end of the ranking, of the first scan there that has its volumes."""
    untested = samples[~samples["sample"].isin(pd.concat(ends)["sample"])]
    found = False
    for role, rows in (*ends.items(), ("untested", untested)):
        if found and role == "untested":
            return
        for row in rows.to_dict("records"):
            if (picture := segmentation_slice(Path(row["source"]))) is not None:
                found = True
                yield row | {"role": role}, picture
                break
