"""Synthetic FreeSurfer runs and group tables under whatever names a test needs."""

import json
import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from dkrlvoc.datasets.freesurfer import loading
from dkrlvoc.datasets.freesurfer.kind import FreeSurfer
from dkrlvoc.datasets.freesurfer.stats import parse_stats
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.demo.brains import write_brains
from dkrlvoc.evaluation.design import covariate_levels, covariate_types


def load(keys):
    return loading.load(FreeSurfer.from_dict(keys), [])


def survey(keys):
    return loading.survey(FreeSurfer.from_dict(keys))


def load_cases(paths, recipe, keys):
    return loading.load_cases(recipe, Cases.from_dict(keys | {"path": list(map(str, paths))}), 1)


def write_runs(folder, names):
    """A different brain under each name, in folder/subjects."""
    write_brains(folder / "made", n_per_label=max(0, (len(names) - 3) // 2))
    for name, run in zip(names, sorted((folder / "made" / "subjects").iterdir()), strict=False):
        shutil.copytree(run, folder / "subjects" / name)
    return folder / "subjects"


def spec_of(folder, names, sheet=None, **keys):
    spec = {"path": str(write_runs(folder, names)), **keys}
    if sheet is not None:
        (folder / "labels.csv").write_text(sheet, encoding="utf-8")
        spec["labels"] = str(folder / "labels.csv")
    return spec


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def drop_rows(path, *words):
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(line for line in lines if not any(word in line for word in words)))


def as_fastsurfer(run):
    for name in ("lh.aparc", "rh.aparc", "wmparc"):
        path = run / "stats" / f"{name}.stats"
        drop_rows(path, "bankssts", "frontalpole", "temporalpole")
        path.rename(path.with_name(f"{name}.DKTatlas.mapped.stats"))


def group_tables(subjects):
    """The four tables that FreeSurfer's programs would write for a subjects folder."""
    tables = {}
    for name in ("aseg", "wmparc", "lh.aparc", "rh.aparc"):
        rows = {}
        for run in sorted(subjects.iterdir()):
            text = (run / "stats" / f"{name}.stats").read_text()
            if "." in name:
                thickness = parse_stats(text, "ThickAvg").rows
                rows[run.name] = {f"{name[:2]}_{parcel}_thickness": mm for parcel, mm in thickness.items()}
            else:
                stats = parse_stats(text, "Volume_mm3")
                rows[run.name] = stats.rows | {key: mm3 for key, mm3 in stats.totals.items() if key.endswith("Vol")}
        tables[name] = pd.DataFrame(rows).T.rename_axis(f"{name}.thickness" if "." in name else "Measure:volume")
    return tables


def write_tables(folder, tables, sep="\t"):
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.txt", sep=sep)
    return str(folder)


def qc_of(cohort):
    assert cohort.qc["sample"].is_unique
    kept = cohort.qc[cohort.qc["status"].isin(["ok", "warning"])]
    assert kept["sample"].tolist() == cohort.samples["sample"].tolist()
    return {row.sample: f"{row.status}: {row.reason}" for row in cohort.qc.itertuples()}


def by_sample(cohort, column):
    return dict(zip(cohort.samples["sample"], cohort.samples[column], strict=True))


@cache
def _typical_brain():
    with TemporaryDirectory() as folder:
        tables = group_tables(write_runs(Path(folder), ["a"]))
    return pd.concat([tables[name].iloc[0] for name in ("aseg", "lh.aparc", "rh.aparc")])


def brain_table(names, seed=0):
    """Volumes and thicknesses of healthy people, with a row for each name. Quicker than runs."""
    typical = _typical_brain()
    noise = np.random.default_rng(seed).normal(1, 0.03, (len(names), len(typical)))
    return pd.DataFrame(typical.to_numpy() * noise, pd.Index(names, name="subject"), typical.index).round(3)


def saved(folder, table, sheet=None, name="brains.csv", **keys):
    """The keys of a dataset with this table and, if given, this sheet."""
    table.to_csv(folder / name)
    if sheet is not None:
        (folder / "labels.csv").write_text(sheet, encoding="utf-8")
        keys["labels"] = str(folder / "labels.csv")
    return {"path": str(folder / name), **keys}


def recipe_of(cohort, features="all"):
    """As a model keeps it."""
    own = {"feature_set": features, "feature_names": list(cohort.features[features])}
    return (
        json.loads(json.dumps(cohort.recipe))
        | own
        | {"covariates": covariate_types(covariate_levels(cohort.covariates))}
    )
