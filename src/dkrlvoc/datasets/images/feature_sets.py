"""Every feature set of images behind one call, from a batch of pictures to a matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.features.registry import image_feature_set


@dataclass
class FeatureSet:
    """Called with uint8 RGB arrays of any sizes, from any thread, it gives a float32 row for each."""

    name: str
    compute: Callable[[Sequence[Array]], Any]
    # A user's function tells them with its first picture.
    columns: list[str]
    # What a model records of a set that is not built in, to recognise it again.
    origin: dict[str, Any] = field(default_factory=dict)

    def __call__(self, pictures: Sequence[Array]) -> Array:
        rows = self.compute(pictures) if len(pictures) else []
        return np.asarray(rows, dtype=np.float32).reshape(len(pictures), len(self.columns))


def open_feature_set(entry: str) -> FeatureSet:
    """From an entry of `features`."""
    compute, columns = image_feature_set(entry)
    return FeatureSet(entry, lambda pictures: list(map(compute, pictures)), columns)
