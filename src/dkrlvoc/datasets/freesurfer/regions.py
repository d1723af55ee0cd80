"""The regional measures that are read, under one name each, whatever a version or a consortium calls them."""

import re
from functools import cache

HEMISPHERES = ("lh", "rh")
TIV = "eTIV"
CORTEX = "CortexVol"
WHITE_MATTER = "CerebralWhiteMatterVol"
# Up to version 7, CSF is a pocket of 1 to 3 ml behind the third ventricle. In version 8 and SynthSeg it is all the
# fluid around the brain.
OUTER_CSF_FROM = 30_000.0

# The Desikan-Killiany parcels by their number in FreeSurfer's colour table; 4 is the corpus callosum.
PARCELS = {
    "bankssts": 1, "caudalanteriorcingulate": 2, "caudalmiddlefrontal": 3, "cuneus": 5, "entorhinal": 6,
    "fusiform": 7, "inferiorparietal": 8, "inferiortemporal": 9, "isthmuscingulate": 10, "lateraloccipital": 11,
    "lateralorbitofrontal": 12, "lingual": 13, "medialorbitofrontal": 14, "middletemporal": 15,
    "parahippocampal": 16, "paracentral": 17, "parsopercularis": 18, "parsorbitalis": 19, "parstriangularis": 20,
    "pericalcarine": 21, "postcentral": 22, "posteriorcingulate": 23, "precentral": 24, "precuneus": 25,
    "rostralanteriorcingulate": 26, "rostralmiddlefrontal": 27, "superiorfrontal": 28, "superiorparietal": 29,
    "superiortemporal": 30, "supramarginal": 31, "frontalpole": 32, "temporalpole": 33, "transversetemporal": 34,
    "insula": 35,
}  # fmt: skip
# The DKT atlas shares these three out among their neighbours, which therefore differ too.
DESIKAN_ONLY = ("bankssts", "frontalpole", "temporalpole")

# Structures by their numbers in aseg.mgz: left and right, or one on the midline.
PAIRED = {
    "Lateral-Ventricle": (4, 43), "Inf-Lat-Vent": (5, 44), "Cerebellum-White-Matter": (7, 46),
    "Cerebellum-Cortex": (8, 47), "Thalamus": (10, 49), "Caudate": (11, 50), "Putamen": (12, 51),
    "Pallidum": (13, 52), "Hippocampus": (17, 53), "Amygdala": (18, 54), "Accumbens-area": (26, 58),
    "VentralDC": (28, 60),
}  # fmt: skip
MIDLINE = {
    "3rd-Ventricle": 14, "4th-Ventricle": 15, "Brain-Stem": 16, "CSF": 24, "CC_Posterior": 251,
    "CC_Mid_Posterior": 252, "CC_Central": 253, "CC_Mid_Anterior": 254, "CC_Anterior": 255,
}  # fmt: skip

# The measures of each region, left before right, named as in FreeSurfer's group tables.
THICKNESSES = {parcel: tuple(f"{side}_{parcel}_thickness" for side in HEMISPHERES) for parcel in PARCELS}
WHITE_PARCELS = {parcel: tuple(f"wm-{side}-{parcel}" for side in HEMISPHERES) for parcel in PARCELS}
VOLUMES: dict[str, tuple[str, ...]] = {
    **{name: (f"Left-{name}", f"Right-{name}") for name in PAIRED},
    **{name: (name,) for name in MIDLINE},
    "Cerebral-Cortex": (CORTEX,),
    "Cerebral-White-Matter": (WHITE_MATTER,),
}
BLOCKS = {"thickness": THICKNESSES, "subcortical": VOLUMES, "white_matter": WHITE_PARCELS}
BLOCK_MEASURES = {block: [name for pair in regions.values() for name in pair] for block, regions in BLOCKS.items()}
MEASURES = [*(name for names in BLOCK_MEASURES.values() for name in names), TIV]
DESIKAN_MEASURES = {
    block: [name for parcel in DESIKAN_ONLY for name in BLOCKS[block][parcel]]
    for block in ("thickness", "white_matter")
}

_ENIGMA = {
    "LatVent": "Lateral-Ventricle", "thal": "Thalamus", "caud": "Caudate", "put": "Putamen", "pal": "Pallidum",
    "hippo": "Hippocampus", "amyg": "Amygdala", "accumb": "Accumbens-area",
}  # fmt: skip

# The numbers in the column codes of ADNI's UCSF tables: ST29SV is a volume, ST24TA a mean thickness.
# The right hemisphere's code is the left's plus 59, except for the insula, which was added later.
_ADNI_PARCELS = {
    "bankssts": 13, "caudalanteriorcingulate": 14, "caudalmiddlefrontal": 15, "cuneus": 23, "entorhinal": 24,
    "frontalpole": 25, "fusiform": 26, "inferiorparietal": 31, "inferiortemporal": 32, "isthmuscingulate": 34,
    "lateraloccipital": 35, "lateralorbitofrontal": 36, "lingual": 38, "medialorbitofrontal": 39,
    "middletemporal": 40, "paracentral": 43, "parahippocampal": 44, "parsopercularis": 45, "parsorbitalis": 46,
    "parstriangularis": 47, "pericalcarine": 48, "postcentral": 49, "posteriorcingulate": 50, "precentral": 51,
    "precuneus": 52, "rostralanteriorcingulate": 54, "rostralmiddlefrontal": 55, "superiorfrontal": 56,
    "superiorparietal": 57, "superiortemporal": 58, "supramarginal": 59, "temporalpole": 60,
    "transversetemporal": 62,
}  # fmt: skip
_ADNI_PAIRED = {
    "Accumbens-area": 11, "Amygdala": 12, "Caudate": 16, "Cerebellum-Cortex": 17, "Cerebellum-White-Matter": 18,
    "Hippocampus": 29, "Inf-Lat-Vent": 30, "Lateral-Ventricle": 37, "Pallidum": 42, "Putamen": 53, "Thalamus": 61,
    "VentralDC": 65,
}  # fmt: skip
_ADNI_MIDLINE = {
    "Brain-Stem": 1, "CC_Anterior": 2, "CC_Central": 3, "CC_Mid_Anterior": 4, "CC_Mid_Posterior": 5,
    "CC_Posterior": 6, "CSF": 7, "4th-Ventricle": 9, "3rd-Ventricle": 127,
}  # fmt: skip


def _other_names() -> dict[str, str]:
    names = dict.fromkeys(["EstimatedTotalIntraCranialVol", "IntraCranialVol", "ICV", "ST10CV"], TIV)
    names["total intracranial"] = TIV
    names |= {"CorticalWhiteMatterVol": WHITE_MATTER, "X3rd.Ventricle": "3rd-Ventricle"}
    names |= {"X4th.Ventricle": "4th-Ventricle"} | {f"ST{code}SV": name for name, code in _ADNI_MIDLINE.items()}
    for index, (hemisphere, side) in enumerate(zip(HEMISPHERES, ("Left", "Right"), strict=True)):
        shift = 59 * index
        names[f"{side}-Thalamus-Proper"] = f"{side}-Thalamus"
        names[f"{side} inferior lateral ventricle"] = f"{side}-Inf-Lat-Vent"
        names |= {side[0] + short: f"{side}-{name}" for short, name in _ENIGMA.items()}
        names |= {f"{side[0]}_{parcel}_thickavg": pair[index] for parcel, pair in THICKNESSES.items()}
        names |= {f"ST{code + shift}SV": f"{side}-{name}" for name, code in _ADNI_PAIRED.items()}
        names |= {f"ST{code + shift}TA": THICKNESSES[parcel][index] for parcel, code in _ADNI_PARCELS.items()}
        names[f"ST{129 + index}TA"] = THICKNESSES["insula"][index]
        cortex = [hemisphere + CORTEX, f"{side}-Cerebral-Cortex", f"ST{19 + shift}SV", f"ST{147 + index}SV"]
        white = [hemisphere + WHITE_MATTER, f"{side}-Cerebral-White-Matter", f"ST{20 + shift}SV", f"ST{150 + index}SV"]
        names |= dict.fromkeys(cortex, cortex[0])
        names |= dict.fromkeys([*white, f"{hemisphere}CorticalWhiteMatterVol"], white[0])
    return names


def _letters(name: str) -> str:
    """R, SPSS and Stata rewrite the punctuation in column names."""
    return re.sub(r"[\W_]", "", name).casefold()


_CLINICA_PREFIX = re.compile(r"^t1.freesurfer.(atlas.desikan|segmentation.volumes).ROI.")
_MEASURE_BY_NAME = {_letters(name): measure for name, measure in (_other_names() | {m: m for m in MEASURES}).items()}


@cache
def measure_named(name: str) -> str | None:
    """The measure that a row or column holds. Names match whole: BrainSegVol-to-eTIV is not the eTIV."""
    letters = _letters(_CLINICA_PREFIX.sub("", name))
    # OASIS and Clinica end a volume's name with the word, whether or not FreeSurfer's own ends in "Vol".
    bare = re.sub(r"volume(mm3)?$", "", letters)
    return _MEASURE_BY_NAME.get(bare) or (_MEASURE_BY_NAME.get(bare + "vol") if bare != letters else None)


def add_totals(measures: dict[str, float]) -> None:
    """Fill in the cerebral cortex and white matter where only the hemispheres are given."""
    for total in (CORTEX, WHITE_MATTER):
        left, right = (measures.pop(side + total, 0.0) for side in HEMISPHERES)
        if left > 0 and right > 0 and not measures.get(total):
            measures[total] = left + right


def atlas_of(measures: dict[str, float], blocks: list[str]) -> str:
    """Desikan or DKT, going by the parcels that were measured; empty if they do not tell."""
    atlases = set()
    for block in DESIKAN_MEASURES.keys() & blocks:
        if any(measures.get(name) for name in DESIKAN_MEASURES[block]):
            atlases.add("Desikan")
        elif sum(name in measures for name in BLOCK_MEASURES[block]) > len(PARCELS):
            atlases.add("DKT")
    return " and ".join(sorted(atlases))
