"""Pictures and shortcuts for the tests of image datasets."""

import numpy as np
from PIL import Image

from dkrlvoc.datasets.images import reader
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.registry import source_of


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


def survey(spec):
    return reader.survey(source_of(spec))


def load_cases(paths, recipe, **keys):
    return reader.load_cases(recipe, Cases(path=list(map(str, paths)), **keys), workers=2)


def load(spec):
    """As the workflow does it, with the shards and their rows out of order."""
    source = source_of(spec)
    paths = source.to_extract(source.files())[::-1]
    cohort = reader.load(source, [source.extract(paths[start::2], workers=1) for start in (1, 0)])
    assert cohort.qc["sample"].is_unique
    assert set(map(str, source.files())) <= set(cohort.qc["source"])
    assert list(cohort.qc.query("status in ['ok', 'warning']")["sample"]) == list(cohort.samples["sample"])
    return cohort


def statuses(cohort):
    return dict(zip(cohort.qc["sample"], cohort.qc["status"], strict=True))


def reason(cohort, sample):
    return cohort.qc.set_index("sample").loc[sample, "reason"]


def tissue(seed=0, height=64, width=64):
    """Purple blotches on pink, with a fine grain."""
    rng = np.random.default_rng(seed)
    coarse = Image.fromarray(rng.random((height // 4, width // 4), dtype=np.float32))
    dye = np.asarray(coarse.resize((width, height), Image.Resampling.BICUBIC))[..., None]
    return ([240, 190, 220] - dye * [140, 150, 70] + rng.normal(0, 6, (height, width, 3))).clip(0, 255).astype(np.uint8)


def write(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path
