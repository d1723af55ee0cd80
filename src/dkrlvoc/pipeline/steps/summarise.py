"""The tables that span all datasets, and the record of how they were made."""

import platform
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import pandas as pd
import yaml

from dkrlvoc import __version__
from dkrlvoc.evaluation.ranks import ALL_DATASETS, ranks_table
from dkrlvoc.evaluation.tables import f1_table
from dkrlvoc.files import write_text
from dkrlvoc.pipeline.job import Job
from dkrlvoc.tsv import read_tsv, write_tsv

LIBRARIES = ("snakemake", "numpy", "scipy", "pandas", "scikit-learn", "scikit-image", "pywavelets", "nibabel")


def _versions() -> pd.DataFrame:
    found = {"dkrlvoc": __version__, "python": platform.python_version()}
    for library in LIBRARIES:
        try:
            found[library] = version(library)
        except PackageNotFoundError:
            continue
    return pd.DataFrame(found.items(), columns=["software", "version"])


def _marked(table: pd.DataFrame, synthetic: list[str]) -> pd.DataFrame:
    """A last column, `origin`, for the rows that rest on made-up data, whatever their dataset is called."""
    if not synthetic:
        return table
    origins = dict.fromkeys([ALL_DATASETS, "Average"], "includes synthetic") | dict.fromkeys(synthetic, "synthetic")
    return table.assign(origin=table["dataset"].map(origins))


def summarise(job: Job) -> None:
    config = job.settings["config"]
    synthetic = [name for name, spec in config["datasets"].items() if spec.get("synthetic")]
    for path in map(Path, job.output.tables):
        parts = [read_tsv(part, as_text=True) for part in map(Path, job.input.tables) if part.name == path.name]
        joined = pd.concat(dict(zip(config["datasets"], parts, strict=True)), names=["dataset"])
        write_tsv(_marked(joined.reset_index("dataset"), synthetic), path)

    metrics = read_tsv(Path(job.output.f1).with_name("metrics.tsv"))
    write_tsv(_marked(ranks_table(metrics, job.settings["headline_features"]), synthetic), job.output.ranks)
    by_protocol = {name: f1_table(rows, ["dataset", "task", "features"]) for name, rows in metrics.groupby("protocol")}
    f1 = pd.concat(by_protocol, names=["protocol"]).reset_index("protocol")
    write_tsv(_marked(f1, synthetic), job.output.f1, "%.2f")
    write_tsv(_versions(), job.output.versions)
    write_text(job.output.config, yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None))
