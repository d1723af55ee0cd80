"""The brain features: thicknesses in mm, and volumes as a share of the intracranial volume.

The paper's 91 sum left and right. `hemispheres` has the same regions with the sides kept apart.
"""

import numpy as np
import pandas as pd

from dkrlvoc.datasets.freesurfer.regions import BLOCKS, HEMISPHERES, MEASURES, TIV

_PREFIXES = {"thickness": "thickness_", "subcortical": "volume_", "white_matter": "wm_"}
_FLUID = {f"volume_{name}" for name in ("3rd-Ventricle", "4th-Ventricle", "CSF", "Inf-Lat-Vent", "Lateral-Ventricle")}

# The measures that each of the 91 sums.
_SUMS = {_PREFIXES[block] + name: parts for block, regions in BLOCKS.items() for name, parts in sorted(regions.items())}


def _sides(name: str) -> dict[str, tuple[str, ...]]:
    """The features of `hemispheres` that one of the 91 stands for, each with its measure."""
    prefix, _, region = name.partition("_")
    if len(parts := _SUMS[name]) == 1:
        return {name: parts}
    sided = parts if prefix == "volume" else [f"{side}_{region}" for side in HEMISPHERES]
    return {f"{prefix}_{own}": (part,) for own, part in zip(sided, parts, strict=True)}


PARTS = _SUMS | {sided: parts for name in _SUMS for sided, parts in _sides(name).items()}
# For every feature, the one among the 91 that holds it.
SUMMED_IN = {name: name for name in _SUMS} | {sided: name for name in _SUMS for sided in _sides(name)}

FEATURE_SETS: dict[str, list[str]] = {
    "all": list(_SUMS),
    **{block: [name for name in _SUMS if name.startswith(prefix)] for block, prefix in _PREFIXES.items()},
    "hemispheres": [sided for name in _SUMS for sided in _sides(name)],
}


def summed(names: list[str]) -> list[str]:
    """Those of the 91 that need the same measures as these features."""
    wanted = {SUMMED_IN[name] for name in names}
    return [name for name in _SUMS if name in wanted]


def disease_direction(name: str) -> int:
    """-1 for tissue, which disease shrinks; +1 for the fluid that takes its place; 0 for any other feature."""
    if name not in PARTS:
        return 0
    return 1 if SUMMED_IN[name] in _FLUID else -1


def needs_tiv(name: str) -> bool:
    return not name.startswith(_PREFIXES["thickness"])


def brain_features(scans: list[dict[str, float]], names: list[str]) -> pd.DataFrame:
    """A row of the named features for each scan's measures; NaN where a measure is absent or zero on both sides."""
    measures = pd.DataFrame(scans, columns=MEASURES, dtype=float)
    values = {measure: column.to_numpy() for measure, column in measures.items()}
    tiv = np.where(values[TIV] > 0, values[TIV], np.nan)
    features = {}
    for name in names:
        own, both = (sum(values[part] for part in PARTS[one]) for one in (name, SUMMED_IN[name]))
        features[name] = np.where(both > 0, own, np.nan) / (tiv if needs_tiv(name) else 1.0)
    return pd.DataFrame(features, index=measures.index)
