"""How far each feature of a task's outliers lies from its targets."""

import numpy as np
import pandas as pd

from dkrlvoc.datasets.study import Study
from dkrlvoc.evaluation.design import covariate_levels, covariate_types, design_matrix, usable_labels
from dkrlvoc.selection.preparation import prepare, standard_preparation
from dkrlvoc.selection.scaling import is_constant


def deviations_table(study: Study, features: str) -> pd.DataFrame:
    """The outliers' mean z-score, after any covariate adjustment. It describes the cohort and feeds no model."""
    cohort, parts = study.cohort, []
    levels = covariate_levels(cohort.covariates)
    X, labels = design_matrix(cohort, features, levels), usable_labels(cohort, features)
    columns, types = cohort.features[features].columns, list(covariate_types(levels).values())
    for task in study.tasks:
        targets, outliers = X[np.isin(labels, task.target)], X[np.isin(labels, task.outlier)]
        if len(targets) > 1 and len(outliers):
            preparation = standard_preparation(types, gaps=bool(np.isnan(X).any())).learn(targets)
            # Only what was measured counts.
            unknown = np.isnan(outliers[:, : len(columns)]) | is_constant(prepare(preparation, targets))
            z = np.ma.array(prepare(preparation, outliers), mask=unknown).mean(axis=0).filled(np.nan)
            parts.append(pd.DataFrame({"task": task.name, "feature": columns, "mean_z": z}))
    return pd.concat(parts) if parts else pd.DataFrame(columns=["task", "feature", "mean_z"])
