"""What both kinds of image dataset share: from the files found and their features to a cohort and its QC."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.cohort import QC_COLUMNS, SAMPLE_COLUMNS, Cohort, Survey
from dkrlvoc.datasets.images.features.registry import image_feature_set
from dkrlvoc.datasets.images.files import IMAGE_SUFFIXES
from dkrlvoc.errors import InputError

NOT_AN_IMAGE = f"not an image ({', '.join(IMAGE_SUFFIXES)})"


@dataclass
class Entry:
    """A file, or a sheet row without one. Usable entries with the same `sample` claim to be the same image."""

    sample: str
    source: str
    label: str = ""
    group: str = ""
    slide: str = ""
    status: str = "ok"
    reason: str = ""
    covariates: dict[str, Any] = field(default_factory=dict)

    @property
    def usable(self) -> bool:
        return self.status in ("ok", "warning")

    def warn(self, reason: str) -> None:
        self.status, self.reason = "warning", "; ".join(filter(None, [self.reason, reason]))

    def drop(self, status: str, reason: str) -> None:
        self.status, self.reason = status, reason


class _Extracted(NamedTuple):
    digest: str
    size: tuple[int, ...]
    error: str
    features: dict[str, Array]


def count_labels(entries: Iterable[Entry]) -> Survey:
    labels = {entry.sample: entry.label for entry in entries if entry.label and entry.status != "unused"}
    return Survey(dict(sorted(Counter(labels.values()).items())))


def build_cohort(
    entries: list[Entry],
    shards: Sequence[dict[str, Any]],
    sets: Sequence[str],
    covariates: dict[str, str],
    recipe: dict[str, Any],
) -> Cohort:
    """`covariates` gives each one's type, "number" or "text"."""
    entries = sorted(entries, key=lambda entry: (entry.sample, entry.source))
    images = _by_path(shards)
    if late := [entry.source for entry in entries if entry.usable and entry.source not in images]:
        raise InputError(f"{late[0]} appeared after the features were extracted. Run again.")

    for copies in _usable_by(entries, lambda entry: entry.sample):
        _keep_one_copy(copies, images)
    # Outside BreakHis a sample is named by its path, so that a copy in another folder has another name.
    for first, *others in _usable_by(
        entries, lambda entry: (images[entry.source].digest, Path(entry.source).name, entry.label, entry.group)
    ):
        for entry in others:
            entry.drop("unused", f"a copy of {first.source}")
    notes = _mark_twins(_usable_by(entries, lambda entry: images[entry.source].digest))
    _number_repeated_names(entries)

    kept = [entry for entry in entries if entry.usable]
    for entry in kept:
        for name in (name for name in covariates if entry.covariates.get(name, "") == ""):
            entry.warn(f"its {name} is missing")
    notes += _note_on_sizes([images[entry.source].size for entry in kept])
    samples = [
        (entry.sample, entry.label, entry.group or entry.sample, entry.slide or entry.sample, "", entry.source)
        for entry in kept
    ]
    return Cohort(
        samples=pd.DataFrame(samples, columns=SAMPLE_COLUMNS, dtype=str),
        features={name: _feature_table(name, [images[entry.source] for entry in kept]) for name in sets},
        qc=pd.DataFrame({column: [getattr(entry, column) for entry in entries] for column in QC_COLUMNS}, dtype=str),
        covariates=pd.DataFrame(
            {name: _covariate(kept, name, kind) for name, kind in covariates.items()}, index=range(len(kept))
        ),
        notes=notes,
        recipe=recipe,
    )


def _by_path(shards: Sequence[dict[str, Any]]) -> dict[str, _Extracted]:
    return {
        str(Path(path)): _Extracted(
            shard["digests"][row],
            tuple(shard["sizes"][row]),
            shard["errors"][row],
            {name: matrix[row] for name, matrix in shard["features"].items()},
        )
        for shard in shards
        for row, path in enumerate(shard["paths"])
    }


def _usable_by(entries: list[Entry], key: Callable[[Entry], Hashable]) -> list[list[Entry]]:
    alike = defaultdict(list)
    for entry in entries:
        if entry.usable:
            alike[key(entry)].append(entry)
    return list(alike.values())


def _keep_one_copy(copies: list[Entry], images: dict[str, _Extracted]) -> None:
    intact = {images[entry.source].digest: entry for entry in reversed(copies) if not images[entry.source].error}
    if len(intact) > 1:
        rivals = " and ".join(sorted(entry.source for entry in intact.values())[:2])
        for entry in copies:
            entry.drop("excluded", f"one name for different pictures, {rivals}; remove or rename the wrong one")
        return
    first = next(iter(intact.values()), copies[0])
    for entry in copies:
        error = images[entry.source].error
        if entry is not first:
            entry.drop("unused", f"a copy of {first.source}" + (f"; {error}" if error else ""))
        elif error:
            entry.drop("excluded", error)


def _mark_twins(equal_in_pixels: list[list[Entry]]) -> list[str]:
    repeated = conflicting = 0
    for twins in (twins for twins in equal_in_pixels if len(twins) > 1):
        by_label = {twin.label: twin for twin in reversed(twins)}
        repeated += len(twins)
        conflicting += len(twins) if len(by_label) > 1 else 0
        for entry in twins:
            if rival := next((twin for twin in by_label.values() if twin.label != entry.label), None):
                entry.warn(f"equal in pixels to {rival.sample}, which has another label, {rival.label}")
            else:
                entry.warn(f"equal in pixels to {twins[entry is twins[0]].sample}")
    if not repeated:
        return []
    labels = f", {conflicting} of them to one with another label" if conflicting else ""
    return [f"{repeated} images are equal in pixels to another image{labels}. They stay in; qc.tsv names them."]


def _number_repeated_names(entries: list[Entry]) -> None:
    """The plain name goes to the copy that is used."""
    taken = {entry.sample for entry in entries}
    seen: Counter[str] = Counter()
    for entry in sorted(entries, key=lambda entry: (not entry.usable, entry.status == "unused")):
        name = entry.sample
        seen[name] += 1
        if seen[name] > 1:
            while (numbered := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
            entry.sample = numbered


def _note_on_sizes(sizes: list[tuple[int, ...]]) -> list[str]:
    """A few rows more or less, as in BreakHis, are a crop; more may be another camera or magnification."""
    smallest, largest = min(sizes, key=max, default=(0,)), max(sizes, key=max, default=(0,))
    if max(largest) <= 1.1 * max(smallest):
        return []
    return [
        f"The images range from {smallest[0]} × {smallest[1]} to {largest[0]} × {largest[1]} pixels. "
        "Texture is measured in pixels, so check that they share one magnification and resolution."
    ]


def _feature_table(name: str, images: list[_Extracted]) -> pd.DataFrame:
    _, columns = image_feature_set(name)
    rows = np.array([image.features[name] for image in images], dtype=np.float64)
    return pd.DataFrame(rows.reshape(len(images), len(columns)), columns=columns, copy=False)


def _covariate(entries: list[Entry], name: str, kind: str) -> pd.Series:
    missing, dtype = (np.nan, float) if kind == "number" else ("", str)
    return pd.Series([entry.covariates.get(name, missing) for entry in entries], dtype=dtype)
