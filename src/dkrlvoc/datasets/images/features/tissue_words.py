"""What the names of `tissue` mean: the family of each feature, and a pathologist's words for it."""

import re
from collections.abc import Sequence

_NAME = re.compile(r"(hematoxylin|eosin|residual|both)_(level|octave)(\d)_([a-z]+)(?:_q)?(\d*)")

_DYES = {"hematoxylin": "haematoxylin", "eosin": "eosin", "residual": "colour other than H&E"}
_STRUCTURES = {"hematoxylin": "nuclei", "eosin": "cytoplasm and stroma", "residual": _DYES["residual"], "both": ""}
# By octave. The details of wavelet level 1 are as fine as the texture of octave 0.
_SCALES = ("finest", "fine", "medium", "coarse")
_MEASURES = {
    "detail": "contrast of {}",
    "diagonal": "contrast of {}",
    "energy": "granularity of {}",
    "skew": "dense specks against a pale ground in {}",
    "kurtosis": "isolated sharp edges in {}",
    "patchiness": "uneven distribution of {}",
    "coherence": "parallel alignment of {}",
    "correlation": "overlap of haematoxylin and eosin",
}
# By local binary pattern: how many of a pixel's eight neighbours are stained more densely than it is.
_PATTERNS = (
    "dense spots or even areas in {}",
    *["dense strands in {}"] * 2,
    *["smooth outlines of {}"] * 3,
    *["pale clefts in {}"] * 2,
    "pale holes in {}",
    "disordered texture of {}",
)


def _parsed(names: Sequence[str]) -> list[re.Match[str]]:
    """Empty unless these are features of `tissue`. `stain` alone has no octaves."""
    matches = [match for name in names if (match := _NAME.fullmatch(name)) and match[4] in _FAMILIES]
    return matches if len(matches) == len(names) and any(match[2] == "octave" for match in matches) else []


_FAMILIES = dict.fromkeys(_MEASURES, "texture") | {
    "pattern": "patterns",
    "amount": "staining",
    "detail": "contrast",
    "diagonal": "contrast",
}


def tissue_families(names: Sequence[str]) -> list[str]:
    """Each feature's family: staining, contrast, texture or patterns. Empty for any other feature set."""
    return [_FAMILIES[match[4]] for match in _parsed(names)]


def tissue_words(names: Sequence[str]) -> list[str]:
    """A phrase for each feature, which close relatives share. Empty for any other feature set."""
    return [_phrase(*match.groups()) for match in _parsed(names)]


def _phrase(dye: str, series: str, step: str, measure: str, number: str) -> str:
    if measure == "amount":
        where = "in the palest areas" if int(number) < 25 else "in the densest areas" if int(number) > 75 else "overall"
        return f"{_DYES[dye]} {where}" if dye == "residual" else f"{_DYES[dye]} staining {where}"
    words = _PATTERNS[int(number)] if measure == "pattern" else _MEASURES[measure]
    return f"{words.format(_STRUCTURES[dye])} ({_SCALES[int(step) - (series == 'level')]} scale)"
