"""Runs the workflow's own reading and evaluation code in this process, for benchmarks over many splits."""

from typing import Any

import pandas as pd

from dkrlvoc.config.resolve import resolve
from dkrlvoc.config.settings import Method, Settings
from dkrlvoc.datasets.registry import KINDS, source_of
from dkrlvoc.datasets.study import Study, make_study
from dkrlvoc.evaluation.outcomes import Outcome
from dkrlvoc.evaluation.protocols import evaluate
from dkrlvoc.evaluation.splits import make_splits
from dkrlvoc.evaluation.tables import metrics_table

Spec = dict[str, Any]


def spec_of(**dataset: Any) -> Spec:
    return resolve({"datasets": {"data": dataset}}, KINDS)["datasets"]["data"]


def read(spec: Spec) -> Study:
    source = source_of(spec)
    paths = source.to_extract(source.files())
    cohort = source.reader().load(source, [source.extract(paths, workers=2)] if paths else [])
    return make_study(cohort, source, Settings.of(spec).sampling)


def outcomes(study: Study, spec: Spec, method: str, features: str, protocol: str) -> list[Outcome]:
    settings = Settings.of(spec | {"protocols": [protocol]})
    splits = make_splits(study, settings.splitting)
    return evaluate(study, splits, settings.fitting, Method(method), [features], [protocol])


def sample_metrics(study: Study, spec: Spec, method: str, features: str, protocol: str) -> pd.DataFrame:
    return metrics_table(study, outcomes(study, spec, method, features, protocol)).query("level == 'sample'")
