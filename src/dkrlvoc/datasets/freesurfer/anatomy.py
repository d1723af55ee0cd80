"""The anatomical name of each brain feature. It imports nothing heavy."""

from typing import NamedTuple

from dkrlvoc.datasets.freesurfer.regions import PAIRED

_PARCELS = {
    "bankssts": "banks of the superior temporal sulcus",
    "caudalanteriorcingulate": "caudal anterior cingulate cortex",
    "caudalmiddlefrontal": "caudal middle frontal gyrus",
    "cuneus": "cuneus",
    "entorhinal": "entorhinal cortex",
    "frontalpole": "frontal pole",
    "fusiform": "fusiform gyrus",
    "inferiorparietal": "inferior parietal cortex",
    "inferiortemporal": "inferior temporal gyrus",
    "insula": "insula",
    "isthmuscingulate": "isthmus of the cingulate gyrus",
    "lateraloccipital": "lateral occipital cortex",
    "lateralorbitofrontal": "lateral orbitofrontal cortex",
    "lingual": "lingual gyrus",
    "medialorbitofrontal": "medial orbitofrontal cortex",
    "middletemporal": "middle temporal gyrus",
    "paracentral": "paracentral lobule",
    "parahippocampal": "parahippocampal gyrus",
    "parsopercularis": "pars opercularis",
    "parsorbitalis": "pars orbitalis",
    "parstriangularis": "pars triangularis",
    "pericalcarine": "pericalcarine cortex",
    "postcentral": "postcentral gyrus",
    "posteriorcingulate": "posterior cingulate cortex",
    "precentral": "precentral gyrus",
    "precuneus": "precuneus",
    "rostralanteriorcingulate": "rostral anterior cingulate cortex",
    "rostralmiddlefrontal": "rostral middle frontal gyrus",
    "superiorfrontal": "superior frontal gyrus",
    "superiorparietal": "superior parietal cortex",
    "superiortemporal": "superior temporal gyrus",
    "supramarginal": "supramarginal gyrus",
    "temporalpole": "temporal pole",
    "transversetemporal": "transverse temporal gyrus",
}
_STRUCTURES = {
    "3rd-Ventricle": "third ventricle",
    "4th-Ventricle": "fourth ventricle",
    "Accumbens-area": "nucleus accumbens",
    "Amygdala": "amygdala",
    "Brain-Stem": "brain stem",
    "CC_Anterior": "anterior corpus callosum",
    "CC_Central": "central corpus callosum",
    "CC_Mid_Anterior": "mid-anterior corpus callosum",
    "CC_Mid_Posterior": "mid-posterior corpus callosum",
    "CC_Posterior": "posterior corpus callosum",
    "CSF": "cerebrospinal fluid outside the ventricles",
    "Caudate": "caudate nucleus",
    "Cerebellum-Cortex": "cerebellar cortex",
    "Cerebellum-White-Matter": "cerebellar white matter",
    "Cerebral-Cortex": "cerebral cortex",
    "Cerebral-White-Matter": "cerebral white matter",
    "Hippocampus": "hippocampus",
    "Inf-Lat-Vent": "temporal horn of the lateral ventricle",
    "Lateral-Ventricle": "lateral ventricle",
    "Pallidum": "globus pallidus",
    "Putamen": "putamen",
    "Thalamus": "thalamus",
    "VentralDC": "ventral diencephalon",
}


class Region(NamedTuple):
    # FreeSurfer's name for it, without the side: bankssts, Hippocampus.
    code: str
    # "left" or "right"; empty on the midline, and where both sides are summed.
    side: str
    # "thickness", "volume" or "white matter".
    measure: str
    # Such as "left hippocampus" or "entorhinal cortex thickness".
    name: str


def _regions() -> dict[str, Region]:
    regions = {}
    for side, hemisphere, prefix in (("", "", ""), ("left", "lh_", "Left-"), ("right", "rh_", "Right-")):
        for code, words in _PARCELS.items():
            place = f"{side} {words}".strip()
            regions[f"thickness_{hemisphere}{code}"] = Region(code, side, "thickness", f"{place} thickness")
            regions[f"wm_{hemisphere}{code}"] = Region(code, side, "white matter", f"white matter under the {place}")
        for code, words in _STRUCTURES.items():
            if code in PAIRED or not side:
                regions[f"volume_{prefix}{code}"] = Region(code, side, "volume", f"{side} {words}".strip())
    return regions


_REGIONS = _regions()


def region_of(feature: str) -> Region | None:
    """None for a name that is no brain feature."""
    return _REGIONS.get(feature)
