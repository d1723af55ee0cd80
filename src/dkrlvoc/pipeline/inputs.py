"""The files behind a dataset, listed without importing anything heavy."""

from pathlib import Path
from typing import Any

from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import is_absent
from dkrlvoc.datasets.registry import source_of


def must_fetch(spec: dict[str, Any], demo: bool) -> bool:
    """Whether the data are still to be downloaded or, in the demo, written."""
    return is_absent(spec["path"]) if demo else source_of(spec).must_fetch()


def data_files(spec: dict[str, Any]) -> list[Path]:
    return source_of(spec).files() + source_of(spec).tables()


def case_files(spec: dict[str, Any]) -> list[Path]:
    """Those that `apply_to` names."""
    cases = Cases.from_dict(spec.get("apply_to", {}))
    return (source_of(spec).case_files(cases) if cases.path else []) + ([Path(cases.labels)] if cases.labels else [])
