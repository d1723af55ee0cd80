"""Images that share their name, their pixels or both."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from pathlib import Path

from dkrlvoc.datasets.images.listing import ImageSample
from dkrlvoc.datasets.images.reasons import ImageReason
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import usable


def drop_copies(images: list[ImageSample]) -> None:
    """Keep one file of each image."""
    for namesakes in _alike(images, lambda image: image.name):
        _keep_one_intact(namesakes)
    # Outside BreakHis an image is named by its path, so that a copy in another folder has another name.
    for first, *others in _alike(images, lambda one: (one.digest, Path(one.source).name, one.label, one.patient)):
        for image in others:
            image.set_aside(Reason.COPY, f"a copy of {first.source}")


def mark_twins(images: list[ImageSample]) -> list[str]:
    """Warn of one picture under several names. Returns the notes for the report."""
    repeated = conflicting = 0
    for twins in _alike(images, lambda image: image.digest):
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


def _alike(images: list[ImageSample], key: Callable[[ImageSample], Hashable]) -> list[list[ImageSample]]:
    alike = defaultdict(list)
    for image in usable(images):
        alike[key(image)].append(image)
    return list(alike.values())


def _keep_one_intact(namesakes: list[ImageSample]) -> None:
    intact = {image.digest: image for image in reversed(namesakes) if not image.fault}
    if len(intact) > 1:
        rivals = " and ".join(sorted(image.source for image in intact.values())[:2])
        text = f"one name for different pictures, {rivals}; remove or rename the wrong one"
        for image in namesakes:
            image.exclude(ImageReason.NAME_CLASH, text)
        return
    first = next(iter(intact.values()), namesakes[0])
    for image in namesakes:
        if image is not first:
            image.set_aside(Reason.COPY, f"a copy of {first.source}" + (f"; {image.fault}" if image.fault else ""))
        elif image.fault:
            image.exclude(Reason.DAMAGED if image.damaged else ImageReason.UNSUPPORTED, image.fault)
