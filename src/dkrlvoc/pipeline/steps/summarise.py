"""The tables that span all datasets, and the record of how they were made."""

import platform
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import pandas as pd
import yaml

from dkrlvoc import __version__
from dkrlvoc.evaluation.ranks import ranks_table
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


def summarise(job: Job) -> None:
    config = job.settings["config"]
    for path in map(Path, job.output.tables):
        parts = [read_tsv(Path(folder, path.name), as_text=True) for folder in job.input.tables]
        joined = pd.concat(dict(zip(config["datasets"], parts, strict=True)), names=["dataset"])
        write_tsv(joined.reset_index("dataset"), path)

    metrics = read_tsv(Path(job.output.f1).with_name("metrics.tsv"))
    write_tsv(ranks_table(metrics, job.settings["headline_features"]), job.output.ranks)
    by_protocol = {name: f1_table(rows, ["dataset", "task", "features"]) for name, rows in metrics.groupby("protocol")}
    write_tsv(pd.concat(by_protocol, names=["protocol"]).reset_index("protocol"), job.output.f1, "%.2f")
    write_tsv(_versions(), job.output.versions)
    write_text(job.output.config, yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None))
