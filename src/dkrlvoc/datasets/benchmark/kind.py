"""`kind: benchmark`: one of the paper's public tables."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dkrlvoc.datasets.benchmark.catalogue import catalogue, find_file
from dkrlvoc.datasets.facts import Facts
from dkrlvoc.datasets.keys import TEXT, key
from dkrlvoc.datasets.kind import Source
from dkrlvoc.errors import InputError, suggest
from dkrlvoc.lists import as_list

if TYPE_CHECKING:
    from dkrlvoc.datasets.cohort import Cohort


@dataclass(frozen=True, kw_only=True)
class Benchmark(Source):
    kind = "benchmark"
    reader_module = "dkrlvoc.datasets.benchmark.loading"
    searches_path = False

    name: str = key(TEXT, "")
    download_dir: str = key(TEXT, "")
    download_url: str | None = key(TEXT)

    @property
    def entry(self) -> dict[str, Any]:
        if self.name not in catalogue():
            raise InputError(f"There is no benchmark '{self.name}' (key `name`). {suggest(self.name, catalogue(), 20)}")
        return catalogue()[self.name]

    def placed(self, name: str, output: str) -> Source:
        return replace(self, name=self.name or name, download_dir=self.download_dir or str(Path(output, "downloads")))

    def default_tasks(self, labels: list[str]) -> list[dict[str, Any]]:
        renamed = {old.casefold(): new for old, new in self.label_map.items()}
        return [{"target": renamed.get(one, one)} for one in as_list(self.entry["target"])]

    def label_file(self) -> str:
        return str(self.path or self.name)

    def files(self) -> list[Path]:
        """Where they are under `path` or, without one, once they are downloaded."""
        files = self.entry["files"]
        if self.path:
            return [find_file(Path(self.path), file, self.name, alone=len(files) == 1) for file in files]
        if not all("url" in file for file in files):
            raise InputError(
                f"The benchmark '{self.name}' has no public download. "
                f"Set `path` to your copy of {files[0]['name']}, or to its folder."
            )
        return [Path(self.download_dir, self.name, file["name"]) for file in files]

    def must_fetch(self) -> bool:
        return not self.path and not all(path.exists() for path in self.files())

    def fetch(self) -> None:
        from dkrlvoc.datasets.benchmark.originals import download

        download(self)

    def facts(self, cohort: "Cohort") -> Facts:
        # Its rows are as published, so its user could name no patients.
        return Facts(
            names_patients=cohort.names_patients, can_name_patients=False, knows_targets=True, published_as=self.name
        )
