"""Checks that fail within seconds, before any job starts. The plan runs them again only when something changed."""

import os
import sys
from pathlib import Path

from dkrlvoc.config.settings import Method, Settings
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import Source
from dkrlvoc.datasets.study import limits_by_label
from dkrlvoc.datasets.tasks import resolve_tasks
from dkrlvoc.errors import InputError


def _check_method(method: Method) -> None:
    from dkrlvoc.evaluation.setup import make_method
    from dkrlvoc.selection.search import check_grid

    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        check_grid(make_method(method), method.grid)
    except Exception as error:  # A user's module can raise anything while it is imported.
        key = "`estimator` or `grid`" if method.estimator else "`grid`"
        raise InputError(f"method '{method.name}': {str(error).rstrip('.?')}. Check its {key}.") from error


def _check_cases(source: Source, cases: Cases, columns: list[str]) -> None:
    if missing := [path for path in (*cases.path, *cases.sheets) if not Path(path).exists()]:
        raise InputError(f"{missing[0]} does not exist. Check `apply_to`.")
    try:
        source.reader().survey_cases(source, cases, columns)
    except InputError as error:
        hint = "Keys for these cases go in `apply_to: {path: ..., labels: ..., sheet: ...}`."
        raise InputError(f"{error} {hint}") from error


def check_data(source: Source, settings: Settings, cases: Cases) -> int:
    """The dataset's number of samples, if its paths, columns and labels are right."""
    survey = source.reader().survey(source)
    resolve_tasks(source, settings.sampling.tasks, survey.labels)
    limits_by_label(settings.sampling, survey.labels)
    if settings.splitting.splits:
        from dkrlvoc.evaluation.splits import read_given

        read_given(settings.splitting)
    if cases.path:
        _check_cases(source, cases, survey.columns)
    return sum(survey.labels.values())


def check_methods(settings: Settings) -> None:
    for method in settings.methods + settings.models:
        if method.grid or method.estimator:
            _check_method(method)
