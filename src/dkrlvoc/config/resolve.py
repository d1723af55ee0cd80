"""A user's config merged into the defaults, with every decision about a dataset spelt out in its keys."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dkrlvoc.config.bundle import bundled_yaml
from dkrlvoc.config.validation import Kinds, config_error, plain, validate
from dkrlvoc.errors import suggest
from dkrlvoc.files import file_name
from dkrlvoc.lists import as_list
from dkrlvoc.methods.registry import GUIDED, METHODS

DEMO_OUTPUT = "demo-results"
DEFAULT_METHODS = ["ocsvm", "svdd", "ockelm", "vockelm", "mlockelm", "dkrlvoc", "ensemble"]
# The other keys at the top are defaults for each dataset.
WHOLE_RUN = ("output", "show_participants", "datasets")
PATH_KEYS = ("output", "path", "labels", "splits", "train", "test", "apply_to", "download_dir")
# What the output folder holds beside the datasets' folders.
RESERVED_NAMES = ("figures", "logs", "downloads", "_written")


def _methods(given: Any, directed: bool, protocols: list[str], where: list[str]) -> dict[str, dict[str, Any]]:
    """Each method's entry by its name. Deviation is of use only where the direction of disease is known."""
    usable = {"deviation": directed, GUIDED: protocols != ["paper"]}
    everything = [name for name in METHODS if usable.get(name, True)]
    entries = as_list(given or None) or DEFAULT_METHODS + [name for name in usable if usable[name]]
    methods: dict[str, dict[str, Any]] = {}
    for entry in (one for listed in entries for one in (everything if listed == "all" else [listed])):
        method = {"name": entry} if isinstance(entry, str) else dict(entry)
        name = method["name"]
        if "estimator" in method and name in (*METHODS, "accept_all"):
            raise config_error(where, f"'{name}' is a built-in method. Give your estimator another name.")
        if name == GUIDED and not usable[GUIDED]:
            raise config_error(where, "guided does not run under `paper`. Add `strict` to `protocols`, or remove it.")
        if name != "accept_all":
            if "estimator" not in method and name not in METHODS:
                raise config_error(where, f"unknown method '{name}'. {suggest(name, METHODS, most=30)}")
            methods[name] = methods.get(name, {}) | method
    return methods


def _with_grids(name: str, keys: dict[str, Any], methods: dict[str, dict[str, Any]]) -> dict[str, Any]:
    grids, known = keys.pop("grid", {}), [*METHODS, *methods]
    if unknown := [method for method in grids if method not in known]:
        raise config_error(
            ["datasets", name, "grid"], f"unknown method '{unknown[0]}'. {suggest(unknown[0], known, 30)}"
        )
    if unknown := [method for method in keys["models"] if method not in METHODS]:
        own = unknown[0] in methods
        hint = "Your own estimator cannot be saved without pickle." if own else suggest(unknown[0], METHODS, 30)
        raise config_error(["models"], f"'{unknown[0]}' is no built-in method. {hint}")

    def complete(method: str) -> dict[str, Any]:
        entry = methods.get(method, {"name": method})
        return entry | {"grid": entry.get("grid", {}) | grids.get(method, {})}

    return keys | {"methods": list(map(complete, methods)), "models": list(map(complete, keys["models"]))}


def _dataset(name: str, given: dict[str, Any], config: dict[str, Any], kinds: Kinds) -> dict[str, Any]:
    source = kinds[given["kind"]].from_dict(given).placed(name, config["output"])
    keys = {key: value for key, value in config.items() if key not in WHOLE_RUN}
    keys |= {"scale": "auto", "test_size": source.test_size} | given | source.as_dict()

    repeats = keys.get("repeats", {})
    keys["fewer_repeats_if_large"] = isinstance(repeats, dict) and "strict" not in repeats
    keys["repeats"] = {"paper": 1, "strict": source.strict_repeats}
    keys["repeats"] |= repeats if isinstance(repeats, dict) else dict.fromkeys(keys["repeats"], repeats)
    keys["scaled"] = {
        features: {
            protocol: source.is_scaled(features, protocol) if keys["scale"] == "auto" else keys["scale"] == "zscore"
            for protocol in ("paper", "strict")
        }
        for features in source.set_names()
    }
    keys["headline_features"] = source.headline_set()
    if source.penalties:
        keys["penalties"] = list(source.penalties)
    if "apply_to" in keys:
        cases = keys["apply_to"] if isinstance(keys["apply_to"], dict) else {"path": keys["apply_to"]}
        keys["apply_to"] = cases | {"path": as_list(cases.get("path", source.path) or None)}
    where = ["datasets", name, "methods"] if "methods" in given else ["methods"]
    directed = source.disease_directions() is not None
    return _with_grids(name, keys, _methods(keys.get("methods"), directed, keys["protocols"], where))


def _with_home(value: Any) -> Any:
    """A path, a list of paths or the paths in a mapping, with ~ as the home folder. No shell does this for YAML."""
    if isinstance(value, dict):
        return {key: _with_home(item) if key in PATH_KEYS else item for key, item in value.items()}
    return list(map(_with_home, value)) if isinstance(value, list) else os.path.expanduser(value)


def _check_places(config: dict[str, Any], kinds: Kinds) -> None:
    output = Path(config["output"]).resolve()
    if set(config["output"]) & set("{}"):
        raise config_error(["output"], "Snakemake reads braces in a path as wildcards. Choose another folder.")
    for name, dataset in config["datasets"].items():
        if not name or name.casefold() in RESERVED_NAMES or name.endswith((".tsv", ".txt", ".html", ".yaml")):
            raise config_error(["datasets", name], "the output folder needs this name. Rename the dataset.")
        if sum(other.casefold() == name.casefold() for other in config["datasets"]) > 1:
            raise config_error(["datasets", name], "another name differs only in its capitals. Rename one of them.")
        for path in as_list(dataset.get("path")):
            read_as_data = kinds[dataset["kind"]].searches_path and output.is_relative_to(Path(path).resolve())
            if read_as_data or Path(path).resolve().is_relative_to(output / file_name(name)):
                problem = f"the results of '{name}' would mix with its data in {path}. Keep them apart."
                raise config_error(["output"], problem)


def resolve(given: Mapping[str, Any], kinds: Kinds) -> dict[str, Any]:
    """With no dataset named this is the demo, which never writes to a study's folder."""
    for name, dataset in given["datasets"].items() if isinstance(given.get("datasets"), Mapping) else ():
        if dataset is None:
            raise config_error(["datasets", name], "is empty. Indent its keys, starting with `kind`, beneath it.")
    config = plain(bundled_yaml("config/config.yaml")) | plain(given)
    validate(config, kinds)
    if demo := not config["datasets"]:
        config |= plain(bundled_yaml("config/demo.yaml")) | {"output": DEMO_OUTPUT}
    config = _with_home(config) | {"datasets": {name: _with_home(one) for name, one in config["datasets"].items()}}
    _check_places(config, kinds)
    datasets = {name: _dataset(name, dataset, config, kinds) for name, dataset in config["datasets"].items()}
    return {key: config[key] for key in WHOLE_RUN} | {"datasets": datasets, "demo": demo}
