"""New cases of any kind, read as a model's training data were."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dkrlvoc.datasets.cohort import Cohort, leave_out
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import Recipe
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.registry import KINDS
from dkrlvoc.datasets.samples import USABLE
from dkrlvoc.datasets.sheets.missing_codes import describe_doubt, in_doubt, ranges
from dkrlvoc.errors import InputError


def load_new_cases(recipe: Recipe, cases: Cases, workers: int) -> Cohort:
    codes = recipe.get("missing_values") if cases.missing_values is None else cases.missing_values
    label, label_map = cases.label or recipe.get("label"), cases.label_map or recipe.get("label_map", {})
    as_trained = replace(cases, missing_values=codes, label=label, label_map=label_map)
    cohort = KINDS[recipe["kind"]].reader().load_cases(recipe, as_trained, workers)
    # A sheet often lists a whole cohort, of which a few are scored.
    cohort.qc = cohort.qc[cohort.qc["findings"] != Reason.SPARE_ROW].reset_index(drop=True)
    read = cohort.qc[cohort.qc["status"].isin(USABLE)]
    if cases.sheets and len(read) and read["findings"].str.contains(Reason.NO_ROW).all():
        raise InputError(
            f"{', '.join(map(str, cases.sheets))}: no row names any of the cases, such as {read['sample'].iloc[0]}. "
            "Name the column that does in `id` (--id for `dkrlvoc predict`), or correct it."
        )
    # The training data's codes do not vouch for the other numbers of a new file.
    if cases.missing_values is None and codes != []:
        cohort = _without_codes(cohort, recipe)
    return replace(cohort, recipe=cohort.recipe | {"ranges": _widened(recipe.get("ranges", {}), cohort)})


def _widened(trained_on: dict[str, list[float]], cohort: Cohort) -> dict[str, list[float]]:
    """For a model that is adapted with these cases."""
    own = {name: ends for table in cohort.features.values() for name, ends in ranges(table).items()}
    both = {name: [*ends, *own.get(name, ())] for name, ends in trained_on.items()}
    return {name: [min(ends), max(ends)] for name, ends in both.items()}


def _without_codes(cohort: Cohort, recipe: Recipe) -> Cohort:
    reasons = pd.Series("", index=cohort.samples.index)
    trained_on = recipe.get("ranges", {})
    # A covariate that the config did not ask for never costs a score.
    covariates = cohort.covariates.select_dtypes(float).drop(
        columns=recipe.get("default_covariates", []), errors="ignore"
    )
    for table in (*cohort.features.values(), covariates):
        for name, values in zip(table, table.to_numpy().T, strict=True):
            for row in np.flatnonzero(in_doubt(values, trained_on.get(name, ()))):
                reasons[row] = f"{describe_doubt(values[row], name)}; settle it with --missing-values"
    doubtful = (reasons != "").to_numpy()
    return leave_out(cohort, doubtful, "excluded", Reason.MISSING_CODE, reasons[doubtful].tolist())
