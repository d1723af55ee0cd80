"""A saved model, moved to a new scanner or laboratory with a few local controls."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc import __version__
from dkrlvoc.arrays import Array
from dkrlvoc.datasets.cohort import UNLABELLED, Cohort, subset
from dkrlvoc.datasets.labels import HEALTHY_LABELS
from dkrlvoc.deployment.case_rows import case_rows, unseen_levels
from dkrlvoc.deployment.explanations import unusualness
from dkrlvoc.deployment.inputs import PathLike, read_inputs
from dkrlvoc.deployment.marks import is_marked, marks_of
from dkrlvoc.deployment.model import Model, load_model
from dkrlvoc.deployment.tiles import tiles_as_samples
from dkrlvoc.errors import InputError
from dkrlvoc.evaluation.design import coded, is_missing, site_covariate
from dkrlvoc.selection.adaptation import MIN_CONTROLS, learn_adaptation
from dkrlvoc.selection.calibration import HeldOut
from dkrlvoc.selection.folds import codes, patients_and_units
from dkrlvoc.selection.gaps import too_empty
from dkrlvoc.selection.norms import values_at


def _check_output(output: Path, original: Model | PathLike) -> None:
    if output.suffix != ".npz" or output.is_dir():
        raise InputError(f"{output}: the output is a model, so its name must end in .npz.")
    if output.exists() and not isinstance(original, Model) and output.samefile(original):
        raise InputError(f"{output} is the model to adapt, which is left as it is. Choose another output.")
    if output.exists():
        raise InputError(f"{output} exists already and was left as it is. Remove it, or choose another output.")


def _controls(model: Model, cases: Cohort) -> tuple[Cohort, dict[str, int]]:
    """The cases that can stand for the site's healthy people, and how many others were left out, by reason."""
    labels = cases.samples["label"]
    target, healthy = {*map(str.casefold, model.target)}, {UNLABELLED, *HEALTHY_LABELS}
    # One site's "CN" is another's "control".
    ill = ~labels.str.casefold().isin({"", UNLABELLED} | target | (healthy if target <= healthy else set())).to_numpy()
    features = cases.features[model.recipe["feature_set"]].to_numpy(float)
    reasons = {
        f"labelled {', '.join(sorted(set(labels[ill]))[:5])} and so no control": ill,
        "among the model's training data": ~ill & is_marked(model.marks, features),
        "mostly empty": ~ill & too_empty(features),
    }
    left_out = {reason: int(rows.sum()) for reason, rows in reasons.items()}
    left_out["unusable, as `dkrlvoc predict` would explain"] = int((cases.qc["status"] == "excluded").sum())
    controls = subset(cases, ~np.logical_or.reduce(list(reasons.values())))
    return controls, {reason: count for reason, count in left_out.items() if count}


def _local_site(model: Model, covariates: pd.DataFrame, where: str) -> dict[str, str]:
    """The controls' level of the site, "" if they name none; and of any category in which they all share a new one."""
    sites = {}
    for name, known in model.levels.items():
        if not known:
            continue
        values = covariates[name][~is_missing(covariates[name])]
        found = values[~values.str.casefold().duplicated()].tolist()
        if name == site_covariate(model.levels):
            if len(found) > 1:
                raise InputError(
                    f"{where}: the controls are from more than one {name} ({', '.join(found[:5])}). Adapt to each."
                )
            sites[name] = "".join(found)
        elif len(found) == 1 and np.isnan(coded(values, known)).all():
            sites[name] = found[0]
    return sites


def _fitted(original: Model, about: dict[str, Any], X: Array, patients: Array) -> Model:
    """The threshold comes from the controls too, each scored as adapted to the others.

    Scanners also differ in how their features go together, which no shift undoes.
    """
    constant, covariates = original.norms["constant"], original.split(X)[1]
    adaptation, left_out = learn_adaptation(original.z_scores(X), patients, constant)
    moved = np.hstack([values_at(original.norms, left_out, covariates), covariates])
    held_out = HeldOut.of(original.raw_scores(moved), patients)
    return replace(
        original,
        adaptation=adaptation | about | {"marks": marks_of(original.marks, X)},
        held_out_scores=held_out.scores,
        held_out_patients=held_out.patients,
        held_out_worst=asdict(HeldOut.of(unusualness(original.focal, left_out, constant).max(axis=1), patients)),
        written_by=__version__,
    )


def adapt_to(model: Model, cases: Cohort, where: str) -> Model:
    """An earlier adaptation is replaced. `where` names the cases in messages."""
    original = replace(model, adaptation=None)
    controls, left_out = _controls(original, tiles_as_samples(cases))
    features, groups = controls.features[model.recipe["feature_set"]].to_numpy(float), controls.samples["group"]
    patients = patients_and_units(features, codes(groups.to_numpy(str)))[0] if len(groups) else np.empty(0)
    n_controls = len(np.unique(patients))
    if n_controls < MIN_CONTROLS:
        others = "".join(f" Left out: {count} {reason}." for reason, count in left_out.items())
        raise InputError(
            f"{where}: adapting needs controls from at least {MIN_CONTROLS} people, and about 20 are better; "
            f"there are {n_controls}.{others}"
        )
    site = _local_site(original, controls.covariates, where)
    lacking = [name for name in model.levels if name not in site and is_missing(controls.covariates[name]).all()]
    about = {"n_controls": n_controls, "site": site, "lacking": lacking, "left_out": sum(left_out.values())}
    placed = replace(model, adaptation=about)
    if unseen := [reason for reason in unseen_levels(placed, controls) if reason]:
        raise InputError(f"{where}: {unseen[0]}. Spell it as in training, or leave those controls out.")
    adapted = _fitted(original, about, case_rows(placed, controls).X, patients)
    return replace(adapted, recipe=model.recipe | cases.recipe)


def adapt(
    model: Model | PathLike,
    inputs: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    sheet: PathLike | Iterable[PathLike] | None = None,
    worksheet: str | None = None,
    **reading: Any,
) -> Model:
    """Move a model to a new scanner or laboratory, and return the new model. The original is left as it is.

    `inputs` are local controls, from ten people or more. Any that a label calls something else are left out.
    `output` also saves the new model. The other arguments are those of `predict`.
    """
    if output is not None:
        _check_output(Path(output), model)
    loaded = model if isinstance(model, Model) else load_model(Path(model))
    adapted = adapt_to(loaded, *read_inputs(loaded, inputs, sheet, worksheet, reading))
    if output is not None:
        adapted.save(Path(output))
    return adapted
