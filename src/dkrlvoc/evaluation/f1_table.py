"""F1 in the paper's layout, with tasks down and methods across. The files and the report share its average."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.methods.registry import GUIDED

AVERAGE = "Average"


@dataclass
class F1Table:
    """Each part has the table's rows, and then the average's."""

    names: pd.DataFrame
    # In percent, over the repeats.
    f1: pd.DataFrame
    uncalibrated: pd.DataFrame
    # What the average covers, and why it leaves a row out.
    notes: list[str]

    def for_file(self) -> pd.DataFrame:
        doubts = [", ".join(self.f1.columns[marked]) for marked in self.uncalibrated.to_numpy()]
        notes = [
            "; ".join(filter(None, [note, doubt and f"uncalibrated for new patients: {doubt}"]))
            for note, doubt in zip(self.notes, doubts, strict=True)
        ]
        return pd.concat([self.names, self.f1], axis=1).assign(note=notes)


def f1_table(metrics: pd.DataFrame, is_pooled: pd.Series, rows: Sequence[str] = ("task",)) -> F1Table:
    """`is_pooled` marks the rows of `metrics` whose task is others taken together, and would count them twice.

    The average covers the other tasks that have a result. It is empty for a method that failed on one of them,
    since its mean over the rest would not be comparable.
    """
    doubtful = (
        (metrics["protocol"] != "paper") & (metrics["method"] != ACCEPT_ALL) & ~metrics["calibrated"].astype(bool)
    )
    own = metrics.assign(doubtful=doubtful, pooled=is_pooled)[metrics["level"] == "sample"]
    own = own[own["method"] != GUIDED]
    names = own.drop_duplicates(list(rows)).reset_index(drop=True)
    cells = own.groupby([own.groupby(list(rows), sort=False).ngroup(), "method"])
    methods = own["method"].unique()
    f1 = 100 * cells["f1"].mean(skipna=False).unstack().reindex(columns=methods)
    uncalibrated = cells["doubtful"].any().unstack().reindex(columns=methods).eq(True) & f1.notna()

    averaged = f1.drop(columns=ACCEPT_ALL).notna().any(axis=1) & ~names["pooled"]
    f1.loc[len(names)] = f1[averaged].mean(skipna=False)
    uncalibrated.loc[len(names)] = uncalibrated[averaged].any() & f1.iloc[-1].notna()
    notes = [
        "" if used else f"not in the average: {'other tasks taken together' if pooled else 'no result'}"
        for used, pooled in zip(averaged, names["pooled"], strict=True)
    ]
    n_used, n_rows = averaged.sum(), (~names["pooled"]).sum()
    covered = f"{n_used}" if n_used == n_rows else f"only {n_used} of {n_rows}"
    notes.append(f"mean of {covered}" if n_used else "no result")
    names = names[list(rows)].astype(object)
    names.loc[len(names)] = [AVERAGE, *[""] * (len(rows) - 1)]
    return F1Table(names, f1.rename_axis(columns=None), uncalibrated, notes)
