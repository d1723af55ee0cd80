"""Whole commands, from a user's files to their results. Run it with nothing else on the machine.

DKRLVOC_DATA=folder python benchmarks/workflow_speed.py SCRATCH [PART ...]

The parts are the functions in PARTS. SCRATCH needs 2 GB, and keeps the made-up inputs for the next time.
With WORKFLOW=snakemake the workflow is started by plain Snakemake, and not by `dkrlvoc run`.
"""

import common  # isort: skip
import os
import shutil
import sys

import commands
import full_size
from scratch import SCRATCH, fresh, made

KERNEL_METHODS = ["ocsvm", "svdd", "ockelm", "vockelm", "mlockelm", "dkrlvoc"]


def predicted(folder, model, cases, *options):
    arguments = [f"results/data/models/{model}.npz", cases, "--output", "out.tsv", *options]
    return commands.run(folder, "dkrlvoc", "predict", *arguments)


def demo():
    yield "`dkrlvoc --help`", commands.run(SCRATCH, "dkrlvoc", "--help")
    yield "The demo", commands.workflow(fresh("demo"), {"seed": 0})


def images():
    path = made("images", full_size.write_images, common.real_data())
    dataset = {"kind": "breakhis", "path": str(path), "magnification": 400}
    paper = {"datasets": {"data": dataset | {"features": ["wavelet"]}}, "protocols": ["paper"]}
    yield (
        "1,820 images to the report: `paper`, `wavelet`, six kernel methods",
        commands.workflow(fresh("paper"), paper | {"methods": KERNEL_METHODS}, "report"),
    )
    folder, config = fresh("images"), {"datasets": {"data": dataset}}
    yield "1,820 images, every default", commands.workflow(folder, config)
    yield "Nothing to do, 7,909 images in the folder", (idle := commands.workflow(folder, config))
    assert "Nothing to be done" in idle.output
    model, cases = "benign_vs_malignant.tissue.ensemble", common.real_data() / "breakhis"
    yield "`predict`, one image", predicted(folder, model, next(cases.rglob("*-400-*.png")))
    others = shutil.ignore_patterns("40X", "100X", "200X")
    many = shutil.copytree(path, fresh("cases") / "images", ignore=others, copy_function=os.link)
    yield "`predict --report`, 1,820 images", predicted(folder, model, many, "--report", "pages.html")


def _brains(path):
    dataset = {"kind": "freesurfer", "path": str(path / "subjects"), "labels": str(path / "diagnoses.csv")}
    return {"datasets": {"data": dataset}}


def brains():
    path = made("subjects", full_size.write_subjects, common.real_data(), 2000)
    yield "2,000 FreeSurfer subjects to features", commands.workflow(fresh("subjects"), _brains(path), "features")
    for count in (100, 1000):
        folder, cohort = fresh(f"brains{count}"), made(f"brains{count}", full_size.write_cohort, count)
        yield f"{count:,} subjects, every default", commands.workflow(folder, _brains(cohort))
    model, subjects, pages = "CN_vs_AD.hemispheres.ensemble", path / "subjects", ("--report", "pages.html")
    yield "`predict --report`, one subject", predicted(folder, model, subjects / "s0", *pages)
    yield "`predict`, 2,000 subjects", predicted(folder, model, subjects)
    yield "`predict --report`, 2,000 subjects (1,000 pages)", predicted(folder, model, subjects, *pages)
    for count in (20, 200):
        controls = [subjects / f"s{number}" for number in range(count)]
        arguments = [f"results/data/models/{model}.npz", *controls, "--output", f"adapted{count}.npz"]
        yield f"`adapt`, {count} controls", commands.run(folder, "dkrlvoc", "adapt", *arguments)


def tables():
    for rows in (200, 2000, 20_000):
        folder, path = fresh(f"table{rows}"), made(f"table{rows}", full_size.write_table, rows) / "table.csv"
        dataset = {"kind": "table", "path": str(path), "label": "label", "tasks": [{"target": "healthy"}]}
        yield f"A table of {rows:,} × 30, every default", commands.workflow(folder, {"datasets": {"data": dataset}})
    yield "`predict`, 20,000 rows", predicted(folder, "healthy_vs_rest.all.ensemble", path)


def public_tables():
    for medium, work in enumerate(["The 14 small benchmarks, all methods", "The 3 medium ones, four kernel methods"]):
        config = commands.benchmark_config(common.real_data(), bool(medium))
        yield work, commands.workflow(fresh(f"public{medium}"), config)


PARTS = {part.__name__: part for part in (demo, images, brains, tables, public_tables)}

if __name__ == "__main__":
    SCRATCH.mkdir(parents=True, exist_ok=True)
    costs = (cost for name in sys.argv[2:] or PARTS for cost in PARTS[name]())
    rows = (
        [work, common.seconds(cost.seconds), common.seconds(cost.processor_seconds), f"{cost.gigabytes:.1f} GB"]
        for work, cost in costs
    )
    common.print_table(["Work", "Time", "Processor time", "Peak memory"], rows)
