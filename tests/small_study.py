"""A small study on a private copy of the checkout, for the tests of reruns, clusters and installs."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from image_helpers import save
from running import ROOT, run_workflow

from dkrlvoc.demo.brains import write_brains

# All but the report, which is slow and has tests of its own.
STAGES = ("evaluate", "models")
TABLE = "Hôpital nord"


def copy_checkout(folder, source=ROOT):
    """Return the Snakefile of a copy, whose code a test may edit and nobody else will."""
    for name in ("workflow", "scripts", "config", "envs", "src"):
        shutil.copytree(source / name, folder / name)
    for name in ("Snakefile", "Makefile", "pyproject.toml", "requirements*", "README.md", "LICENSE", ".gitignore"):
        for path in source.glob(name):
            shutil.copy2(path, folder)
    return folder / "Snakefile"


def write_table(path, rows=60):
    rng = np.random.default_rng(0)
    ill = np.arange(rows) % 3 == 0
    table = pd.DataFrame(rng.normal(size=(rows, 3)) + 2 * ill[:, None], columns=list("abc"))
    table.assign(label=np.where(ill, "ill", "healthy")).to_csv(path, index=False)


def write_study(folder, *names, order=1):
    """Write the named datasets into folder/data, and return their config. `order=-1` writes the images backwards."""
    (data := folder / "data").mkdir(parents=True)
    tasks = [{"target": "healthy"}]
    datasets = {
        "slides": {"kind": "images", "path": "data/slides", "tasks": tasks, "features": ["stain"], "shard_size": 20},
        "brains": {
            "kind": "freesurfer",
            "path": "data/subjects",
            "labels": "data/diagnoses.csv",
            "features": ["subcortical"],
        },
        TABLE: {"kind": "table", "path": "data/visites é.csv", "label": "label", "tasks": tasks, "models": ["knn"]},
    }
    if "slides" in names:
        for number in range(30)[::order]:
            save(data / "slides" / ("healthy" if number % 3 else "ill") / f"{number}.png", seed=number)
    if "brains" in names:
        write_brains(data, n_per_label=10)
    if TABLE in names:
        write_table(folder / datasets[TABLE]["path"])
    chosen = {name: datasets[name] for name in names}
    return {"datasets": chosen, "methods": ["knn"], "models": [], "protocols": ["paper"]}


def jobs_in(output):
    """The jobs that Snakemake printed, by the names of their logs, such as `slides/extract.s0`."""
    return set(re.findall(r"^    log: (?:[^/]+/)?logs/(.+)\.log$", output, re.MULTILINE))


def due(folder, config, snakefile, stages=STAGES):
    return jobs_in(run_workflow(folder, config, *stages, "--dry-run", snakefile=snakefile).stdout)


def results(output):
    """What a user reads, by path, without the records of times and settings."""
    found = {}
    for path in Path(output).rglob("*"):
        name = path.relative_to(output)
        if "work" in name.parts or path.name in ("timings.tsv", "versions.tsv"):
            continue
        if path.suffix in (".tsv", ".json"):
            found[str(name)] = path.read_text(encoding="utf-8")
        elif path.suffix == ".npz":
            with np.load(path) as arrays:
                found[str(name)] = {key: arrays[key].tobytes() for key in arrays}
    return found


def assert_same_results(output, reference):
    found, expected = results(output), results(reference)
    assert found.keys() == expected.keys()
    assert [name for name in expected if found[name] != expected[name]] == []
    assert set(pd.read_csv(Path(output, "metrics.tsv"), sep="\t")["status"]) == {"ok"}
