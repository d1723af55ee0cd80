"""The figures that Gautam et al. 2020 report."""

from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import yaml


@cache
def _published() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))


def published_f1() -> pd.DataFrame:
    """Test F1 in percent, NaN where the paper prints NaN.

    Benchmarks have their catalogue's names; the other datasets are `concordia`, `adni` and `breakhis`.
    """
    records = [
        (number, dataset, task, features, method, f1)
        for number, table in _published()["f1"].items()
        for dataset, task, features, *scores in table["rows"]
        for method, f1 in zip(table["methods"], scores, strict=True)
    ]
    return pd.DataFrame(records, columns=["table", "dataset", "task", "features", "method", "f1"])


def published_image_counts() -> dict[str, int]:
    """Table 19: the BreakHis images of each label, at 400X."""
    return _published()["images"]
