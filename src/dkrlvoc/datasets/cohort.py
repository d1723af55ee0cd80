"""What every kind of dataset is read into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import USABLE, Sample, name_apart, usable

SAMPLE_COLUMNS = ["sample", "label", "group", "slide", "split", "source"]
# Those of qc.tsv.
QC_COLUMNS = ["sample", "status", "reason", "label", "source"]

# The label of every sample in a dataset that has no labels.
UNLABELLED = "target"


@dataclass
class Survey:
    """A dataset at a glance: how many samples each label has, before any exclusion."""

    labels: dict[str, int]
    # Feature names, where they are known without long work.
    columns: list[str] = field(default_factory=list)


@dataclass
class Tiles:
    """Of the new cases that were too large to score whole. Both parts have a row for each tile."""

    # `sample`, then `x`, `y`, `width` and `height` in that sample's own pixels.
    places: pd.DataFrame
    values: np.ndarray


@dataclass
class Cohort:
    """The usable samples of a dataset. `samples`, `covariates` and each feature set have the same rows."""

    # SAMPLE_COLUMNS, all text. `sample` is unique. `group` is the patient and `slide` the next finer unit; each
    # is the sample itself where it is unknown.
    samples: pd.DataFrame
    # Float columns, NaN where missing. A set with no data is absent, and named in `notes`.
    features: dict[str, pd.DataFrame]
    # A row for every input found: QC_COLUMNS, then `findings`, its reasons' shareable words with a line for each,
    # and `doubted`.
    qc: pd.DataFrame
    # Float columns (NaN where missing) or text columns ("" where missing), under their names in the config.
    covariates: pd.DataFrame = field(default_factory=pd.DataFrame)
    # Plain sentences about the whole cohort. The report shows them, so they name no participant and no path.
    notes: list[str] = field(default_factory=list)
    # JSON that `load_cases` needs to read new cases alike or refuse them: always `kind`; no IDs and no paths.
    # A saved model adds `feature_set`, `feature_names` and `covariates` ({name: "number" or "text"}).
    recipe: dict[str, Any] = field(default_factory=dict)
    tiles: Tiles | None = None

    @property
    def names_patients(self) -> bool:
        return bool(self.recipe.get("group")) or self.samples["group"].duplicated().any().item()


def make_cohort(
    inputs: Sequence[Sample], features: dict[str, pd.DataFrame], covariates: Mapping[str, str], **about: Any
) -> Cohort:
    """`features` have a row for each usable input. `covariates` gives each one's type, "number" or "text"."""
    kept = usable(inputs)
    for sample in kept:
        for name in covariates:
            if name not in sample.covariates:
                sample.warn(Reason.NO_COVARIATE, f"its {name} is missing")
    name_apart(inputs)
    samples = [(s.name, s.label, s.patient or s.name, s.slide or s.name, s.split, str(s.source)) for s in kept]
    qc = [
        (s.name, s.status, s.reason, s.label, str(s.source), "\n".join(dict(s.findings)))  # each reason once
        for s in inputs
    ]
    columns = {name: _covariate(kept, name, wanted) for name, wanted in covariates.items()}
    return Cohort(
        samples=pd.DataFrame(samples, columns=SAMPLE_COLUMNS, dtype=str),
        features={name: table.reset_index(drop=True) for name, table in features.items()},
        qc=pd.DataFrame(qc, columns=[*QC_COLUMNS, "findings"], dtype=str).assign(doubted=[s.doubted for s in inputs]),
        covariates=pd.DataFrame(columns, index=range(len(kept))),
        **about,
    )


def subset(cohort: Cohort, keep: np.ndarray) -> Cohort:
    """`keep` is a mask of the samples, or their positions."""

    def rows(table: pd.DataFrame) -> pd.DataFrame:
        return table.iloc[np.asarray(keep)].reset_index(drop=True) if len(table) else table

    features = {name: rows(table) for name, table in cohort.features.items()}
    return replace(cohort, samples=rows(cohort.samples), features=features, covariates=rows(cohort.covariates))


def leave_out(cohort: Cohort, rows: np.ndarray, status: str, reason: StrEnum, texts: Sequence[str] = ()) -> Cohort:
    """The cohort without these rows. Their QC lines get the status, and the reason or a text for each."""
    qc = cohort.qc.copy()
    lines = qc["status"].isin(USABLE) & qc["sample"].isin(cohort.samples["sample"][rows])
    qc.loc[lines, ["status", "findings"]] = status, reason.value
    qc.loc[lines, "reason"] = texts or reason.value
    return replace(subset(cohort, ~rows), qc=qc)


def _covariate(samples: Sequence[Sample], name: str, wanted: str) -> pd.Series:
    missing, dtype = (None, float) if wanted == "number" else ("", str)
    return pd.Series([sample.covariates.get(name, missing) for sample in samples], dtype=dtype)
