"""All that the Snakefile needs to know, worked out without importing anything heavy."""

import hashlib
import json
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from dkrlvoc.config.resolve import resolve
from dkrlvoc.config.yaml_file import check_yaml
from dkrlvoc.errors import InputError
from dkrlvoc.files import write_text
from dkrlvoc.pipeline.dataset_plan import DatasetPlan, step
from dkrlvoc.pipeline.job import ERROR_PREFIX
from dkrlvoc.pipeline.ledger import Ledger
from dkrlvoc.pipeline.released import start_ledger
from dkrlvoc.pipeline.resuming import STATE, begin_run
from dkrlvoc.pipeline.safety import check_output

# The tables that each dataset contributes its rows to.
JOINED_TABLES = ("metrics", "intervals", "parameters", "timings", "f1_by_reject", "f1_by_test_size")


class Plan:
    def __init__(self, given: Mapping[str, Any]) -> None:
        self.started = time.time()
        self.config = resolve(given)
        self.output = str(Path(self.config["output"]))
        plans = []
        for name, spec in self.config["datasets"].items():
            try:
                plans.append(DatasetPlan(name, spec, self.output, self.config["demo"]))
                plans[-1].n_samples  # noqa: B018  (runs the preflight check)
            except InputError as error:
                raise InputError(f"dataset '{name}': {error}") from error
        self.datasets = {plan.key: plan for plan in plans}

    def __getitem__(self, wildcards: Any) -> DatasetPlan:
        return self.datasets[wildcards.dataset]

    def each(self, *names: str) -> list[str]:
        """These files in every dataset's folder."""
        return [f"{dataset.folder}/{name}" for dataset in self.datasets.values() for name in names]

    def model_targets(self) -> list[str]:
        names = ("models/index.tsv", "new_cases.tsv", "new_cases.patients.tsv")
        return [f"{one.folder}/{name}" for one in self.datasets.values() if one.spec["models"] for name in names]

    def picture_folders(self) -> list[str]:
        return [
            f"{one.folder}/pictures/index.tsv"
            for one in self.datasets.values()
            if one.spec["kind"] not in ("table", "benchmark")
        ]

    def fetch_markers(self) -> list[str]:
        """Of the datasets whose files are missing. Without them, nobody can say whether the results are current."""
        return [f"{dataset.folder}/work/fetched" for dataset in self.datasets.values() if dataset.must_fetch]

    def history_start(self) -> str:
        """A file as old as Snakemake's records of this output. Results from before it cannot be checked, so rerun."""
        path = STATE / "outputs" / hashlib.sha256(self.output.encode()).hexdigest()[:16]
        if not path.exists():
            write_text(path, self.output)
        return str(path)

    def prepare(self, on_cluster: bool) -> None:
        """Make Snakemake see what it would miss: that a run is dead, or that a download or a result is gone."""
        begin_run(self.output, on_cluster)
        for marker in self.fetch_markers():
            Path(marker).unlink(missing_ok=True)

    def redo_count(self, job: str) -> int:
        return Ledger(Path(self.output)).redo_count(Path(self.output, "logs", f"{job}.log"))

    def protect_files(self, is_output: Callable[[Path], bool]) -> None:
        output = Path(self.output)
        folders = [output / name for name in ("logs", "figures", *self.datasets)]
        kept = {Path(one.folder, "splits.tsv") for one in self.datasets.values() if one.reuses_own_splits}
        inputs = [path for one in self.datasets.values() for path in one.inputs()]
        try:
            self.released = check_output(output, folders, inputs, is_output, kept)
        except InputError as error:
            sys.exit(f"{ERROR_PREFIX}{error}")

    def start_ledger(self) -> None:
        start_ledger(Path(self.output), self.released)

    def summarise(self) -> str:
        headlines = {dataset.name: dataset.headline_features for dataset in self.datasets.values()}
        return step("summarise", "summarise", config=self.config, headline_features=headlines)

    def report(self) -> str:
        return step("report", "report", folder=self.output)

    def closing_words(self, is_current: Callable[[Path], bool]) -> str:
        """How many inputs were excluded and, if the report is up to date, its headline and its path."""
        lines = []
        for dataset in self.datasets.values():
            if is_current(file := Path(dataset.folder, "dataset.json")):
                counts = json.loads(file.read_text(encoding="utf-8"))["qc"]
                tally = (
                    f"{counts['ok'] + counts['warning']} used, {counts['unused']} unused, {counts['excluded']} excluded"
                )
                lines.append(f"{dataset.name}: {tally}; see {dataset.folder}/qc.tsv")
            if "apply_to" in dataset.spec and is_current(cases := Path(dataset.folder, "new_cases.tsv")):
                lines.append(f"{dataset.name}: the new cases are scored in {cases}")
        if is_current(headline := Path(self.output, "headline.txt")):
            lines += [
                "",
                headline.read_text(encoding="utf-8").rstrip(),
                "",
                f"Report: {Path(self.output, 'report.html')}",
            ]
        return "\n".join(["", *lines])

    def errors(self) -> str:
        """What this run's jobs had to say to the user, which Snakemake's own account of a failure buries."""
        logs = [log for log in Path(self.output, "logs").rglob("*.log") if log.stat().st_mtime >= self.started - 1]
        lines = [line for log in logs for line in log.read_text(encoding="utf-8").splitlines()]
        return "\n".join(["", *(line for line in lines if line.startswith(ERROR_PREFIX))])


def make_plan(config: Mapping[str, Any], files: Iterable[object]) -> Plan:
    """The plan, or an exit with the user's mistake in a sentence."""
    try:
        for file in files:
            check_yaml(str(file))
        return Plan(config)
    except InputError as error:
        sys.exit(f"{ERROR_PREFIX}{', '.join(map(str, files)) or 'config'}: {error}")
