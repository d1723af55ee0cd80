"""Checks that fail within seconds, before any job starts. The plan runs them again only when something changed."""

import os
import sys
from pathlib import Path
from typing import Any

from dkrlvoc.config.settings import Sampling
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.registry import source_of
from dkrlvoc.datasets.study import limits_by_label
from dkrlvoc.datasets.tasks import resolve_tasks
from dkrlvoc.errors import InputError


def _check_method(method: dict[str, Any]) -> None:
    from dkrlvoc.evaluation.setup import make_method
    from dkrlvoc.selection.search import check_grid

    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        check_grid(make_method(method), method["grid"])
    except Exception as error:  # A user's module can raise anything while it is imported.
        key = "`estimator` or `grid`" if "estimator" in method else "`grid`"
        raise InputError(f"method '{method['name']}': {str(error).rstrip('.?')}. Check its {key}.") from error


def _check_cases(spec: dict[str, Any], columns: list[str]) -> None:
    options = spec["apply_to"]
    for path in [*options["path"], *([options["labels"]] if "labels" in options else [])]:
        if not Path(path).exists():
            raise InputError(f"{path} does not exist. Check `apply_to`.")
    source = source_of(spec)
    try:
        source.reader().survey_cases(source, Cases.from_dict(options), columns)
    except InputError as error:
        raise InputError(
            f"{error} Keys for these cases go in `apply_to: {{path: ..., labels: ..., sheet: ...}}`."
        ) from error


def check_data(spec: dict[str, Any]) -> int:
    """The dataset's number of samples, if its paths, columns and labels are right."""
    source, sampling = source_of(spec), Sampling(spec.get("tasks"), spec.get("max_per_label", {}))
    survey = source.reader().survey(source)
    resolve_tasks(source, sampling.tasks, survey.labels)
    limits_by_label(sampling, survey.labels)
    if "splits" in spec:
        from dkrlvoc.evaluation.splits import read_splits

        read_splits(spec["splits"])
    if "apply_to" in spec:
        _check_cases(spec, survey.columns)
    return sum(survey.labels.values())


def check_methods(spec: dict[str, Any]) -> None:
    for method in spec["methods"] + spec["models"]:
        if method["grid"] or "estimator" in method:
            _check_method(method)
