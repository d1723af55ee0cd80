"""A cohort made ready for its tasks: what every later stage starts from."""

import hashlib
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array, load_tree, save_tree
from dkrlvoc.config.settings import Sampling
from dkrlvoc.datasets.cohort import Cohort, leave_out, subset
from dkrlvoc.datasets.covariates import subgroup_words
from dkrlvoc.datasets.keys import SheetKeys
from dkrlvoc.datasets.kind import SheetSource, Source
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import USABLE
from dkrlvoc.datasets.sheets.missing_codes import in_doubt, ranges
from dkrlvoc.datasets.tasks import Task, pooled_tasks, resolve_tasks
from dkrlvoc.errors import InputError, suggest

SYNTHETIC_PREFIX = "synthetic-"


@dataclass
class Study:
    cohort: Cohort
    tasks: list[Task]
    # Samples whose label is in no task, such as MCI. Models score them; they influence nothing.
    unused: Cohort
    # The feature set whose results lead.
    headline_set: str


def limits_by_label(sampling: Sampling, labels: Collection[str]) -> dict[str, int]:
    """`max_per_label`, in the spelling of the labels that were found."""
    spelling = {label.casefold(): label for label in labels}
    if unknown := [label for label in sampling.max_per_label if label.casefold() not in spelling]:
        hint = suggest(unknown[0], labels)
        raise InputError(f"`max_per_label` names the label '{unknown[0]}', which no sample has. {hint}")
    return {spelling[label.casefold()]: limit for label, limit in sampling.max_per_label.items()}


def _beyond_limit(samples: pd.DataFrame, limits: dict[str, int], seed: int) -> Array:
    """The samples that `max_per_label` drops. Ranking by a hash keeps the draw when files come and go."""
    dropped = np.zeros(len(samples), dtype=bool)
    for label, limit in limits.items():
        rows = np.flatnonzero(samples["label"] == label)
        draws = [hashlib.sha256(f"{seed} {name}".encode()).digest() for name in samples["sample"].iloc[rows]]
        dropped[rows[sorted(range(len(rows)), key=draws.__getitem__)[limit:]]] = True
    return dropped


def _marked_synthetic(cohort: Cohort) -> Cohort:
    samples = cohort.samples.assign(**{name: SYNTHETIC_PREFIX + cohort.samples[name] for name in ("sample", "group")})
    qc = cohort.qc.assign(sample=SYNTHETIC_PREFIX + cohort.qc["sample"])
    return replace(cohort, samples=samples, qc=qc, recipe=cohort.recipe | {"synthetic": True})


def _with_codes(cohort: Cohort, codes: list[float | str] | None) -> Cohort:
    """With what a model needs to tell codes for "missing" from measurements in new cases."""
    tables = [*cohort.features.values(), cohort.covariates.select_dtypes(float)]
    recipe = cohort.recipe | {"ranges": {name: ends for table in tables for name, ends in ranges(table).items()}}
    notes = list(cohort.notes)
    if codes and (kept := {name for table in tables for name in table if in_doubt(table[name].to_numpy()).any()}):
        notes.append(
            f"Numbers that look like codes but are not in `missing_values` remain in: {', '.join(sorted(kept))}."
        )
    return replace(cohort, notes=notes, recipe=recipe | ({} if codes is None else {"missing_values": codes}))


def make_study(cohort: Cohort, source: Source, sampling: Sampling) -> Study:
    cohort = _marked_synthetic(cohort) if sampling.synthetic else cohort
    cohort = _with_codes(cohort, source.missing_values if isinstance(source, SheetKeys) else None)
    labelling = {"label": getattr(source, "label", None), "label_map": source.label_map}
    cohort.recipe = {key: value for key, value in labelling.items() if value} | cohort.recipe
    samples, qc = cohort.samples, cohort.qc
    labels = sorted({*samples["label"], *qc["label"]} - {""})
    tasks = resolve_tasks(source, sampling.tasks, set(samples["label"]) | set(qc["label"][qc["status"] == "excluded"]))
    in_no_task = ~samples["label"].isin({label for task in tasks for label in task.target + task.outlier}).to_numpy()
    dropped = _beyond_limit(samples, limits_by_label(sampling, labels), sampling.seed) & ~in_no_task
    lines = qc["status"].isin(USABLE) & qc["sample"].isin(samples["sample"][in_no_task])
    unused = replace(subset(cohort, in_no_task), qc=qc[lines])
    cohort = leave_out(cohort, in_no_task, "unused", Reason.IN_NO_TASK)
    cohort = leave_out(cohort, dropped[~in_no_task], "unused", Reason.NOT_DRAWN)
    return Study(cohort, tasks, unused, source.headline_set(list(cohort.features)))


def describe(study: Study, source: Source) -> dict[str, Any]:
    """Counts and notes, as JSON that names no participant."""
    samples, qc = study.cohort.samples, study.cohort.qc
    labels = {}
    for label in dict.fromkeys(label for task in study.tasks for label in task.target + task.outlier):
        groups = samples["group"][samples["label"] == label]
        excluded = int(((qc["label"] == label) & (qc["status"] == "excluded")).sum())
        labels[label] = {"samples": len(groups), "patients": groups.nunique(), "excluded": excluded}
    findings = qc.assign(reason=qc["findings"].map(str.splitlines)).explode("reason")
    return {
        "samples": len(samples),
        "patients": samples["group"].nunique(),
        "labels": labels,
        "empty": qc["label"][qc["findings"].isin(source.empty_reasons)].value_counts().to_dict(),
        "qc": {status: int((qc["status"] == status).sum()) for status in ("ok", "warning", "unused", "excluded")},
        "feature_sets": {name: table.shape[1] for name, table in study.cohort.features.items()},
        "tasks": [task._asdict() for task in study.tasks],
        "pooled_tasks": sorted(pooled_tasks(study.tasks)),
        "notes": study.cohort.notes,
        # The least and greatest value are some participant's own.
        "recipe": {key: value for key, value in study.cohort.recipe.items() if key != "ranges"},
        "reasons": findings.value_counts(["status", "reason"], sort=False).reset_index().to_dict("records"),
        "covariates": list(study.cohort.covariates),
        "subgroup": subgroup_words(source, list(study.cohort.covariates)) if isinstance(source, SheetSource) else [],
        "has_split": bool((samples["split"] != "").any()),
        "facts": asdict(source.facts(study.cohort)),
        "headline_features": study.headline_set,
    }


def _frame_tree(table: pd.DataFrame) -> dict[str, Any]:
    if len(table.columns) and all(pd.api.types.is_float_dtype(dtype) for dtype in table.dtypes):
        return {"data": table.to_numpy(), "columns": list(table.columns)}
    return {"data": {name: table[name].tolist() for name in table}}


def _cohort_tree(cohort: Cohort) -> dict[str, Any]:
    tables = {name: _frame_tree(getattr(cohort, name)) for name in ("samples", "qc", "covariates")}
    features = {name: _frame_tree(table) for name, table in cohort.features.items()}
    return {"tables": tables, "features": features, "notes": cohort.notes, "recipe": cohort.recipe}


def _cohort(tree: dict[str, Any]) -> Cohort:
    tables = {name: pd.DataFrame(**table) for name, table in tree["tables"].items()}
    features = {name: pd.DataFrame(**table) for name, table in tree["features"].items()}
    return Cohort(features=features, notes=tree["notes"], recipe=tree["recipe"], **tables)


def save_study(study: Study, path: str | Path) -> None:
    save_tree(path, vars(study) | {"cohort": _cohort_tree(study.cohort), "unused": _cohort_tree(study.unused)})


def load_study(path: str | Path) -> Study:
    tree = load_tree(path)
    tasks = [Task(name, tuple(target), tuple(outlier)) for name, target, outlier in tree["tasks"]]
    return Study(_cohort(tree["cohort"]), tasks, _cohort(tree["unused"]), tree["headline_set"])
