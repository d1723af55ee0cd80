"""Features in the words of an anatomist or a pathologist."""

from collections.abc import Sequence

from dkrlvoc.datasets.freesurfer.anatomy import region_of
from dkrlvoc.datasets.freesurfer.morphometry import FEATURE_SETS
from dkrlvoc.datasets.images.features.tissue_words import tissue_words


def feature_words(names: Sequence[str]) -> dict[str, str]:
    """By name. Close relatives may share their words, and a user's own features keep their names."""
    phrases = zip(names, tissue_words(names) or names, strict=True)
    return {name: region.name if (region := region_of(name)) else phrase for name, phrase in phrases}


def words_in_tables(names: Sequence[str]) -> list[str]:
    """A model of the paper's brain features keeps FreeSurfer's words, so it writes the same table in every release."""
    return list(map(_short_name, names) if set(names) <= set(FEATURE_SETS["all"]) else feature_words(names).values())


def _short_name(name: str) -> str:
    block, region = name.split("_", 1)
    region = region.replace("-", " ").replace("_", " ")
    if block == "volume":
        return " ".join(word if word.isupper() else word.lower() for word in region.split())
    return f"{region} {'white matter' if block == 'wm' else 'thickness'}"
