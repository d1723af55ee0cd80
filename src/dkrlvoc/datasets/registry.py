"""Every kind of dataset, by its name in the config."""

from collections.abc import Mapping
from typing import Any

from dkrlvoc.datasets.benchmark.kind import Benchmark
from dkrlvoc.datasets.freesurfer.kind import FreeSurfer
from dkrlvoc.datasets.images.kind import BreakHis, Images
from dkrlvoc.datasets.kind import Source
from dkrlvoc.datasets.table.kind import Table

KINDS: dict[str, type[Source]] = {kind.kind: kind for kind in (BreakHis, Images, FreeSurfer, Table, Benchmark)}


def source_of(keys: Mapping[str, Any]) -> Source:
    """From a dataset's keys, which have passed its kind's schema."""
    return KINDS[keys["kind"]].from_dict(keys)
