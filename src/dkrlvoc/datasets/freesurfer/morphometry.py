"""The 91 brain features: left and right summed, and volumes as a share of the intracranial volume."""

import pandas as pd

from dkrlvoc.datasets.freesurfer.regions import BLOCKS, MEASURES, TIV

_PREFIXES = {"thickness": "thickness_", "subcortical": "volume_", "white_matter": "wm_"}
_FLUID = {f"volume_{name}" for name in ("3rd-Ventricle", "4th-Ventricle", "CSF", "Inf-Lat-Vent", "Lateral-Ventricle")}

# The measures that each feature sums.
PARTS = {_PREFIXES[block] + name: parts for block, regions in BLOCKS.items() for name, parts in sorted(regions.items())}

FEATURE_SETS: dict[str, list[str]] = {
    "all": list(PARTS),
    **{block: [name for name in PARTS if name.startswith(prefix)] for block, prefix in _PREFIXES.items()},
}


def disease_direction(name: str) -> int:
    """-1 for tissue, which disease shrinks; +1 for the fluid that takes its place; 0 for any other feature."""
    if name not in PARTS:
        return 0
    return 1 if name in _FLUID else -1


def needs_tiv(name: str) -> bool:
    return not name.startswith(_PREFIXES["thickness"])


def brain_features(scans: list[dict[str, float]], names: list[str]) -> pd.DataFrame:
    """A row of the named features for each scan's measures; NaN where a measure is absent or zero on both sides."""
    measures = pd.DataFrame(scans, columns=MEASURES, dtype=float)
    totals = pd.DataFrame({name: measures[list(PARTS[name])].to_numpy().sum(axis=1) for name in names})
    tiv = measures[TIV].where(measures[TIV] > 0)
    return totals.where(totals > 0).apply(lambda total: total / tiv if needs_tiv(str(total.name)) else total)
