"""Measures from a run's volumes and surfaces. Voxel counts differ from the stats files' volumes by a few percent."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from nibabel import freesurfer
from nibabel.filebasedimages import ImageFileError
from nibabel.spatialimages import HeaderDataError

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.freesurfer import regions
from dkrlvoc.datasets.freesurfer.runs import THICKNESS_MAPS
from dkrlvoc.datasets.freesurfer.stats import Damaged

CORTEX_LABELS = (3, 42)
# As in aseg.stats, cerebral white matter takes in its dark spots and the corpus callosum.
WHITE_MATTER_LABELS = (2, 41, 77, 78, 79, 251, 252, 253, 254, 255)
_WHITE_PARCEL_OFFSETS = (3000, 4000)
_N_LABELS = 16_000
_MAX_VOXELS = 512**3


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise Damaged(f"{name} is missing") from error
    # What nibabel raises depends on where a file breaks off.
    except (
        OSError, EOFError, ValueError, LookupError, TypeError, MemoryError, zlib.error, ImageFileError, HeaderDataError,
        freesurfer.mghformat.MGHError,
    ) as error:  # fmt: skip
        raise Damaged(f"{name} is cut off or damaged") from error


def read_volume(folder: Path, name: str) -> tuple[Array, Array]:
    """A volume's voxels, and the matrix that takes their indices to millimetres."""
    with _reading(name):
        image = freesurfer.MGHImage.from_filename(folder / name)
        if len(image.shape) != 3 or np.prod(image.shape, dtype=float) > _MAX_VOXELS:
            raise ValueError("not the shape of a brain volume")
        return np.asarray(image.dataobj), image.affine


def _volume_by_label(folder: Path, name: str) -> Array:
    voxels, affine = read_volume(folder, name)
    voxels = voxels.ravel(order="K")
    labels = voxels[(voxels > 0) & (voxels < _N_LABELS)].astype(np.intp)
    return np.bincount(labels, minlength=_N_LABELS) * abs(np.linalg.det(affine[:3, :3]))


def aseg_volumes(folder: Path, name: str) -> dict[str, float]:
    mm3 = _volume_by_label(folder, name)
    volumes = {structure: mm3[label] for structure, label in regions.MIDLINE.items()}
    for structure, labels in regions.PAIRED.items():
        volumes |= dict(zip(regions.VOLUMES[structure], mm3[list(labels)], strict=True))
    volumes[regions.CORTEX] = mm3[list(CORTEX_LABELS)].sum()
    volumes[regions.WHITE_MATTER] = mm3[list(WHITE_MATTER_LABELS)].sum()
    return volumes


def white_volumes(folder: Path, name: str) -> dict[str, float]:
    mm3 = _volume_by_label(folder, name)
    return {
        regions.WHITE_PARCELS[parcel][side]: mm3[offset + number]
        for parcel, number in regions.PARCELS.items()
        for side, offset in enumerate(_WHITE_PARCEL_OFFSETS)
        if mm3[offset + number]
    }


def thicknesses(folder: Path, annotation: str, side: int) -> dict[str, float]:
    """The mean thickness of each parcel of one hemisphere (0 is left)."""
    with _reading(annotation):
        try:
            parcels, _, names = freesurfer.read_annot(folder / annotation)
        except Exception as error:  # nibabel raises a bare Exception for a missing colour table
            raise error if isinstance(error, OSError) else ValueError(error) from None
    with _reading(THICKNESS_MAPS[side]):
        mm = freesurfer.read_morph_data(folder / THICKNESS_MAPS[side])
    if len(mm) != len(parcels):
        raise Damaged(f"{THICKNESS_MAPS[side]} has {len(mm)} vertices, but {annotation} has {len(parcels)}")
    return {
        regions.THICKNESSES[parcel][side]: float(mm[parcels == index].mean(dtype=float))
        for index, parcel in enumerate(name.decode(errors="replace") for name in names)
        if parcel in regions.THICKNESSES and (parcels == index).any()
    }
