"""What the report says of a dataset of images."""

from dataclasses import replace
from typing import Any

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.facts import Facts
from dkrlvoc.datasets.images.features.tissue_words import tissue_families
from dkrlvoc.datasets.images.kind import BENIGN, MALIGNANT, BreakHis, ImageSource
from dkrlvoc.datasets.images.tiling import MIN_TISSUE_SHARE

FEATURE_WORDS = {
    "wavelet": "quantiles of the bands of a three-level db4 wavelet transform of the grey level",
    "wavelet_thumbnail": "three-level db4 wavelet coefficients of a 32 × 24 grey thumbnail",
    "tissue": "quantiles of the db4 wavelet bands of the colour-deconvolved stains, and contrast-free texture "
    "(band-pass moments, gradient coherence and local binary patterns) of haematoxylin and eosin at four octaves",
    "stain": "quantiles of the three-level db4 wavelet bands of the stains, separated by colour deconvolution "
    "(Ruifrok and Johnston, 2001)",
}
SUBTYPES = {
    "AN": "adenosis", "FA": "fibroadenoma", "PT": "phyllodes tumour", "TA": "tubular adenoma",
    "DC": "ductal carcinoma", "LC": "lobular carcinoma", "MC": "mucinous carcinoma", "PC": "papillary carcinoma",
}  # fmt: skip
PAPER_MAGNIFICATION = 400
DECONVOLUTION = (
    "Ruifrok AC, Johnston DA (2001). Quantification of histochemical staining by color deconvolution. "
    "Analytical and Quantitative Cytology and Histology 23(4):291–299."
)
BREAKHIS = (
    "Spanhol FA, Oliveira LS, Petitjean C, Heutte L (2016). A dataset for breast cancer histopathological image "
    "classification. IEEE Transactions on Biomedical Engineering 63(7):1455–1462."
)


def _own_words(origin: dict[str, Any]) -> str:
    if "function" in origin:
        return f"values of the function {origin['function']}"
    network = f"the pretrained network {origin['network']}" if origin["network"] else "a pretrained network"
    return f"values of the embedding of {network}, averaged over tiles at the image's own resolution"


def _tiling_words(source: ImageSource) -> str:
    if not (tiling := source.tiling()):
        return ""
    resolution = f" at {tiling.microns_per_pixel:g} µm per pixel" if tiling.microns_per_pixel else ""
    return (
        f"The original images were cut into tiles of {tiling.width} × {tiling.height} pixels{resolution}. Each tile "
        f"that was at least {MIN_TISSUE_SHARE:.0%} tissue counted as one sample, with the label and patient of its "
        "original."
    )


def image_facts(source: ImageSource, cohort: Cohort) -> Facts:
    hint = "If the rows differ mainly in colour or focus, the model may be seeing the preparation and not the tissue."
    # Copies of an image share a group without anyone having named a patient.
    named = bool(cohort.recipe.get("names_patients"))
    own = {name: _own_words(origin) for name, origin in cohort.recipe.get("origins", {}).items()}
    facts = Facts(unit=source.unit, names_patients=named, feature_words=FEATURE_WORDS | own, pictures=hint)
    facts.references = [DECONVOLUTION] if {"stain", "tissue"} & cohort.features.keys() else []
    facts.families = list(dict.fromkeys(tissue_families(list(cohort.features.get("tissue", [])))))
    facts.description = _tiling_words(source)
    if source.tiling():
        facts.unit, facts.cut_from = "tile", source.unit
    if not isinstance(source, BreakHis):
        return facts
    real = not cohort.recipe.get("synthetic")
    origin = "came from" if real else "were made up, in the format of"
    collection = f"The images {origin} BreakHis (Spanhol et al., 2016), at {source.magnification}× magnification."
    return replace(
        facts,
        names_patients=True,
        knows_targets=True,
        label_words=SUBTYPES,
        classes={"benign": BENIGN, "malignant": MALIGNANT},
        description=f"{collection} {facts.description}".strip(),
        references=[*facts.references, BREAKHIS],
        published_as="breakhis" if source.magnification == PAPER_MAGNIFICATION else "",
        paper_features="wavelet",
        picture_credit="From BreakHis (Spanhol et al. 2016)." if real else "",
        public_pictures=True,
    )
