"""`kind: benchmark`: one of the paper's public tables."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dkrlvoc.datasets.benchmark.catalogue import benchmark_entry, benchmark_files
from dkrlvoc.datasets.keys import TEXT, key
from dkrlvoc.datasets.kind import Source

if TYPE_CHECKING:
    from dkrlvoc.datasets.cohort import Cohort
    from dkrlvoc.datasets.facts import Facts


@dataclass(frozen=True, kw_only=True)
class Benchmark(Source):
    kind = "benchmark"
    reader_module = "dkrlvoc.datasets.benchmark.loading"

    name: str = key(TEXT, "")
    download_dir: str = key(TEXT, "")
    download_url: str | None = key(TEXT)

    def placed(self, name: str, output: str) -> Source:
        return replace(self, name=self.name or name, download_dir=self.download_dir or str(Path(output, "downloads")))

    def default_tasks(self, labels: list[str]) -> list[dict[str, Any]]:
        targets = benchmark_entry(self.as_dict())["target"]
        renamed = {old.casefold(): new for old, new in self.label_map.items()}
        return [{"target": renamed.get(one, one)} for one in (targets if isinstance(targets, list) else [targets])]

    def label_file(self) -> str:
        return str(self.path or self.name)

    def files(self) -> list[Path]:
        return benchmark_files(self.as_dict())

    def must_fetch(self) -> bool:
        return not self.path and not all(path.exists() for path in self.files())

    def fetch(self) -> None:
        from dkrlvoc.datasets.benchmark.originals import download

        download(self.as_dict())

    def facts(self, cohort: "Cohort") -> "Facts":
        from dkrlvoc.datasets.benchmark.facts import benchmark_facts

        return benchmark_facts(self, cohort)
