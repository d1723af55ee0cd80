"""All that the Snakefile needs to know. Making the plan imports nothing heavy and writes nothing."""

import json
import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dkrlvoc.config.resolve import resolve
from dkrlvoc.datasets.registry import KINDS
from dkrlvoc.errors import ERROR_PREFIX, InputError, about
from dkrlvoc.files import write_text
from dkrlvoc.pipeline.dataset_plan import DatasetPlan
from dkrlvoc.pipeline.fingerprints import digest
from dkrlvoc.pipeline.ledger import Ledger
from dkrlvoc.pipeline.released import start_ledger
from dkrlvoc.pipeline.resuming import begin_run
from dkrlvoc.pipeline.safety import check_output
from dkrlvoc.pipeline.state import STATE


class Plan:
    def __init__(self, given: Mapping[str, Any], in_parent: bool = False) -> None:
        """`in_parent` says that this is part of a user's workflow, whose rules may write tables for it."""
        self.started = time.time()
        self.config = resolve(given, KINDS)
        self.output = Path(self.config["output"])
        self.ledger = Ledger(self.output)
        # As old as Snakemake's records of this output. Results from before it cannot be checked, so they are redone.
        self.history = STATE / "outputs" / digest([bytes(self.output)])
        self.datasets: dict[str, DatasetPlan] = {}
        for name, keys in self.config["datasets"].items():
            with about(f"dataset '{name}'"):
                dataset = DatasetPlan(name, keys, self.output, self.config["demo"], in_parent)
            self.datasets[dataset.folder.name] = dataset

    def __getitem__(self, wildcards: Any) -> DatasetPlan:
        return self.datasets[wildcards.dataset]

    def __iter__(self) -> Iterator[DatasetPlan]:
        return iter(self.datasets.values())

    def each(self, *names: str, where: Callable[[DatasetPlan], object] = bool) -> list[Path]:
        """These files in the datasets' folders."""
        return [dataset.folder / name for dataset in filter(where, self) for name in names]

    def protect_files(self, is_output: Callable[[Path], bool]) -> None:
        folders = [self.output / name for name in ("logs", "figures", *self.datasets)]
        kept = set(self.each("splits.tsv", where=lambda dataset: dataset.reuses_own_splits))
        # Another dataset's splits or features are an input like any that a rule makes.
        shared = {path: one for one in self for path in (one.splits_file, *one.feature_files())}
        inputs = [path for one in self for path in one.inputs() if shared.get(path, one) is one]
        self.released = check_output(self.output, folders, inputs, is_output, kept)

    def begin(self, on_cluster: bool) -> None:
        """What a run writes before its first job."""
        begin_run(str(self.output), on_cluster)
        start_ledger(self.output, self.released)
        notes = {self.history: self.output} | {one.preflight_note: one.n_samples for one in self if not one.demo}
        for path, content in notes.items():
            if not path.exists():
                write_text(path, str(content))

    def closing_words(self, current: Collection[Path]) -> str:
        """How many inputs were excluded, and the answer, from the results that are known to be up to date."""
        lines = [""]
        for dataset in self:
            if (file := dataset.folder / "dataset.json") in current:
                qc = json.loads(file.read_bytes())["qc"]
                tally = f"{qc['ok'] + qc['warning']} used, {qc['unused']} unused, {qc['excluded']} excluded"
                lines.append(f"{dataset.name}: {tally}; see {dataset.folder}/qc.tsv")
            if dataset.cases.path and (cases := dataset.folder / "new_cases.tsv") in current:
                lines.append(f"{dataset.name}: the new cases are scored in {cases}")
        if (headline := self.output / "headline.txt") in current:
            lines += ["", headline.read_text(encoding="utf-8").rstrip(), "", f"Report: {self.output / 'report.html'}"]
        return "\n".join(lines)

    def errors(self) -> str:
        """What this run's jobs had to say to the user, which Snakemake's own account of a failure buries."""
        logs = [log for log in (self.output / "logs").rglob("*.log") if log.stat().st_mtime >= self.started - 1]
        lines = [line for log in logs for line in log.read_text(encoding="utf-8", errors="replace").splitlines()]
        return "\n".join(["", *(line for line in lines if line.startswith(ERROR_PREFIX))])


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Exit with the user's mistake in a sentence, where Snakemake would show a traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"{ERROR_PREFIX}{error}")
