"""One dataset's files and jobs."""

import json
import time
from dataclasses import asdict
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from dkrlvoc.config.settings import Method, Settings
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import is_absent
from dkrlvoc.datasets.registry import source_of
from dkrlvoc.files import file_name
from dkrlvoc.methods.registry import GUIDED, METHODS, SAME_MODEL
from dkrlvoc.pipeline import fingerprints
from dkrlvoc.pipeline.state import STATE

# From this many samples, each feature set and protocol is a job of its own. Below it, starting a job costs more
# than the work in it.
SPLIT_JOBS_FROM = 1000
# How the name of a shard of one large file begins.
ALONE = "large-"


class Part(NamedTuple):
    """What one of a method's jobs evaluates."""

    feature_sets: list[str]
    protocols: list[str]


def can_be_input(path: Path) -> bool:
    """Snakemake reads braces as wildcards, and fails on a file from the future. Those are fingerprinted instead."""
    return not set("{}") & set(str(path)) and not (path.is_file() and path.stat().st_mtime > time.time())


def method_module(method: Method) -> str:
    return (method.estimator or METHODS[method.name]).rpartition(".")[0]


class DatasetPlan:
    def __init__(self, name: str, keys: dict[str, Any], output: Path, demo: bool, may_be_made: bool) -> None:
        """`may_be_made` says that another rule might write the dataset's tables."""
        self.name, self.keys, self.demo, self.may_be_made = name, keys, demo, may_be_made
        self.source, self.settings = source_of(keys), Settings.of(keys)
        self.cases = Cases.from_dict(keys.get("apply_to", {}))
        self.folder = output / file_name(name)
        self.must_fetch = is_absent(self.source.path) if demo else self.source.must_fetch()
        self.given_splits = list(map(Path, self.settings.splitting.files()))
        # A splits.tsv that is the dataset's input is no longer its output.
        self.reuses_own_splits = (self.folder / "splits.tsv").resolve() in map(Path.resolve, self.given_splits)
        self.splits_file = self.folder / ("work/splits.tsv" if self.reuses_own_splits else "splits.tsv")
        self.n_samples = self._preflight()

    @cached_property
    def files(self) -> list[Path]:
        return self.source.files()

    @cached_property
    def case_files(self) -> list[Path]:
        sheets = list(map(Path, self.cases.sheets))
        return self.source.case_files(self.cases) + sheets if self.cases.path else []

    @property
    def case_tables(self) -> list[Path]:
        """Those that the config names one by one."""
        return [
            path for path in self.case_files if str(path) in (*self.cases.path, *self.cases.sheets) and path.is_file()
        ]

    def inputs(self) -> list[Path]:
        return [*([] if self.must_fetch else self.files), *self.source.tables(), *self.case_files, *self.given_splits]

    @cached_property
    def preflight_note(self) -> Path:
        """Holds the number of samples, for as long as the config and the files stay the same."""
        state = json.dumps([self.keys, self.must_fetch, fingerprints.of_files(self.inputs())])
        return STATE / "preflight" / fingerprints.digest([state.encode()])

    def _preflight(self) -> int:
        """Check the config against the files. Returns the number of samples."""
        if self.demo:
            return 0
        if self.preflight_note.exists():
            return int(self.preflight_note.read_text())
        from dkrlvoc.pipeline import preflight

        preflight.check_methods(self.settings)
        if self.must_fetch and self.source.samples_to_download():
            return self.source.samples_to_download()
        if self.may_be_made and not all(path.exists() for path in self.source.tables() + self.given_splits):
            return SPLIT_JOBS_FROM
        return preflight.check_data(self.source, self.settings, self.cases)

    @cached_property
    def shards(self) -> dict[str, list[str]]:
        paths = self.source.to_extract(self.files)
        alone = self._each_alone(paths)
        others = sorted(set(paths) - set(map(Path, alone.values())))
        return fingerprints.shards(others, self.source.shard_size) | {name: [path] for name, path in alone.items()}

    @cached_property
    def case_shards(self) -> dict[str, str]:
        return self._each_alone(self.case_files)

    def _each_alone(self, paths: list[Path]) -> dict[str, str]:
        """The files that have a job each, by its name. A slide's own name may be a patient's, and stays out of it."""
        return {
            f"{ALONE}{fingerprints.digest([bytes(path)])}": str(path) for path in paths if self.source.takes_long(path)
        }

    @cached_property
    def parts(self) -> dict[str, Part]:
        sets, protocols = self.source.set_names(), self.settings.splitting.protocols
        # Some data are planned before their size is known, and the next run must find the same jobs.
        if self.n_samples >= SPLIT_JOBS_FROM or self.may_be_made or self.source.samples_to_download():
            parts = {f"{file_name(name)}.{one}": Part([name], [one]) for name, one in product(sets, protocols)}
        else:
            parts = {"all": Part(sets, protocols)}
        return parts | ({"sweep": Part(sets, ["sweep"])} if self.settings.sweep else {})

    @cached_property
    def fitted_as(self) -> dict[str, str]:
        """For each method, the one whose fits it reports: itself, unless another is the same model."""
        grids = {method.name: method.grid for method in self.settings.methods}
        return {
            name: SAME_MODEL[name] if grids.get(SAME_MODEL.get(name, "")) == grid else name
            for name, grid in grids.items()
        }

    def method(self, key: str) -> Method:
        return next(one for one in self.settings.methods + self.settings.models if file_name(one.name) == key)

    def param(self, part: str) -> Any:
        """A part of the settings, as the plain values that Snakemake can compare."""
        return asdict(self.settings)[part]

    def shard_files(self) -> list[Path]:
        return [self.folder / f"work/shards/{shard}.npz" for shard in self.shards]

    def case_shard_files(self) -> list[Path]:
        return [self.folder / f"work/cases/{shard}.npz" for shard in self.case_shards]

    def feature_files(self) -> list[Path]:
        return [self.folder / f"features/{file_name(name)}.tsv" for name in self.source.set_names()]

    def outcome_files(self) -> list[Path]:
        jobs = [
            (method, name)
            for method, (name, part) in product(dict.fromkeys(self.fitted_as.values()), self.parts.items())
            if method != GUIDED or set(part.protocols) - {"paper", "sweep"}
        ]
        return [self.folder / f"work/outcomes/{file_name(method)}/{part}.npz" for method, part in jobs]

    def f1_files(self) -> dict[str, tuple[str, str]]:
        """Each with its feature set and protocol."""
        pairs = product(self.source.set_names(), self.settings.splitting.protocols)
        return {f"{self.folder}/f1/{file_name(name)}.{protocol}.tsv": (name, protocol) for name, protocol in pairs}

    def model_listings(self) -> list[Path]:
        return [self.folder / f"work/models/{method.name}/index.tsv" for method in self.settings.models]
