"""A fitted model as one file, without pickle. docs/models.md describes the format."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_origin, get_type_hints
from zipfile import ZipFile

import numpy as np

from dkrlvoc.arrays import Array, arrays_in, load_tree, save_tree
from dkrlvoc.datasets.registry import KINDS
from dkrlvoc.deployment.explanations import unusualness
from dkrlvoc.deployment.marks import is_marked
from dkrlvoc.deployment.migration import MIGRATIONS
from dkrlvoc.errors import InputError
from dkrlvoc.evaluation.design import Levels, covariate_types
from dkrlvoc.methods.registry import METHODS, import_class
from dkrlvoc.selection.adaptation import to_local
from dkrlvoc.selection.calibration import HeldOut
from dkrlvoc.selection.detector import Detector
from dkrlvoc.selection.norms import values_at, z_scores
from dkrlvoc.selection.prepared import prepared_scores

FORMAT = "dkrlvoc-model"
FORMAT_VERSION = 2
# The most that a model's arrays may take in memory, and its JSON header, which grows many times over when parsed.
MAX_BYTES, MAX_HEADER_BYTES = 2_000_000_000, 10_000_000
# Models are saved uncompressed. One that was compressed afterwards may unpack to this many times its size.
MAX_INFLATION = 20


@dataclass
class Model:
    """Everything needed to score a new case. It holds no sample's ID and no path.

    A new field needs a default, which is what older files get.
    """

    task: str
    target: list[str]
    method: str
    params: dict[str, Any]
    # How to read new cases: `kind`, `feature_set`, `feature_names`, `covariates` and the kind's own keys.
    recipe: dict[str, Any]
    levels: Levels
    # The fitted preparation and method, and the sorted scores of held-out targets.
    state: dict[str, Any]
    held_out_scores: Array
    # What explains a case, and what recognises a training row.
    norms: dict[str, Any]
    marks: dict[str, Any]
    n_train: int
    n_train_patients: int
    note: str
    written_by: str
    # A number for the patient of each held-out score.
    held_out_patients: Array | None = None
    # How many patients' outliers `guided` learnt from.
    n_labelled_patients: int = 0
    # What finds loss in one feature, where the way of the disease is known.
    focal: dict[str, Any] | None = None
    # The fields of a HeldOut, for each held-out target's most unusual feature.
    held_out_worst: dict[str, Any] | None = None
    # What `adapt` learnt from local controls. The held-out targets are then those controls.
    adaptation: dict[str, Any] | None = None

    @property
    def feature_names(self) -> list[str]:
        return self.recipe["feature_names"]

    @property
    def reject(self) -> float:
        return self.params["reject"]

    @property
    def held_out(self) -> HeldOut:
        return HeldOut(self.held_out_scores, self.held_out_patients)

    @property
    def detector(self) -> Detector:
        return import_class(METHODS[self.method])(**self.params)

    @property
    def n_calibrating_patients(self) -> int:
        return self.adaptation["n_controls"] if self.adaptation else self.n_train_patients

    def split(self, X: Array) -> list[Array]:
        """Rows hold the features, and then the coded covariates."""
        return np.hsplit(X, [len(self.feature_names)])

    def z_scores(self, X: Array) -> Array:
        return to_local(self.adaptation, z_scores(self.norms, *self.split(X)))

    def raw_scores(self, X: Array) -> Array:
        """Higher is more anomalous."""
        if not len(X):
            return np.empty(0)
        if self.adaptation:
            # The features that these people would have had, had they been measured as the training targets were.
            covariates = self.split(X)[1]
            X = np.hstack([values_at(self.norms, self.z_scores(X), covariates), covariates])
        return prepared_scores(self.detector, self.state, X)

    def save(self, path: str | Path) -> None:
        save_tree(path, {"format": FORMAT, "format_version": FORMAT_VERSION, **vars(self)})


def check_size(path: str | Path) -> None:
    """By the archive's own table of contents, beyond which nothing is ever unpacked."""
    with ZipFile(path) as archive:
        total = sum(entry.file_size for entry in archive.infolist())
        header = max(entry.file_size for entry in archive.infolist() if entry.filename.startswith("header"))
    limit = min(MAX_BYTES + MAX_HEADER_BYTES, MAX_HEADER_BYTES + MAX_INFLATION * Path(path).stat().st_size)
    if total > limit or header > MAX_HEADER_BYTES:
        raise InputError(
            f"{path} is too large for a dkrlvoc model: it would unpack to {total / 1e6:,.0f} MB. The limit is "
            f"{MAX_BYTES / 1e9:g} GB, {MAX_INFLATION} times the file's size, "
            f"and {MAX_HEADER_BYTES / 1e6:g} MB of header."
        )


def _require(holds: object, part: str) -> None:
    if not holds:
        raise ValueError(f"invalid {part}")


def _check_parts(model: Model) -> None:
    """Parts that were edited, or do not fit together, fail here and not in the middle of a user's cases."""
    for name, hint in get_type_hints(Model).items():
        if (expected := get_origin(hint) or hint) in (str, int, list, dict, np.ndarray):
            _require(isinstance(getattr(model, name), expected), name)
    names, scores, patients = model.feature_names, model.held_out_scores, model.held_out_patients
    texts = [names, model.target, *(known for known in model.levels.values() if known is not None)]
    _require(all(isinstance(some, list) and all(isinstance(text, str) for text in some) for some in texts), "names")
    _require(len(set(names)) == len(names) == model.state["preparation"]["n_features"], "feature_names")
    _require(model.recipe["kind"] in KINDS and isinstance(model.recipe["feature_set"], str), "recipe")
    _require(model.recipe["covariates"].keys() == covariate_types(model.levels).keys(), "covariates")
    _require(scores.ndim == 1 and np.isfinite(scores).all() and (np.diff(scores) >= 0).all(), "held_out_scores")
    _require(len(scores) and (model.adaptation or len(scores) <= model.n_train), "n_train")
    _require(0 < model.n_train_patients <= model.n_train and model.n_calibrating_patients > 0, "n_train_patients")
    if patients is not None:
        _require(patients.shape == scores.shape and patients.max() < len(scores), "held_out_patients")
        _require(np.bincount(patients).all(), "held_out_patients")
    _require(all(np.isfinite(array).all() for array in arrays_in(model.state["detector"])), "state")
    _require(model.detector.threshold == "calibrated", "threshold")
    model.detector.check_params()

    probes = np.full((2, len(names) + len(model.levels)), [[np.nan], [1.0]])
    raw = model.raw_scores(probes)
    _require(raw.shape == (2,) and np.isfinite(raw).all(), "state")
    _require(model.norms["constant"].shape == (len(names),), "norms")
    _require(np.isfinite(unusualness(model.focal, model.z_scores(probes), model.norms["constant"])).all(), "norms")
    if model.held_out_worst is not None:
        _require(np.isfinite(HeldOut(**model.held_out_worst).threshold(model.reject)), "held_out_worst")
    if adaptation := model.adaptation:
        _require(adaptation["shift"].shape == adaptation["scale"].shape == (len(names),), "adaptation")
        _require({*adaptation["lacking"], *adaptation["site"]} <= model.levels.keys(), "adaptation")
        is_marked(model.marks | {"marks": adaptation["marks"]}, probes)
    is_marked(model.marks, probes)


def load_model(path: str | Path) -> Model:
    """Open a model that the `models` stage saved, in this release or an earlier one."""
    if not Path(path).is_file():
        raise InputError(f"{path}: no such model file. Models are in results/<dataset>/models/.")
    try:
        check_size(path)
        tree = load_tree(path)
        if tree["format"] != FORMAT:
            raise ValueError("another format")
        if tree["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has model format version {tree['format_version']}, which is newer than this release "
                f"reads ({FORMAT_VERSION}). Upgrade dkrlvoc."
            )
        if tree["method"] not in METHODS:
            raise InputError(f"{path} uses the method '{tree['method']}', which this release lacks. Upgrade dkrlvoc.")
        for version in range(tree["format_version"], FORMAT_VERSION):
            tree = MIGRATIONS[version](tree)
        model = Model(**{field.name: tree[field.name] for field in fields(Model) if field.name in tree})
        with np.errstate(all="ignore"):
            _check_parts(model)
    except InputError:
        raise
    except Exception as error:  # A damaged archive can fail in any of zipfile's, NumPy's or JSON's ways.
        raise InputError(
            f"{path} is damaged or no dkrlvoc model ({type(error).__name__}: {str(error)[:100]}). "
            "Copy it again, or rerun `models`."
        ) from error
    return model
