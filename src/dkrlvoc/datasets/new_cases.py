"""New cases of any kind, read as a model's training data were."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dkrlvoc.datasets.cohort import Cohort, leave_out
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import Recipe
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.registry import KINDS
from dkrlvoc.datasets.sheets.missing_codes import describe_doubt, in_doubt


def load_new_cases(recipe: Recipe, cases: Cases, workers: int) -> Cohort:
    codes = recipe.get("missing_values") if cases.missing_values is None else cases.missing_values
    cohort = KINDS[recipe["kind"]].reader().load_cases(recipe, replace(cases, missing_values=codes), workers)
    # The training data's codes do not vouch for the other numbers of a new file.
    settled = cases.missing_values is not None or codes == []
    return cohort if settled else _without_codes(cohort, recipe.get("ranges", {}))


def _without_codes(cohort: Cohort, ranges: dict[str, list[float]]) -> Cohort:
    reasons = pd.Series("", index=cohort.samples.index)
    for table in (*cohort.features.values(), cohort.covariates.select_dtypes(float)):
        for name, values in zip(table, table.to_numpy().T, strict=True):
            for row in np.flatnonzero(in_doubt(values, ranges.get(name, ()))):
                reasons[row] = f"{describe_doubt(values[row], name)}; settle it with --missing-values"
    doubtful = (reasons != "").to_numpy()
    return leave_out(cohort, doubtful, "excluded", Reason.MISSING_CODE, reasons[doubtful].tolist())
