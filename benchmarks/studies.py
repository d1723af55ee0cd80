"""Runs the workflow's own reading and evaluation code in this process, for benchmarks over many splits."""

from typing import Any

import pandas as pd

from dkrlvoc.config.resolve import resolve
from dkrlvoc.datasets.images.extraction import extract
from dkrlvoc.datasets.images.files import all_files, images_to_extract
from dkrlvoc.datasets.registry import IMAGE_KINDS, kind_module
from dkrlvoc.datasets.study import Study, make_study
from dkrlvoc.evaluation.outcomes import Outcome
from dkrlvoc.evaluation.protocols import evaluate
from dkrlvoc.evaluation.splits import make_splits
from dkrlvoc.evaluation.tables import metrics_table

Spec = dict[str, Any]


def spec_of(**dataset: Any) -> Spec:
    return resolve({"datasets": {"data": dataset}})["datasets"]["data"]


def read(spec: Spec) -> Study:
    images = spec["kind"] in IMAGE_KINDS
    shards = [[extract(images_to_extract(spec, all_files(spec)), spec["features"], workers=2)]] if images else []
    return make_study(kind_module(spec["kind"]).load(spec, *shards), spec)


def outcomes(study: Study, spec: Spec, method: str, features: str, protocol: str) -> list[Outcome]:
    splits = make_splits(study, spec | {"protocols": [protocol]})
    return evaluate(study, splits, spec, {"name": method}, [features], [protocol])


def sample_metrics(study: Study, spec: Spec, method: str, features: str, protocol: str) -> pd.DataFrame:
    return metrics_table(study, outcomes(study, spec, method, features, protocol)).query("level == 'sample'")
