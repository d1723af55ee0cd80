"""The tables that span all datasets, and the record of how they were made."""

import json
import platform
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import pandas as pd

from dkrlvoc import __version__
from dkrlvoc.evaluation.f1_table import AVERAGE, f1_table
from dkrlvoc.evaluation.ranks import ALL_DATASETS
from dkrlvoc.tsv import read_tsv

LIBRARIES = ("snakemake", "numpy", "scipy", "pandas", "scikit-learn", "scikit-image", "pywavelets", "nibabel")


def versions() -> pd.DataFrame:
    found = {"dkrlvoc": __version__, "python": platform.python_version()}
    for library in LIBRARIES:
        try:
            found[library] = version(library)
        except PackageNotFoundError:
            continue
    return pd.DataFrame(found.items(), columns=["software", "version"])


def marked(table: pd.DataFrame, synthetic: list[str]) -> pd.DataFrame:
    """A last column, `origin`, for the rows that rest on made-up data, whatever their dataset is called."""
    if not synthetic:
        return table
    origins = dict.fromkeys([ALL_DATASETS, AVERAGE], "includes synthetic") | dict.fromkeys(synthetic, "synthetic")
    return table.assign(origin=table["dataset"].map(origins))


def joined(paths: dict[str, Path]) -> pd.DataFrame:
    """From each dataset's rows, digit for digit."""
    parts = {name: read_tsv(path, as_text=True) for name, path in paths.items()}
    return pd.concat(parts, names=["dataset"]).reset_index("dataset")


def f1_overview(metrics: pd.DataFrame, descriptions: dict[str, Path]) -> pd.DataFrame:
    """`descriptions` has each dataset's dataset.json."""
    pooled = {name: json.loads(path.read_bytes())["pooled_tasks"] for name, path in descriptions.items()}
    is_pooled = pd.Series(
        [task in pooled[name] for name, task in zip(metrics["dataset"], metrics["task"], strict=True)]
    )
    by_protocol = {
        name: f1_table(rows, is_pooled[rows.index], ["dataset", "task", "features"]).for_file()
        for name, rows in metrics.groupby("protocol")
    }
    table = pd.concat(by_protocol, names=["protocol"]).reset_index("protocol")
    return table[[*table.columns.drop("note"), "note"]]
