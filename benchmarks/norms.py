"""False alarms by age and site, adapting to a new site, and loss in one region, for `ensemble` with default settings.

DKRLVOC_DATA=folder python benchmarks/norms.py [ages] [sites] [new_site] [focal]
"""

import common  # isort: skip
import sys
from dataclasses import replace

import brain_cohorts
import numpy as np
import studies

from dkrlvoc.config.settings import Method, Settings
from dkrlvoc.datasets.cohort import subset
from dkrlvoc.datasets.tasks import Task
from dkrlvoc.deployment.feature_scores import feature_scores
from dkrlvoc.deployment.fitting import fit_models
from dkrlvoc.deployment.scoring import score_cases
from dkrlvoc.evaluation.subgroups import subgroups_table
from dkrlvoc.evaluation.tables import predictions_table

FEATURES = "hemispheres"
# The features that are shrunk, as a pattern, and what is left of them.
LOSSES = {
    "Unchanged": ("^$", 1),
    "Left hippocampus −35%": ("Left-Hippocampus", 0.65),
    "Right hippocampus −35%": ("Right-Hippocampus", 0.65),
    "Both hippocampi −35%": ("Hippocampus", 0.65),
    "Right amygdala −35%": ("Right-Amygdala", 0.65),
    "Left thalamus −25%": ("Left-Thalamus", 0.75),
    "Left precentral thickness −15%": ("thickness_lh_precentral", 0.85),
    "Every thickness −7%": ("thickness", 0.93),
}


def subgroups(study, spec, covariate, protocol="strict"):
    predictions = predictions_table(study, studies.outcomes(study, spec, "ensemble", FEATURES, protocol))
    table = subgroups_table(study, predictions)
    return table[(table["covariate"] == covariate) & (table["subgroup"] != "missing")]


def ages():
    study, spec = brain_cohorts.ixi()
    bands = subgroups(study, spec, "age")
    rows = [[band.subgroup, band.n_target, f"{band.false_alarm_rate:.1%}"] for band in bands.itertuples()]
    common.print_table(["IXI, age", "People", "False alarms"], rows)
    cohort, rows = study.cohort, []
    for seed in range(5):
        old = np.random.default_rng(seed).permutation(np.flatnonzero(cohort.covariates["age"] > 60))
        labels = np.where(cohort.samples.index.isin(old[::2]), "old", "control")
        called = replace(cohort, samples=cohort.samples.assign(label=labels))
        task = replace(study, cohort=called, tasks=[Task("old", ("control",), ("old",))])
        metrics = studies.sample_metrics(task, spec | {"repeats": {"strict": 1}}, "ensemble", FEATURES, "strict")
        rows.append([seed, f"{metrics['auroc'].mean():.3f}", f"{metrics['auroc_matched'].mean():.3f}"])
    common.print_table(["Half of those over 60 called patients, draw", "AUROC", "Matched"], rows)


def sites():
    large = subgroups(*brain_cohorts.abide(), "site").query("n_target >= 15")
    rates, chance = large["false_alarm_rate"], np.sqrt((0.1 * 0.9 / large["n_target"]).mean())
    spread = np.sqrt(((rates - 0.1) ** 2).mean()) / chance
    row = [len(large), f"{np.average(rates, weights=large['n_target']):.1%}", f"{rates.max():.1%}", f"{spread:.2f}"]
    common.print_table(["ABIDE's sites with 15 controls", "False alarms", "Worst site", "Spread over chance's"], [row])


def new_site():
    table = subgroups(*brain_cohorts.abide(), "site", "new_site")
    rates = table.pivot(index=["subgroup", "n_target"], columns="protocol", values="false_alarm_rate")
    rows = [[*site, *map("{:.0%}".format, row)] for site, row in rates.iterrows()]
    common.print_table(["Held-out site", "Controls", "False alarms", "After adapting"], rows)


def _held_out_models(study, spec):
    folds = np.random.default_rng(0).permutation(len(study.cohort.samples)) % 5
    for fold in range(5):
        cohort = subset(study.cohort, folds != fold)
        trained = replace(study, cohort=replace(cohort, features={FEATURES: cohort.features[FEATURES]}))
        _, _, model = next(fit_models(trained, Settings.of(spec).fitting, Method("ensemble")))
        yield model, subset(study.cohort, (folds == fold) & study.cohort.samples["label"].isin(model.target).to_numpy())


def _shrunk(model, cases, pattern, left):
    table = cases.features[FEATURES]
    cases = replace(cases, features={FEATURES: table * np.where(table.columns.str.contains(pattern), left, 1)})
    features = feature_scores(model, cases).groupby("sample", sort=False)
    flagged = score_cases(model, cases)["flagged"].dropna()
    return np.array([flagged, features["feature"].first().str.contains(pattern), features["flagged"].any()], float)


def focal():
    for cohort in (brain_cohorts.aomic, brain_cohorts.abide, brain_cohorts.openneuro):
        models = list(_held_out_models(*cohort()))
        shares = {
            name: np.hstack([_shrunk(*pair, *loss) for pair in models]).mean(axis=1) for name, loss in LOSSES.items()
        }
        rows = [[name, *map("{:.0%}".format, row)] for name, row in shares.items()]
        common.print_table([cohort.__name__.upper(), "Flagged", "Named first", "Any feature flagged"], rows)
    path = str(common.real_data() / "published_splits/alzheimer.csv")
    spec = studies.spec_of(kind="table", path=path, label="label", split="split", tasks=[{"target": "CN"}], repeats=10)
    auroc = studies.sample_metrics(studies.read(spec), spec, "ensemble", "all", "strict")["auroc"].mean()
    common.print_table(["Alzheimer's matrix: AUROC"], [[f"{auroc:.3f}"]])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ages, sites, new_site, focal)}
    for name in sys.argv[1:] or parts:
        parts[name]()
