"""The jobs of one dataset. Each job's `params` hold all that its result depends on, and nothing else."""

import hashlib
import json
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from dkrlvoc.config.resolve import feature_sets
from dkrlvoc.datasets.images.features.registry import IMAGE_FEATURES
from dkrlvoc.datasets.registry import IMAGE_KINDS, KINDS, source_of
from dkrlvoc.files import file_name, write_text
from dkrlvoc.methods.registry import METHODS, SAME_MODEL
from dkrlvoc.pipeline import fingerprints, inputs
from dkrlvoc.pipeline.resuming import STATE

# From this many samples, each feature set and protocol is a job of its own. Below it, starting a job costs more
# than the work in it.
SPLIT_JOBS_FROM = 1000
PREFLIGHT_CACHE = STATE / "preflight"

# Keys that reading does not depend on, and those that fitting does.
_LATER_KEYS = {
    "methods", "models", "protocols", "conventions", "reject", "scale", "test_size", "test_size_sweep", "repeats",
    "splits", "max_excluded", "apply_to", "directions", "seed", "scaled",
}  # fmt: skip
_FIT_KEYS = ("kind", "scale", "conventions", "reject", "seed", "directions")
_SPLIT_KEYS = ("protocols", "test_size", "repeats", "seed", "splits")


def step(module: str, function: str, *code: str, **settings: Any) -> str:
    """A job's params: the function to run, its settings, and the fingerprint of the code that it reaches."""
    module = f"dkrlvoc.pipeline.steps.{module}"
    return json.dumps({"module": module, "function": function, "code": fingerprints.of_code(module, *code), **settings})


def _module(dotted: str) -> str:
    return dotted.rpartition(".")[0]


class DatasetPlan:
    def __init__(self, name: str, spec: dict[str, Any], output: str, demo: bool) -> None:
        self.name, self.spec, self.demo = name, spec, demo
        self.key = file_name(name)
        self.folder = str(Path(output, self.key))
        self.feature_sets = feature_sets(spec)
        self.must_fetch = inputs.must_fetch(spec, demo)
        self._reader = KINDS[spec["kind"]].reader_module

    def _only(self, *keys: str) -> dict[str, Any]:
        return {key: self.spec[key] for key in keys if key in self.spec}

    @cached_property
    def files(self) -> list[Path]:
        return inputs.data_files(self.spec)

    @cached_property
    def _data_stamp(self) -> str:
        return fingerprints.of_files(self.files)

    @cached_property
    def _cases_stamp(self) -> str:
        return fingerprints.of_files(inputs.case_files(self.spec))

    @cached_property
    def _splits_stamp(self) -> str:
        return fingerprints.of_files([self.spec["splits"]] if "splits" in self.spec else [])

    @cached_property
    def n_samples(self) -> int:
        """Finding this out is the preflight check. Its result is kept while the config and the files stay the same."""
        if self.demo:
            return 0
        state = [self.spec, self._cases_stamp, self._splits_stamp, self.must_fetch or self._data_stamp]
        note = PREFLIGHT_CACHE / hashlib.sha256(json.dumps(state).encode()).hexdigest()
        if not note.exists():
            from dkrlvoc.pipeline import preflight

            preflight.check_methods(self.spec)
            unseen = self.must_fetch and self.spec["kind"] == "breakhis"
            write_text(note, str(2000 if unseen else preflight.check_data(self.spec)))
        return int(note.read_text())

    @cached_property
    def shards(self) -> dict[str, list[str]]:
        if self.spec["kind"] not in IMAGE_KINDS:
            return {}
        files = self.files[:-1] if "labels" in self.spec else self.files
        return fingerprints.shards(
            source_of(self.spec).to_extract(files), self.spec.get("shard_size", fingerprints.SHARD_FILES)
        )

    @cached_property
    def parts(self) -> dict[str, dict[str, list[str]]]:
        """The feature sets and protocols of each of a method's jobs."""
        protocols = self.spec["protocols"]
        # A download is planned before its size is known, and the next run must find the same jobs.
        if self.n_samples < SPLIT_JOBS_FROM and not self.spec.get("download"):
            parts = {"all": {"feature_sets": self.feature_sets, "protocols": protocols}}
        else:
            parts = {
                f"{file_name(name)}.{protocol}": {"feature_sets": [name], "protocols": [protocol]}
                for name in self.feature_sets
                for protocol in protocols
            }
        if self.spec["test_size_sweep"]:
            parts["sweep"] = {"feature_sets": self.feature_sets, "protocols": ["sweep"]}
        return parts

    @cached_property
    def fitted_as(self) -> dict[str, str]:
        """For each method, the one whose fits it reports: itself, unless another is the same model."""
        grids = {method["name"]: method["grid"] for method in self.spec["methods"]}
        return {
            name: SAME_MODEL[name] if grids.get(SAME_MODEL.get(name, "")) == grid else name
            for name, grid in grids.items()
        }

    @property
    def headline_features(self) -> str:
        return next((name for name in ("stain", "all") if name in self.feature_sets), self.feature_sets[0])

    def shard_files(self) -> list[str]:
        return [f"{self.folder}/work/shards/{shard}.npz" for shard in self.shards]

    def feature_files(self) -> list[str]:
        return [f"{self.folder}/features/{file_name(name)}.tsv" for name in self.feature_sets]

    def outcome_files(self) -> list[str]:
        methods = dict.fromkeys(self.fitted_as.values())
        return [
            f"{self.folder}/work/outcomes/{file_name(method)}/{part}.npz" for method in methods for part in self.parts
        ]

    def f1_files(self) -> dict[tuple[str, str], str]:
        pairs = product(self.feature_sets, self.spec["protocols"])
        return {(name, protocol): f"{self.folder}/f1/{file_name(name)}.{protocol}.tsv" for name, protocol in pairs}

    @property
    def reuses_own_splits(self) -> bool:
        return (
            "splits" in self.spec and Path(self.spec["splits"]).resolve() == Path(self.folder, "splits.tsv").resolve()
        )

    @property
    def splits_file(self) -> str:
        """A splits.tsv that is the dataset's input is no longer its output."""
        return f"{self.folder}/{'work/' * self.reuses_own_splits}splits.tsv"

    def inputs(self) -> list[Path]:
        splits = [Path(self.spec["splits"])] if "splits" in self.spec else []
        return [*([] if self.must_fetch else self.files), *inputs.case_files(self.spec), *splits]

    def model_listings(self) -> list[str]:
        return [f"{self.folder}/work/models/{method['name']}/index.tsv" for method in self.spec["models"]]

    def _method(self, among: str, key: str) -> tuple[dict[str, Any], list[str]]:
        """The method's entry, and the modules that it needs."""
        method = next(method for method in self.spec[among] if file_name(method["name"]) == key)
        if "estimator" in method:
            return method | {"code": fingerprints.of_user_module(method["estimator"])}, [_module(method["estimator"])]
        return method, [_module(METHODS[method["name"]])]

    def _feature_code(self) -> list[str]:
        return [_module(IMAGE_FEATURES[name]) for name in self.feature_sets if self.spec["kind"] in IMAGE_KINDS]

    def fetch(self) -> str:
        spec = self._only("kind", "name", "path", "download_dir", "download_url", "download_sha256")
        return step("fetch", "fetch", spec=spec, demo=self.demo and self.name)

    def extract(self, shard: str) -> str:
        paths = self.shards[shard]
        stamp = fingerprints.of_files(paths)
        return step("extract", "extract", *self._feature_code(), paths=paths, sets=self.feature_sets, files=stamp)

    def read(self) -> str:
        unused = _LATER_KEYS - ({"seed"} if "max_per_label" in self.spec else set())
        spec = {key: value for key, value in self.spec.items() if key not in unused}
        return step(
            "read", "read", self._reader, name=self.name, spec=spec, sets=self.feature_sets, files=self._data_stamp
        )

    def check(self) -> str:
        return step("check", "check_exclusions", limit=self.spec["max_excluded"], qc=f"{self.folder}/qc.tsv")

    def split(self) -> str:
        return step("split", "split", spec=self._only(*_SPLIT_KEYS), files=self._splits_stamp)

    def evaluate(self, key: str, part: str) -> str:
        method, code = self._method("methods", key)
        spec = self._only(*_FIT_KEYS, *(("test_size_sweep", "repeats") if part == "sweep" else ()))
        return step("evaluate", "evaluate_method", *code, spec=spec, method=method, **self.parts[part])

    def tabulate(self) -> str:
        spec = self._only("seed", "protocols", "test_size_sweep", "repeats")
        return step(
            "tabulate",
            "tabulate",
            spec=spec,
            fitted_as=self.fitted_as,
            features=self.headline_features,
            f1=list(self.f1_files()),
        )

    def fit(self, key: str) -> str:
        method, code = self._method("models", key)
        return step("fit", "fit", *code, spec=self._only(*_FIT_KEYS), method=method)

    def apply(self) -> str:
        cases = self.spec.get("apply_to")
        return step("apply", "apply", self._reader, *self._feature_code(), cases=cases, files=self._cases_stamp)

    def illustrate(self, show_participants: bool) -> str:
        return step(
            "illustrate",
            "illustrate",
            source=source_of(self.spec).as_dict(),
            show_participants=show_participants,
        )
