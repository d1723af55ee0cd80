"""Features in the words of an anatomist or a pathologist."""

from collections.abc import Sequence

from dkrlvoc.datasets.freesurfer.anatomy import region_of
from dkrlvoc.datasets.images.features.tissue_words import tissue_words


def feature_words(names: Sequence[str]) -> dict[str, str]:
    """By name. Close relatives may share their words, and a user's own features keep their names."""
    phrases = zip(names, tissue_words(names) or names, strict=True)
    return {name: region.name if (region := region_of(name)) else phrase for name, phrase in phrases}
