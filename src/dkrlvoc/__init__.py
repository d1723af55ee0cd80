"""One-class classification of biomedical images, brain measures and tables."""

from importlib import import_module
from typing import Any

from dkrlvoc.methods.registry import METHODS

__version__ = "0.2.0"

# Imported on first use: the Snakefile and the command line must start without scikit-learn.
_EXPORTS = {
    dotted.rpartition(".")[2]: dotted.rpartition(".")[0]
    for dotted in [
        *METHODS.values(),
        "dkrlvoc.selection.one_class_search.OneClassSearch",
        "dkrlvoc.selection.calibration.CalibrationWarning",
        "dkrlvoc.selection.detector.ApproximationWarning",
        "dkrlvoc.deployment.model.load_model",
        "dkrlvoc.deployment.predict.predict",
        "dkrlvoc.deployment.adapting.adapt",
        "dkrlvoc.deployment.patients.patient_summary",
        "dkrlvoc.datasets.images.feature_sets.image_features",
        "dkrlvoc.errors.InputError",
    ]
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'dkrlvoc' has no attribute '{name}'")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_EXPORTS})
