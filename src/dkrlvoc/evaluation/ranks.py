"""Mean ranks of the methods across tasks, with Friedman's test."""

import numpy as np
import pandas as pd

from dkrlvoc.methods.registry import GUIDED, SAME_MODEL

COLUMNS = ["dataset", "features", "protocol", "method", "mean_rank", "n_tasks", "friedman_chi2", "friedman_p"]
ALL_DATASETS = "(all)"


def friedman(ranks: pd.DataFrame) -> tuple[float, float]:
    """The statistic, corrected for ties, and its p-value, from each task's row of ranks."""
    from scipy.stats import chisquare, friedmanchisquare  # Slow to import, and one task needs no test.

    columns = ranks.to_numpy().T
    if len(columns) == 2:  # SciPy's wants three methods. For two, the test compares their wins.
        return tuple(chisquare([np.sum(columns[0] < columns[1]), np.sum(columns[0] > columns[1])]))
    return tuple(friedmanchisquare(*columns))


def _ranked(metrics: pd.DataFrame) -> pd.DataFrame:
    """Rank 1 has the highest F1. A method that failed on a task ranks last there."""
    f1 = (
        metrics.groupby(["dataset", "task", "features", "method"], sort=False)["f1"]
        .mean(skipna=False)
        .unstack("method")
    )
    # A method that a dataset did not ask for has not failed, so only those run everywhere are compared.
    runs = metrics.groupby("method", sort=False)["dataset"].nunique()
    f1 = f1[runs.index[runs == metrics["dataset"].nunique()]]
    # Two names for one model are one competitor.
    twins = {name: same for name, same in SAME_MODEL.items() if {name, same} <= set(f1) and f1[name].equals(f1[same])}
    methods, f1 = f1.columns, f1.drop(columns=list(twins))
    ranks = f1[f1.notna().sum(axis=1) > 1].round(12).rank(axis=1, ascending=False, na_option="bottom")
    if ranks.empty:
        return pd.DataFrame()
    statistic, p_value = friedman(ranks) if len(ranks) > 1 and np.ptp(ranks.to_numpy()) else (np.nan, np.nan)
    table = pd.DataFrame({"method": methods, "mean_rank": [ranks[twins.get(name, name)].mean() for name in methods]})
    return table.assign(n_tasks=len(ranks), friedman_chi2=statistic, friedman_p=p_value)


def ranks_table(metrics: pd.DataFrame, headlines: dict[str, str]) -> pd.DataFrame:
    """Within each dataset and feature set, and across the datasets in `headlines`, each on the feature set named."""
    parts = []
    one_class = metrics[(metrics["level"] == "sample") & (metrics["method"] != GUIDED)]
    for protocol, rows in one_class.groupby("protocol", sort=False):
        if len(headlines) > 1 and len(chosen := rows[rows["features"] == rows["dataset"].map(headlines)]):
            parts.append(_ranked(chosen).assign(dataset=ALL_DATASETS, features="", protocol=protocol))
        for (dataset, features), own in rows.groupby(["dataset", "features"], sort=False):
            if own["task"].nunique() > 1:
                parts.append(_ranked(own).assign(dataset=dataset, features=features, protocol=protocol))
    return pd.concat([pd.DataFrame(), *(part for part in parts if len(part))]).reindex(columns=COLUMNS)
