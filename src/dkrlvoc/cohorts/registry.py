"""The module of each kind of dataset, imported on use."""

from importlib import import_module
from types import ModuleType

KINDS = ("breakhis", "images", "freesurfer", "table", "benchmark")
IMAGE_KINDS = ("breakhis", "images")


def kind_module(kind: str) -> ModuleType:
    if kind not in KINDS:
        raise ValueError(f"unknown kind of dataset: {kind!r}")
    return import_module(f"dkrlvoc.cohorts.{kind}")
