"""Scored cases, gathered by patient."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.feature_words import feature_words
from dkrlvoc.datasets.kind import Source
from dkrlvoc.datasets.registry import KINDS
from dkrlvoc.deployment.case_rows import case_rows
from dkrlvoc.deployment.feature_scores import feature_scores
from dkrlvoc.deployment.model import Model
from dkrlvoc.deployment.patients import patient_summary
from dkrlvoc.lists import group_by
from dkrlvoc.report.words import listed

# A row of the scores, with the columns of the cases' samples and `row`, its position among them.
Case = dict[str, Any]


@dataclass
class Patient:
    # Their row of the summary.
    call: dict[str, Any]
    # Visits in their order, and other samples from the most to the least unusual.
    cases: list[Case]

    @property
    def has_visits(self) -> bool:
        return self.call["called_on"] == "latest visit"

    @property
    def shown(self) -> Case:
        """The case whose features the page describes."""
        return self.cases[-1] if self.has_visits else self.cases[0]


@dataclass
class Batch:
    model: Model
    cases: Cohort
    scored: pd.DataFrame
    reject: float

    @property
    def kind(self) -> type[Source]:
        return KINDS[self.model.recipe["kind"]]

    @property
    def reference(self) -> str:
        # A task that its user named, such as benign_vs_malignant, has the best word for several labels together.
        name, versus, _ = self.model.task.partition("_vs_")
        is_named = len(self.model.target) > 1 and versus and "+" not in name
        return f"the {name if is_named else listed(self.model.target)} group"

    @cached_property
    def names(self) -> dict[str, str]:
        """Each feature in words."""
        return feature_words(self.model.feature_names)

    @cached_property
    def covariates(self) -> Array:
        """A row for each of the cases' `samples`, as the model reads them."""
        return self.model.split(case_rows(self.model, self.cases).X)[1]

    @cached_property
    def tiles(self) -> dict[str, pd.DataFrame]:
        """Of each case that was cut."""
        return dict(list(self.cases.tiles.places.groupby("sample"))) if self.cases.tiles else {}

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Those who were flagged first, and then the most unusual."""
        summary = patient_summary(self.scored)
        order = ["flagged", "patient_p_value", "anomaly_score"]
        return summary.sort_values(order, ascending=[False, True, False], kind="stable")

    @cached_property
    def _features(self) -> Any:
        table = feature_scores(self.model, self.cases, self.reject).dropna(subset="value")
        table = table.assign(name=table["feature"].map(self.names), has_call=table["flagged"].notna())
        table["flagged"] = table["flagged"].fillna(False).astype(bool)
        return table.drop_duplicates(["sample", "name"]).set_index("feature").groupby("sample", sort=False)

    def features_of(self, case: Case) -> pd.DataFrame:
        """Those that were measured, the most unusual first. Of close relatives that share a name, only the first."""
        return self._features.get_group(case["sample"])

    def patients(self, most: int) -> Iterator[Patient]:
        calls = self.summary.head(most)
        samples = self.cases.samples.assign(row=np.arange(len(self.cases.samples))).set_index("sample")
        rows = self.scored[self.scored["anomaly_score"].notna() & self.scored["group"].isin(calls["group"])]
        rows = rows.join(samples[samples.columns.difference(rows.columns)], on="sample")
        ranked = rows.sort_values("anomaly_score", ascending=False, kind="stable").to_dict("records")
        cases = group_by(ranked, lambda case: case["group"])
        for call in calls.to_dict("records"):
            patient = Patient(call, cases[call["group"]])
            if patient.has_visits:
                patient.cases.sort(key=lambda case: case["visit"])
            yield patient
