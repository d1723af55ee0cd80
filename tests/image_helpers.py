"""Pictures and shortcuts for the tests of image datasets."""

import numpy as np
from PIL import Image

from dkrlvoc.datasets.images import breakhis
from dkrlvoc.datasets.images import folders as images
from dkrlvoc.datasets.images.extraction import extract
from dkrlvoc.datasets.images.files import all_files, images_to_extract

KINDS = {"breakhis": breakhis, "images": images}


def picture(seed=0, height=40, width=56):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), dtype=np.uint8)


def save(path, seed=0, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture(seed)).save(path, **options)
    return path


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


def dataset(kind, path, **keys):
    return {"kind": kind, "path": str(path), "features": ["stain"]} | keys


def load(spec):
    """As the workflow does it, with the shards and their rows out of order."""
    paths = images_to_extract(spec, all_files(spec))[::-1]
    shards = [extract(paths[start::2], spec["features"]) for start in (1, 0)]
    cohort = KINDS[spec["kind"]].load(spec, shards)
    assert cohort.qc["sample"].is_unique
    assert set(map(str, all_files(spec))) <= set(cohort.qc["source"])
    assert list(cohort.qc.query("status in ['ok', 'warning']")["sample"]) == list(cohort.samples["sample"])
    return cohort


def statuses(cohort):
    return dict(zip(cohort.qc["sample"], cohort.qc["status"], strict=True))


def reason(cohort, sample):
    return cohort.qc.set_index("sample").loc[sample, "reason"]
