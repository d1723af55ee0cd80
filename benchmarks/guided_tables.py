"""`guided` beside two classifiers on the public tables, each on the same five folds of the `strict` protocol.

DKRLVOC_DATA=folder python benchmarks/guided_tables.py
"""

import common  # isort: skip
import numpy as np
import pandas as pd
import studies
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dkrlvoc.datasets.benchmark.catalogue import catalogue

# Five repeats of the large sets would take the forest many minutes, and change little.
LARGE_ROWS = 1000
RIVALS = {
    "Logistic regression": LogisticRegression(max_iter=1000),
    "Random forest": RandomForestClassifier(random_state=0),
}


def aurocs(name):
    """The mean over repeats, of scores pooled over the folds. Of the digits, only 0 is a target."""
    keys = {"kind": "benchmark", "name": name, "path": str(common.real_data() / "uci"), "repeats": 5}
    study = studies.read(spec := studies.spec_of(**keys))
    X = study.cohort.features["all"].to_numpy()
    if len(X) > LARGE_ROWS:
        spec = studies.spec_of(**keys | {"repeats": 1})
    del study.tasks[1:]
    labels, task = study.cohort.samples["label"], study.tasks[0]
    is_outlier, used = labels.isin(task.outlier).to_numpy(), labels.isin(task.target + task.outlier).to_numpy()
    folds = []
    for outcome in studies.outcomes(study, spec, "guided", "all", "strict"):
        train = np.setdiff1d(np.flatnonzero(used), outcome.rows)
        scores = {"`guided`": outcome.scores}
        for rival, classifier in RIVALS.items():
            model = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), classifier)
            scores[rival] = model.fit(X[train], is_outlier[train]).predict_proba(X[outcome.rows])[:, 1]
        folds.append(pd.DataFrame(scores, index=outcome.rows).assign(repeat=outcome.repeat))
    by_repeat = pd.concat(folds).groupby("repeat")
    return by_repeat.agg(lambda scores: 100 * roc_auc_score(is_outlier[scores.index], scores)).mean()


if __name__ == "__main__":
    table = pd.DataFrame({name: aurocs(name) for name in catalogue()}).T
    table.loc["Mean"] = table.mean()
    common.print_table(["Set", *table], ([name, *(f"{value:.1f}" for value in row)] for name, row in table.iterrows()))
