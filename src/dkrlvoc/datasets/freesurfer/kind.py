"""`kind: freesurfer`: FreeSurfer's runs or group tables, and a sheet of diagnoses."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from dkrlvoc.datasets.freesurfer.runs import input_files
from dkrlvoc.datasets.keys import TEXT, TEXT_OR_TEXTS, TEXTS, Cases, key, required
from dkrlvoc.datasets.kind import Example, SheetSource
from dkrlvoc.errors import InputError
from dkrlvoc.lists import as_list

if TYPE_CHECKING:
    import pandas as pd

    from dkrlvoc.datasets.cohort import Cohort
    from dkrlvoc.datasets.facts import Facts

SETS = ["all", "thickness", "subcortical", "white_matter", "hemispheres"]
_TASKS = [{"target": "CN", "outlier": "AD"}, {"target": "AD", "outlier": "CN"}]
# The keys that name a column of the sheet.
COLUMN_KEYS = ("id", "visit", "group", "date")


@dataclass(frozen=True, kw_only=True)
class FreeSurfer(SheetSource):
    kind = "freesurfer"
    reader_module = "dkrlvoc.datasets.freesurfer.loading"
    test_size = 0.2
    headline_sets = ("hemispheres", "all")
    has_pictures = True
    unit = "scan"
    # The paper searched a narrower range on brains.
    penalties: ClassVar[list[float]] = [2.0**power for power in range(-3, 4)]

    path: str | list[str] = required(TEXT_OR_TEXTS)
    features: list[str] = key(TEXTS | {"minItems": 1, "items": {"enum": SETS}}, SETS)
    label: str | None = key(TEXT)
    visit: str | None = key(TEXT)
    date: str | None = key(TEXT)
    # Every kind has this key. Here it also says which folders are labels.
    tasks: list[dict[str, Any]] | None = key({})

    @property
    def paths(self) -> list[str]:
        return as_list(self.path)

    @property
    def shown(self) -> str:
        """The paths, for messages."""
        return ", ".join(self.paths[:3]) + (", ..." if len(self.paths) > 3 else "")

    def task_labels(self) -> list[str]:
        sides: list[Any] = [task.get(side, []) for task in self.tasks or _TASKS for side in ("target", "outlier")]
        return [str(label) for side in sides for label in as_list(side)]

    def set_names(self) -> list[str]:
        return self.features

    def is_scaled(self, features: str, protocol: str) -> bool:
        return protocol != "paper"

    def disease_directions(self) -> dict[str, Any]:
        return {}

    def default_tasks(self, labels: list[str]) -> list[dict[str, Any]] | None:
        if labels == ["target"]:
            return None
        if not {"cn", "ad"} & {label.casefold() for label in labels}:
            raise InputError("its labels include neither CN nor AD")
        return _TASKS

    def files(self) -> list[Path]:
        return input_files(self.paths)

    def case_files(self, cases: Cases) -> list[Path]:
        return input_files(cases.path) if all(Path(path).exists() for path in cases.path) else []

    def examples(self, samples: "pd.DataFrame", ends: dict[str, "pd.DataFrame"]) -> Iterator[Example]:
        from dkrlvoc.datasets.freesurfer.picture import examples

        return examples(samples, ends)

    def facts(self, cohort: "Cohort") -> "Facts":
        from dkrlvoc.datasets.freesurfer.facts import brain_facts

        return brain_facts(self, cohort)
