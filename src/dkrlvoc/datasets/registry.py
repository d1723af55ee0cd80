"""The module of each kind of dataset, imported on use."""

from importlib import import_module
from types import ModuleType

KINDS = {
    "breakhis": "dkrlvoc.datasets.images.breakhis",
    "images": "dkrlvoc.datasets.images.folders",
    "freesurfer": "dkrlvoc.datasets.freesurfer.loading",
    "table": "dkrlvoc.datasets.table.loading",
    "benchmark": "dkrlvoc.datasets.benchmark.loading",
}
IMAGE_KINDS = ("breakhis", "images")


def kind_module(kind: str) -> ModuleType:
    return import_module(KINDS[kind])
