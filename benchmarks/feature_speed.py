"""Each feature at a usual size and at ten times that: in the workflow, on the command line and from Python.

DKRLVOC_DATA=folder python benchmarks/feature_speed.py SCRATCH [PART ...]

The parts are the functions in PARTS. `network` needs dkrlvoc[networks].
"""

import common  # isort: skip
import shutil
import sys

import commands
import full_size
from scratch import fresh, made

import dkrlvoc

HEALTHY = {"tasks": [{"target": "healthy"}]}
NETWORK = "timm/resnet18.a1_in1k"


def only(name, dataset, method="ensemble", protocol="strict"):
    """A whole run with one method, its seconds and its model."""
    folder = fresh(name)
    shutil.copy(full_size.__file__, folder)
    config = {"datasets": {"data": dataset}, "methods": [method], "models": [method], "protocols": [protocol]}
    seconds = commands.workflow(folder, config).seconds
    return folder, seconds, next(folder.glob("results/data/models/*.npz"))


def both_ways(folder, command, model, cases, **options):
    """The seconds on the command line, and from Python with dkrlvoc imported."""
    flags = [text for name, value in options.items() for text in (f"--{name}", value)]
    output = "out.npz" if command == "adapt" else "out.tsv"
    by_command = commands.run(folder, "dkrlvoc", command, model, *cases, "--output", output, *flags).seconds
    call = getattr(dkrlvoc, command)
    return by_command, common.timed(lambda: call(model, cases, output=folder / f"python.{output}", **options))[0]


def _table(times, **keys):
    path = made(f"sites{200 * times}", full_size.write_sites, 200 * times) / "table.csv"
    return path, {"kind": "table", "path": str(path), "label": "label", "covariates": ["age", "site"]} | HEALTHY | keys


def norms(times):
    path = made(f"brains{100 * times}", full_size.write_cohort, 100 * times)
    cases, sheet = [path / "subjects"], path / "diagnoses.csv"
    dataset = {"kind": "freesurfer", "path": str(cases[0]), "labels": str(sheet), "features": ["hemispheres"]}
    dataset["tasks"] = [{"target": "CN", "outlier": "AD"}]
    folder, seconds, model = only("norms", dataset)
    yield f"Norms, {100 * times:,} subjects", seconds, *both_ways(folder, "predict", model, cases, sheet=sheet)
    seconds = only("pages", dataset | {"apply_to": {"path": str(cases[0]), "labels": str(sheet)}})[1]
    pages = both_ways(folder, "predict", model, cases, sheet=sheet, report=folder / "pages.html")
    yield f"The same with a page for each of {100 * times:,}", seconds, *pages


def guided(times):
    path, dataset = _table(times)
    folder, seconds, model = only("guided", dataset, "guided")
    yield f"`guided`, {200 * times:,} rows", seconds, *both_ways(folder, "predict", model, [path])


def new_site(times):
    folder, seconds, model = only("new_site", _table(times)[1], protocol="new_site")
    # Three quarters of the rows are controls.
    controls = made(f"new{28 * times}", full_size.write_sites, 28 * times, "F") / "table.csv"
    work = f"`new_site`, {200 * times:,} rows; `adapt`, {21 * times} controls"
    yield work, seconds, *both_ways(folder, "adapt", model, [controls])


def _images(times, work, features, **options):
    path = made(f"tiles{100 * times}", full_size.write_tiles, common.real_data(), 100 * times)
    dataset = {"kind": "images", "path": str(path / "images"), "labels": str(path / "labels.csv")}
    folder, seconds, model = only("tiles", dataset | HEALTHY | {"features": [features]})
    yield f"{work}, {100 * times:,} images", seconds, *both_ways(folder, "predict", model, [path / "images"], **options)


def tissue(times):
    return _images(times, "`tissue`", "tissue")


def function(times):
    name = "full_size.colours"
    return _images(times, "A function of your own", {"name": "mine", "function": name}, function=name)


def network(times):
    return _images(times, "ResNet-18", {"name": "mine", "network": NETWORK})


def tile(times):
    side = round(4000 * times**0.5)
    path = made(f"slides{side}", full_size.write_slides, common.real_data(), side)
    dataset = {"kind": "images", "path": str(path), "tile": 224, "features": ["tissue"]}
    folder, seconds, model = only("tile", dataset | HEALTHY)
    maps = both_ways(folder, "predict", model, [path], report=folder / "maps.html")
    yield f"`tile` and heat maps, four slides of {side:,} pixels a side", seconds, *maps


PARTS = {part.__name__: part for part in (norms, guided, new_site, tissue, function, network, tile)}

if __name__ == "__main__":
    timed = (row for name in sys.argv[2:] or PARTS for times in (1, 10) for row in PARTS[name](times))
    rows = ([work, *map(common.seconds, seconds)] for work, *seconds in timed)
    common.print_table(["Work", "Workflow", "Command line", "Python"], rows)
