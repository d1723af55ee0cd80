"""What the report says of a dataset of images."""

from dataclasses import replace

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.facts import Facts
from dkrlvoc.datasets.images.kind import BENIGN, MALIGNANT, BreakHis, ImageSource

FEATURE_WORDS = {
    "wavelet": "quantiles of the bands of a three-level db4 wavelet transform of the grey level",
    "wavelet_thumbnail": "three-level db4 wavelet coefficients of a 32 × 24 grey thumbnail",
    "stain": "quantiles of the three-level db4 wavelet bands of the colour-deconvolved stains",
    "tissue": "quantiles of the db4 wavelet bands of the colour-deconvolved stains, and contrast-free texture "
    "(band-pass moments, gradient coherence and local binary patterns) of haematoxylin and eosin at four octaves",
}
SUBTYPES = {
    "AN": "adenosis", "FA": "fibroadenoma", "PT": "phyllodes tumour", "TA": "tubular adenoma",
    "DC": "ductal carcinoma", "LC": "lobular carcinoma", "MC": "mucinous carcinoma", "PC": "papillary carcinoma",
}  # fmt: skip
PAPER_MAGNIFICATION = 400


def image_facts(source: ImageSource, cohort: Cohort) -> Facts:
    hint = "If the rows differ mainly in colour or focus, the model may be seeing the preparation and not the tissue."
    # Copies of an image share a group without anyone having named a patient.
    named = bool(cohort.recipe.get("names_patients"))
    facts = Facts(unit="image", names_patients=named, feature_words=FEATURE_WORDS, pictures=hint)
    if not isinstance(source, BreakHis):
        return facts
    return replace(
        facts,
        names_patients=True,
        knows_targets=True,
        label_words=SUBTYPES,
        classes={"benign": BENIGN, "malignant": MALIGNANT},
        description=f"The magnification was {source.magnification}X.",
        published_as="breakhis" if source.magnification == PAPER_MAGNIFICATION else "",
        picture_credit="" if cohort.recipe.get("synthetic") else "From BreakHis (Spanhol et al. 2016).",
        public_pictures=True,
    )
