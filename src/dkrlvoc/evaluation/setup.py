"""From a dataset's config to a detector and its grid."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from dkrlvoc.config.settings import Fitting, Method
from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.errors import InputError, suggest
from dkrlvoc.evaluation.design import covariate_types, levels_under
from dkrlvoc.evaluation.grids import COARSE_GRIDS, KERNEL_FAMILY
from dkrlvoc.methods.deviation import Directed, matching
from dkrlvoc.methods.registry import METHODS, import_class
from dkrlvoc.selection.detector import Detector, Grid
from dkrlvoc.selection.foreign import Foreign, WrongWay
from dkrlvoc.selection.preparation import Share, standard_preparation
from dkrlvoc.selection.prepared import Prepared


@dataclass
class Setup:
    detector: Prepared
    grid: Grid
    scoring: str


def make_method(method: Method) -> Detector:
    return _instance(method.estimator or METHODS[method.name])


@cache
def _instance(dotted: str) -> Detector:
    estimator = import_class(dotted)()
    if isinstance(estimator, Detector):
        return estimator
    if not hasattr(estimator, "fit") or not hasattr(estimator, "get_params"):
        raise ValueError(f"{type(estimator).__name__} is no scikit-learn estimator")
    # Unless told, LocalOutlierFactor scores only its own training rows.
    if "novelty" in estimator.get_params():
        estimator.set_params(novelty=True)
    if not hasattr(estimator, "score_samples") and not hasattr(estimator, "decision_function"):
        raise ValueError(f"{type(estimator).__name__} has neither score_samples nor decision_function")
    try:
        Foreign(estimator).learn(np.random.default_rng(0).normal(size=(100, 5)))
    except WrongWay:
        raise
    except Exception:  # It may need its grid, or other columns. Every real fit checks its scores again.
        pass
    return Foreign(estimator)


def directions_in(directions: dict[str, Any] | None, cohort: Cohort, features: str) -> dict[str, Any]:
    """Those of a dataset's `directions` that concern this feature set."""
    everything = [name for table in cohort.features.values() for name in table]
    for pattern in directions or {}:
        if not matching(pattern, everything):
            raise InputError(f"`directions` names '{pattern}', which is no feature. {suggest(pattern, everything)}")
    names = list(cohort.features[features])
    return {pattern: direction for pattern, direction in (directions or {}).items() if matching(pattern, names)}


def make_setup(
    fitting: Fitting, method: Method, cohort: Cohort, features: str, protocol: str, share: Share | None = None
) -> Setup:
    paper = protocol == "paper"
    detector = make_method(method)
    settings = {
        "reject": fitting.reject,
        "threshold": "training" if paper else "calibrated",
        "guard": not paper,
        "conventions": fitting.conventions,
        "random_state": fitting.seed,
        "directions": directions_in(fitting.directions, cohort, features),
    }
    accepted = {*detector.get_params(), *(detector.estimator.get_params() if isinstance(detector, Foreign) else ())}
    detector = detector.with_params({name: value for name, value in settings.items() if name in accepted})
    detector = detector.for_features(list(cohort.features[features].columns))

    grid = dict(detector.default_grid)
    if fitting.penalties and method.name in KERNEL_FAMILY:
        grid |= {name: fitting.penalties for name in ("C", "C_final") if name in grid}
    if not paper and not method.grid:
        grid |= {name: grid[name][::n] for name, n in COARSE_GRIDS.get(method.name, {}).items()}
    grid = {"reject": detector.reject_grid, **grid, **method.grid}
    if not paper:
        del grid["reject"]
    scoring = "auroc" if not paper else "gmean" if fitting.conventions == "released" else "f1"
    types = list(covariate_types(levels_under(protocol, cohort)).values())
    scale = fitting.is_scaled(features, protocol) and not isinstance(detector, Directed)
    gaps = bool(np.isnan(cohort.features[features].to_numpy(float)).any())
    preparation = replace(standard_preparation(types, scale, gaps, linear=paper), share=share)
    return Setup(Prepared(detector, preparation), grid, scoring)
