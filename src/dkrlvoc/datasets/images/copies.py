"""Images that share their name, their picture or both."""

from collections.abc import Callable, Hashable
from pathlib import Path

from dkrlvoc.datasets.images.listing import ImageSample
from dkrlvoc.datasets.images.lookalikes import find_lookalikes
from dkrlvoc.datasets.images.reasons import ImageReason
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import merge_patients, usable
from dkrlvoc.lists import group_by


def drop_copies(images: list[ImageSample]) -> None:
    """Keep one file of each image."""
    for namesakes in _alike(images, lambda image: image.name):
        _keep_one_intact(namesakes)
    # Outside BreakHis an image is named by its path, so that a copy in another folder has another name.
    for first, *others in _alike(images, _identity):
        for image in others:
            image.set_aside(Reason.COPY, f"a copy of {first.source}")


def mark_twins(images: list[ImageSample]) -> list[str]:
    """Warn of one picture under several names. Returns the notes for the report."""
    repeated = conflicting = 0
    for twins in _alike(images, lambda image: image.measures.digest):
        if len(twins) == 1:
            continue
        by_label = {twin.label: twin for twin in reversed(twins)}
        repeated += len(twins)
        conflicting += len(twins) if len(by_label) > 1 else 0
        for image in twins:
            if rival := next((twin for twin in by_label.values() if twin.label != image.label), None):
                text = f"equal in pixels to {rival.name}, which has another label, {rival.label}"
                image.warn(ImageReason.TWIN_OF_OTHER_LABEL, text)
            else:
                other = twins[1] if image is twins[0] else twins[0]
                image.warn(ImageReason.TWIN, f"equal in pixels to {other.name}")
    if not repeated:
        return []
    labels = f", {conflicting} of them to one with another label" if conflicting else ""
    return [f"{repeated} images are equal in pixels to another image{labels}. They stay in; qc.tsv names them."]


def keep_copies_together(images: list[ImageSample]) -> list[str]:
    """Give each picture's copies one patient, so that none is tested on its own copy. Returns the notes."""
    twins = _alike(images, lambda image: image.measures.digest)
    distinct = [first for first, *_ in twins]
    positions = find_lookalikes([image.measures.sketch for image in distinct])
    lookalikes = [(distinct[later], distinct[first]) for later, first in positions]
    originals = dict(reversed(lookalikes))
    for copy, original in originals.items():
        label = f", which has another label, {original.label}" if copy.label != original.label else ""
        copy.warn(ImageReason.LOOKALIKE, f"a flipped, turned or resaved copy of {original.name}{label}")
    pairs = lookalikes + [(twin, first) for first, *others in twins for twin in others]
    merge_patients(images, pairs)
    # Where patients are too few, thresholds are set on held-out slides.
    for copy, original in pairs:
        copy.slide = copy.slide or original.slide or original.name
    if not originals:
        return []
    return [
        f"{len(originals)} images are flipped, turned or resaved copies of others. Each counts as its original's "
        "patient. The paper's protocol ignores patients, so its results are too good."
    ]


def _identity(image: ImageSample) -> Hashable:
    return image.measures.digest, Path(image.source).name, image.label, image.patient


def _alike(images: list[ImageSample], key: Callable[[ImageSample], Hashable]) -> list[list[ImageSample]]:
    return list(group_by(usable(images), key).values())


def _keep_one_intact(namesakes: list[ImageSample]) -> None:
    intact = {image.measures.digest: image for image in reversed(namesakes) if not image.measures.fault}
    if len(intact) > 1:
        rivals = " and ".join(sorted(image.source for image in intact.values())[:2])
        text = f"one name for different pictures, {rivals}; remove or rename the wrong one"
        for image in namesakes:
            image.exclude(ImageReason.NAME_CLASH, text)
        return
    first = next(iter(intact.values()), namesakes[0])
    for image in namesakes:
        fault = image.measures.fault
        if image is not first:
            image.set_aside(Reason.COPY, f"a copy of {first.source}" + (f"; {fault}" if fault else ""))
        elif fault:
            image.exclude(Reason.DAMAGED if image.measures.damaged else ImageReason.UNSUPPORTED, fault)
