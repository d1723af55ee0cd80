"""The tables that span all datasets, and the record of how they were made."""

import platform
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import pandas as pd

from dkrlvoc import __version__
from dkrlvoc.evaluation.ranks import ALL_DATASETS
from dkrlvoc.evaluation.tables import f1_table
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
    origins = dict.fromkeys([ALL_DATASETS, "Average"], "includes synthetic") | dict.fromkeys(synthetic, "synthetic")
    return table.assign(origin=table["dataset"].map(origins))


def joined(paths: dict[str, Path]) -> pd.DataFrame:
    """From each dataset's rows, digit for digit."""
    parts = {name: read_tsv(path, as_text=True) for name, path in paths.items()}
    return pd.concat(parts, names=["dataset"]).reset_index("dataset")


def f1_overview(metrics: pd.DataFrame) -> pd.DataFrame:
    by_protocol = {name: f1_table(rows, ["dataset", "task", "features"]) for name, rows in metrics.groupby("protocol")}
    return pd.concat(by_protocol, names=["protocol"]).reset_index("protocol")
