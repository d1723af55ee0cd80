"""Our norms beside PCNtoolkit's Bayesian linear regression: time to fit, and z-scores of held-out controls.

PCNtoolkit is no dependency of dkrlvoc. Install both in an environment of their own:

    python -m venv pcn && pcn/bin/pip install . pcntoolkit==1.3.0
    DKRLVOC_DATA=folder pcn/bin/python benchmarks/pcntoolkit_norms.py
"""

import common  # isort: skip
import tempfile
import time

import brain_cohorts
import numpy as np
import pandas as pd
from pcntoolkit import BLR, BsplineBasisFunction, NormativeModel, NormData
from pcntoolkit.util.output import Output
from scipy.stats import kstest

from dkrlvoc.evaluation.design import coded, covariate_levels, covariate_types, is_missing
from dkrlvoc.selection.norms import learn_norms, z_scores

FOLDS = 3


class FitOnly(NormativeModel):
    """Its `fit` ends by predicting and evaluating the training data, which is no part of the time to fit."""

    def predict(self, data):
        return data


def cpu_timed(work):
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def ours(features, covariates, test):
    levels = covariate_levels(covariates)
    X, about = features.to_numpy(), np.column_stack([coded(covariates[name], levels[name]) for name in levels])
    seconds, norms = cpu_timed(lambda: learn_norms(X[~test], about[~test], list(covariate_types(levels).values())))
    return seconds, z_scores(norms, X[test], about[test])


def theirs(features, covariates, test):
    """A cubic spline of age, and a spread that follows age; sex and site shift both."""
    names, table = list(features), pd.concat([features, covariates], axis=1)
    batches = [name for name in covariates if name != "age" and covariates[name].nunique() > 1]
    train, new = (
        NormData.from_dataframe("data", table[rows].reset_index(drop=True), ["age"], batches, names)
        for rows in (~test, test)
    )
    spline = BsplineBasisFunction(degree=3, nknots=5)
    blr = BLR(fixed_effect=True, heteroskedastic=True, fixed_effect_var=True, basis_function_mean=spline)
    quiet = dict.fromkeys(["savemodel", "evaluate_model", "saveresults", "saveplots"], False)
    with tempfile.TemporaryDirectory() as folder:
        model = FitOnly(blr, save_dir=folder, **quiet)
        seconds, _ = cpu_timed(lambda: model.fit(train))
        return seconds, model.compute_zscores(new)["Z"].sel(response_vars=names).to_numpy()


def controls(study):
    """Those with nothing missing, which PCNtoolkit needs."""
    cohort = study.cohort
    features = cohort.features["hemispheres"].dropna(axis=1, thresh=len(cohort.samples) // 2)
    kept = cohort.samples["label"].isin(study.tasks[0].target) & features.notna().all(axis=1)
    kept &= ~cohort.covariates.apply(is_missing).any(axis=1)
    # Both get the same numbers, near 1: shares of the skull's volume are tiny.
    return (features / features.mean())[kept].reset_index(drop=True), cohort.covariates[kept].reset_index(drop=True)


def root_mean_square(values):
    return np.sqrt(np.mean(np.square(values)))


def calibration(z, groups):
    parts = [z[groups == group] for group in groups.unique()]
    return [
        f"{np.mean(np.abs(z) > 1.96):.2%}",
        f"{z.std():.3f}",
        f"{np.mean([kstest(column, 'norm').statistic for column in z.T]):.3f}",
        f"{100 * root_mean_square([np.mean(np.abs(part) > 1.96) - 0.05 for part in parts]):.2f}",
        f"{root_mean_square([root_mean_square(part) - 1 for part in parts]):.3f}",
    ]


def rows():
    for cohort in (brain_cohorts.ixi, brain_cohorts.abide):
        features, covariates = controls(cohort()[0])
        folds = np.random.default_rng(1).permutation(len(features)) % FOLDS
        # IXI's table names one site, so its subgroups are four age bands.
        groups = covariates["site"] if covariates["site"].nunique() > 1 else pd.qcut(covariates["age"], 4)
        for name, fit in (("dkrlvoc", ours), ("PCNtoolkit", theirs)):
            z, seconds = np.empty(features.shape), np.empty(FOLDS)
            for fold in range(FOLDS):
                seconds[fold], z[folds == fold] = fit(features, covariates, folds == fold)
            where = f"{cohort.__name__.upper()}, {len(features)} × {features.shape[1]}"
            yield [where, name, f"{np.median(seconds):.3g}", *calibration(z, groups)]


if __name__ == "__main__":
    Output.set_show_messages(False)
    overall = ["Beyond ±1.96", "SD of z", "Distance from normal"]
    common.print_table(["Controls", "Norms", "CPU seconds", *overall, "By site: points off 5%", "SD off 1"], rows())
