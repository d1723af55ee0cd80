"""A results folder, read once for all sections of the report."""

import json
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import nan
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from dkrlvoc.config.settings import Fitting, Method, Sampling, Settings, Splitting
from dkrlvoc.datasets.facts import Facts
from dkrlvoc.evaluation.headline import Headline, preferred
from dkrlvoc.evaluation.outcomes import ACCEPT_ALL, OK
from dkrlvoc.evaluation.split_lists import OwnSplit, own_split
from dkrlvoc.evaluation.tables import COUNTS, METRICS, REFERENCE_METHOD
from dkrlvoc.files import file_name
from dkrlvoc.methods.registry import GUIDED
from dkrlvoc.tsv import read_tsv

KEY = [*Headline._fields, "level"]
TABLES = ("metrics", "intervals", "parameters", "timings", "f1_by_reject", "f1_by_test_size")
NOT_EVALUABLE, NO_CALLS, SAME_MODEL = "not evaluable", "no calls: ", "the same model as "


@dataclass
class Result:
    """One method on one task, averaged over the repeats."""

    values: dict[str, Any]
    # For each metric, its row of intervals.tsv.
    intervals: dict[str, dict[str, Any]]

    @classmethod
    def of_estimates(cls, rows: pd.DataFrame, values: dict[str, Any]) -> "Result":
        """From a table with a row for each metric. `values` has the rest, such as the counts."""
        by_metric = {row["metric"]: row for row in rows.to_dict("records")}
        return cls(values | {name: by_metric.get(name, {}).get("estimate", nan) for name in METRICS}, by_metric)

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def bounds(self, metric: str, prefix: str = "") -> tuple[float, float]:
        row = self.intervals.get(metric, {})
        return row.get(f"{prefix}low", nan), row.get(f"{prefix}high", nan)

    def difference(self, metric: str) -> float:
        return self.intervals.get(metric, {}).get("difference", nan)

    @property
    def tested(self) -> bool:
        return pd.notna(self["n_target"])

    @property
    def has_repeated_patients(self) -> bool:
        return bool(self["n_target"] + self["n_outlier"] > self["n_target_patients"] + self["n_outlier_patients"])

    @property
    def has_calls(self) -> bool:
        return pd.notna(self["false_alarm_rate"]) or pd.notna(self["detection_rate"])

    @property
    def uncalibrated(self) -> bool:
        """`paper` never is calibrated, which is said of the protocol as a whole."""
        return self.tested and self["protocol"] != "paper" and self["method"] != ACCEPT_ALL and not self["calibrated"]


@dataclass
class Dataset:
    name: str
    # Of its chapter in the page.
    anchor: str
    folder: Path
    sampling: Sampling
    splitting: Splitting
    fitting: Fitting
    configured: list[Method]
    # dataset.json, and the facts in it.
    about: dict[str, Any]
    facts: Facts
    # This dataset's rows of each of TABLES.
    tables: dict[str, pd.DataFrame]
    show_participants: bool
    # Whether its saved models were given `apply_to` cases.
    scores_cases: bool

    @property
    def synthetic(self) -> bool:
        return self.sampling.synthetic

    @property
    def title(self) -> str:
        """The name wherever the reader sees it."""
        return f"{self.name} (synthetic)" if self.synthetic else self.name

    @property
    def methods(self) -> list[str]:
        return [*self.fitted_methods, ACCEPT_ALL]

    @property
    def fitted_methods(self) -> list[str]:
        return [method.name for method in self.configured]

    @property
    def one_class_methods(self) -> list[str]:
        """Guided learns from outliers too, so it stands beside these and not among them."""
        return [method for method in self.methods if method != GUIDED]

    def methods_under(self, protocol: str) -> list[str]:
        return self.methods if protocol != "paper" and self.guided() else self.one_class_methods

    @property
    def pooled_tasks(self) -> set[str]:
        return set(self.about["pooled_tasks"])

    @property
    def tasks(self) -> dict[str, dict[str, Any]]:
        return {task["name"]: task for task in self.about["tasks"]}

    @property
    def pairs(self) -> list[str]:
        """The tasks that set each label of one class against each of the other, whether or not they were run."""
        if not self.facts.classes:
            return []
        return [f"{one}_vs_{other}" for one, other in product(*self.facts.classes.values())]

    @property
    def has_repeated_patients(self) -> bool:
        return self.about["patients"] < self.about["samples"]

    @property
    def counted_by(self) -> list[str]:
        """What the answer counts, the most important first."""
        by_patient = self.headline.protocol != "paper" and self.result().has_repeated_patients
        return ["patient", "sample"] if by_patient else ["sample"]

    @property
    def lead_level(self) -> str:
        """Patients, unless there were too few to make a call on one."""
        return next((level for level in self.counted_by if self.result(level).has_calls), "sample")

    @property
    def has_failure(self) -> bool:
        return bool(self.by_sample["status"].str.startswith("failed").any())

    @property
    def should_name_patients(self) -> bool:
        return self.facts.can_name_patients and not self.facts.names_patients

    @cached_property
    def by_sample(self) -> pd.DataFrame:
        return self.tables["metrics"].query("level == 'sample'")

    def own_table(self, name: str) -> pd.DataFrame:
        """A table of the dataset's own folder."""
        return read_tsv(self.folder / f"{name}.tsv")

    @cached_property
    def own_split(self) -> OwnSplit | None:
        return own_split(self.own_table("splits")) if self.splitting.splits or self.about["has_split"] else None

    @cached_property
    def qc(self) -> pd.DataFrame:
        return self.own_table("qc")

    @cached_property
    def means(self) -> pd.DataFrame:
        """A row for each KEY. A repeat without a result leaves the mean without one, and gives its status."""
        metrics = self.tables["metrics"]
        groups = metrics.assign(status=metrics["status"].mask(metrics["status"] == OK)).groupby(KEY, sort=False)
        parts = [
            groups[[*METRICS, "auroc_matched"]].mean(skipna=False),
            groups[[*COUNTS, "n_labelled_patients", "calibrated"]].min(),
        ]
        return pd.concat([*parts, groups["status"].first().fillna(OK)], axis=1).reset_index()

    @cached_property
    def _results(self) -> dict[tuple[str, ...], Result]:
        results = {tuple(row[name] for name in KEY): Result(row, {}) for row in self.means.to_dict("records")}
        for row in self.tables["intervals"].to_dict("records"):
            results[tuple(row[name] for name in KEY)].intervals[row["metric"]] = row
        return results

    @cached_property
    def headline(self) -> Headline:
        protocol = preferred("protocol", self.splitting.protocols)
        rows = self.by_sample[self.by_sample["protocol"] == protocol]
        hopeless = set(rows["task"][rows["status"].str.startswith(NOT_EVALUABLE)])
        task = preferred("task", [name for name in self.tasks if name not in hopeless] or self.tasks)
        return Headline(task, self.about["headline_features"], protocol, preferred("method", self.one_class_methods))

    @property
    def headline_methods(self) -> list[str]:
        wanted = dict.fromkeys([self.headline.method, GUIDED, REFERENCE_METHOD, ACCEPT_ALL])
        return [method for method in wanted if method in (self.methods if self.guided() else self.one_class_methods)]

    def result(self, level: str = "sample", **changes: str) -> Result:
        """The headline's result, or that of another `task`, `features`, `protocol` or `method`."""
        return self._results[(*self.headline._replace(**changes), level)]

    def guided(self, level: str = "sample") -> Result | None:
        """Guided's result on the headline's task, if it has one."""
        result = self._results.get((*self.headline._replace(method=GUIDED), level))
        return result if result and result.tested else None

    def of_headline(self, table: pd.DataFrame, *names: str) -> pd.DataFrame:
        """The rows that agree with the headline in these columns."""
        for name in names:
            table = table[table[name] == getattr(self.headline, name)]
        return table


@dataclass
class Results:
    folder: Path
    config: dict[str, Any]
    datasets: list[Dataset]

    def under(self, protocol: str) -> list[Dataset]:
        return [dataset for dataset in self.datasets if protocol in dataset.splitting.protocols]


def load_results(folder: Path) -> Results:
    config = yaml.safe_load((folder / "resolved_config.yaml").read_text(encoding="utf-8"))
    tables = {name: read_tsv(folder / f"{name}.tsv").drop(columns="origin", errors="ignore") for name in TABLES}
    datasets: list[Dataset] = []
    for name, keys in config["datasets"].items():
        own = folder / file_name(name)
        about = json.loads((own / "dataset.json").read_text(encoding="utf-8"))
        settings = Settings.of(keys)
        dataset = Dataset(
            name=name,
            anchor=f"dataset-{len(datasets) + 1}",
            folder=own,
            sampling=settings.sampling,
            splitting=settings.splitting,
            fitting=settings.fitting,
            configured=settings.methods,
            about=about,
            facts=Facts(**about["facts"]),
            tables={key: table[table["dataset"] == name] for key, table in tables.items()},
            show_participants=config["show_participants"],
            scores_cases=bool("apply_to" in keys and settings.models),
        )
        datasets.append(dataset)
    return Results(folder, config, datasets)
