"""The feature sets of images.

Each is a function from a picture (uint8, height × width × 3) to a vector, in a module whose FEATURE_NAMES names the
vector's values. Only the sets in use are imported.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from dkrlvoc.errors import InputError, suggest

IMAGE_FEATURES = {
    "wavelet": "dkrlvoc.datasets.images.features.wavelet.wavelet_features",
    "wavelet_thumbnail": "dkrlvoc.datasets.images.features.wavelet_thumbnail.thumbnail_features",
    "stain": "dkrlvoc.datasets.images.features.stain.stain_features",
    "tissue": "dkrlvoc.datasets.images.features.tissue.tissue_features",
}
DEFAULT_IMAGE_FEATURES = ("wavelet", "stain", "tissue")


def image_feature_set(name: str) -> tuple[Callable[[Any], Any], list[str]]:
    """A set's function and the names of its values."""
    if name not in IMAGE_FEATURES:
        raise InputError(f"`features`: images have no feature set '{name}'. {suggest(name, IMAGE_FEATURES)}")
    module_name, _, function = IMAGE_FEATURES[name].rpartition(".")
    module = import_module(module_name)
    return getattr(module, function), module.FEATURE_NAMES
