"""A user's config merged into the defaults, with every dataset's settings spelt out."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dkrlvoc.config.bundle import bundled_yaml
from dkrlvoc.config.validation import config_error, plain, validate
from dkrlvoc.datasets.images.features.registry import DEFAULT_IMAGE_FEATURES, IMAGE_FEATURES
from dkrlvoc.datasets.registry import IMAGE_KINDS, source_of
from dkrlvoc.errors import suggest
from dkrlvoc.files import file_name
from dkrlvoc.methods.registry import METHODS

DEMO_OUTPUT = "demo-results"
DEFAULT_METHODS = ["ocsvm", "svdd", "ockelm", "vockelm", "mlockelm", "dkrlvoc", "ensemble"]
INHERITED = ("protocols", "conventions", "reject", "seed", "max_excluded", "models", "test_size_sweep")
PATH_KEYS = ("output", "path", "labels", "splits", "apply_to", "download_dir")
BRAIN_SETS = ["all", "thickness", "subcortical", "white_matter"]
# What the output folder holds beside the datasets' folders.
RESERVED_NAMES = ("figures", "logs", "downloads", "_written")


def _methods(dataset: dict[str, Any], given: Any, where: list[str]) -> list[dict[str, Any]]:
    """Each method as its name, its grid's overrides and, for a user's own, its class."""
    # Deviation is of use where the direction of disease is known.
    directed = dataset["kind"] == "freesurfer" or "directions" in dataset
    everything = [name for name in METHODS if directed or name != "deviation"]
    entries = given if isinstance(given, list) else [given] if given else DEFAULT_METHODS + ["deviation"] * directed
    methods: dict[str, dict[str, Any]] = {}
    for entry in (one for listed in entries for one in (everything if listed == "all" else [listed])):
        method = {"name": entry} if isinstance(entry, str) else dict(entry)
        name = method["name"]
        if "estimator" in method and name in (*METHODS, "accept_all"):
            raise config_error(where, f"'{name}' is a built-in method. Give your estimator another name.")
        if name != "accept_all":
            if "estimator" not in method and name not in METHODS:
                raise config_error(where, f"unknown method '{name}'. {suggest(name, METHODS, most=30)}")
            methods[name] = methods.get(name, {}) | method
    return list(methods.values())


def _with_grids(spec: dict[str, Any], name: str) -> dict[str, Any]:
    grids, known = spec.pop("grid", {}), [*METHODS, *(method["name"] for method in spec["methods"])]
    for method in grids.keys() - set(known):
        raise config_error(["datasets", name, "grid"], f"unknown method '{method}'. {suggest(method, known, most=30)}")
    for method in set(spec["models"]) - METHODS.keys():
        hint = "Your own estimator cannot be saved without pickle." if method in known else suggest(method, METHODS, 30)
        raise config_error(["models"], f"'{method}' is no built-in method. {hint}")
    listed = {method["name"]: method for method in spec["methods"]}

    def complete(method: dict[str, Any]) -> dict[str, Any]:
        return method | {"grid": method.get("grid", {}) | grids.get(method["name"], {})}

    models = [complete(listed.get(method, {"name": method})) for method in dict.fromkeys(spec["models"])]
    return spec | {"methods": list(map(complete, spec["methods"])), "models": models}


def _dataset(name: str, dataset: dict[str, Any], config: dict[str, Any]) -> dict[str, Any]:
    kind = dataset["kind"]
    images, brains = kind in IMAGE_KINDS, kind == "freesurfer"
    spec: dict[str, Any] = {key: config[key] for key in INHERITED}
    spec |= {"scale": "auto", "test_size": 0.2 if images or brains else 0.5}
    if images or brains:
        spec["features"] = list(DEFAULT_IMAGE_FEATURES if images else BRAIN_SETS)
    spec |= dataset
    for unknown in set(spec["features"]) - IMAGE_FEATURES.keys() if images else ():
        raise config_error(
            ["datasets", name, "features"], f"'{unknown}' is not allowed. {suggest(unknown, IMAGE_FEATURES)}"
        )

    repeats = dataset.get("repeats", {})
    spec["repeats"] = {"paper": 1, "strict": 1 if images else 5}
    spec["repeats"] |= repeats if isinstance(repeats, dict) else dict.fromkeys(spec["repeats"], repeats)
    where = ["datasets", name, "methods"] if "methods" in dataset else ["methods"]
    spec["methods"] = _methods(dataset, dataset.get("methods", config.get("methods")), where)
    if "apply_to" in spec:
        cases = spec["apply_to"] if isinstance(spec["apply_to"], dict) else {"path": spec["apply_to"]}
        paths = cases.get("path", spec.get("path", []))
        spec["apply_to"] = cases | {"path": paths if isinstance(paths, list) else [paths]}
    if kind == "benchmark":
        spec = {"name": name, "download_dir": str(Path(config["output"], "downloads"))} | spec
    source = source_of(spec)
    spec["scaled"] = {
        features: {
            protocol: source.is_scaled(features, protocol) if spec["scale"] == "auto" else spec["scale"] == "zscore"
            for protocol in ("paper", "strict")
        }
        for features in source.set_names()
    }
    return _with_grids(spec, name)


def feature_sets(spec: Mapping[str, Any]) -> list[str]:
    return list(spec.get("features") or spec.get("feature_sets") or ["all"])


def _with_home(value: Any) -> Any:
    """A path, a list of paths or the paths in a mapping, with ~ as the home folder. No shell does this for YAML."""
    if isinstance(value, dict):
        return {key: _with_home(item) if key in PATH_KEYS else item for key, item in value.items()}
    return list(map(_with_home, value)) if isinstance(value, list) else os.path.expanduser(value)


def _check_places(config: dict[str, Any]) -> None:
    output = Path(config["output"]).resolve()
    if set(config["output"]) & set("{}"):
        raise config_error(["output"], "Snakemake reads braces in a path as wildcards. Choose another folder.")
    for name, dataset in config["datasets"].items():
        if not name or name.casefold() in RESERVED_NAMES or name.endswith((".tsv", ".txt", ".html", ".yaml")):
            raise config_error(["datasets", name], "the output folder needs this name. Rename the dataset.")
        if sum(other.casefold() == name.casefold() for other in config["datasets"]) > 1:
            raise config_error(["datasets", name], "another name differs only in its capitals. Rename one of them.")
        paths = dataset.get("path", [])
        for path in paths if isinstance(paths, list) else [paths]:
            # Results inside the data would be read as data; data inside a dataset's results would be overwritten.
            data = Path(path).resolve()
            if (dataset["kind"] != "benchmark" and output.is_relative_to(data)) or data.is_relative_to(
                output / file_name(name)
            ):
                raise config_error(
                    ["output"], f"the results of '{name}' would mix with its data in {path}. Keep them apart."
                )


def resolve(given: Mapping[str, Any]) -> dict[str, Any]:
    """With no dataset named this is the demo, which never writes to a study's folder."""
    config = plain(bundled_yaml("config/config.yaml")) | plain(given)
    for name, dataset in (given.get("datasets") or {}).items() if isinstance(given.get("datasets"), Mapping) else ():
        if dataset is None:
            raise config_error(["datasets", name], "is empty. Indent its keys, starting with `kind`, beneath it.")
    validate(config)
    if demo := not config["datasets"]:
        config |= plain(bundled_yaml("config/demo.yaml")) | {"output": DEMO_OUTPUT}
    config = _with_home(config) | {"datasets": {name: _with_home(one) for name, one in config["datasets"].items()}}
    _check_places(config)
    datasets = {name: _dataset(name, dataset, config) for name, dataset in config["datasets"].items()}
    return {
        "output": config["output"],
        "show_participants": config["show_participants"],
        "demo": demo,
        "datasets": datasets,
    }
