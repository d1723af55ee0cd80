"""How far each feature of a task's outliers lies from its targets."""

import numpy as np
import pandas as pd

from dkrlvoc.datasets.study import Study
from dkrlvoc.evaluation.design import covariate_kinds, covariate_levels, design_matrix
from dkrlvoc.selection.scaling import is_constant, learn_preparation, prepare


def deviations_table(study: Study, features: str) -> pd.DataFrame:
    """The outliers' mean z-score, after any covariate adjustment. It describes the cohort and feeds no model."""
    cohort, parts = study.cohort, []
    levels = covariate_levels(cohort.covariates)
    X, labels = design_matrix(cohort, features, levels), cohort.samples["label"]
    for task in study.tasks:
        targets, outliers = X[labels.isin(task.target)], X[labels.isin(task.outlier)]
        if len(targets) > 1 and len(outliers):
            preparation = learn_preparation(targets, True, list(covariate_kinds(levels).values()))
            constant = is_constant(prepare(preparation, targets))
            z = np.where(constant, np.nan, prepare(preparation, outliers).mean(axis=0))
            columns = cohort.features[features].columns
            parts.append(pd.DataFrame({"task": task.name, "feature": columns, "mean_z": z}))
    return pd.concat(parts) if parts else pd.DataFrame(columns=["task", "feature", "mean_z"])
