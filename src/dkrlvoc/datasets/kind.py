"""What a kind of dataset provides. The workflow imports this at every start, so it imports nothing heavy."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, cast

from dkrlvoc.datasets.keys import LABEL_MAP, TEXT, TEXTS, Cases, Keys, Schema, WithSheets, key

if TYPE_CHECKING:
    import pandas as pd

    from dkrlvoc.arrays import Array
    from dkrlvoc.datasets.cohort import Cohort, Survey
    from dkrlvoc.datasets.facts import Facts

# What `extract` made of some files, as plain data and arrays.
Shard = dict[str, Any]
# What a model keeps of its dataset, to read new cases alike.
Recipe = dict[str, Any]
# A sample's row, with the `role` that its picture has in the report, and the picture.
Example = tuple[dict[str, Any], "Array"]


class Reader(Protocol):
    """The functions of the module that reads a kind's files."""

    def survey(self, source: Any) -> "Survey":
        """Quick checks of paths and columns, before any long work."""

    def load(self, source: Any, shards: list[Shard]) -> "Cohort":
        """Every sample, with its features and QC."""

    def survey_cases(self, source: Any, cases: Cases, columns: list[str]) -> object:
        """Quick checks of `apply_to`, before there is a model. `columns` are those of the survey."""

    def load_cases(self, recipe: Recipe, cases: Cases, workers: int) -> "Cohort":
        """New cases, read as the model's training data were."""


@dataclass(frozen=True, kw_only=True)
class Source(Keys):
    """A dataset's files and how to read them. Each kind is a subclass, whose fields are its config keys."""

    kind: ClassVar[str]
    reader_module: ClassVar[str]

    # The defaults that differ between kinds.
    test_size: ClassVar[float] = 0.5
    strict_repeats: ClassVar[int] = 5
    # The values of C for the paper's kernel methods, where they are not the methods' own.
    penalties: ClassVar[list[float] | None] = None
    # The first of these that a dataset has leads its report.
    headline_sets: ClassVar[tuple[str, ...]] = ("all",)
    has_pictures: ClassVar[bool] = False
    # Reasons to exclude an input that held nothing, and so is no loss that `max_excluded` should count.
    empty_reasons: ClassVar[tuple[str, ...]] = ()
    # What one sample is called.
    unit: ClassVar[str] = "sample"
    # Whether whatever lies below `path` may be taken for data.
    searches_path: ClassVar[bool] = True
    # The most files in one job of `extract`.
    shard_size = 256

    path: Any = key(TEXT)
    label_map: dict[str, Any] = key(LABEL_MAP, {})

    @classmethod
    def reader(cls) -> Reader:
        return cast(Reader, import_module(cls.reader_module))

    @classmethod
    def schema(cls) -> Schema:
        schema, cases = super().schema(), Cases.schema() | {"additionalProperties": False}
        schema["properties"]["apply_to"] = cases | {"type": ["string", "array", "object"], "items": TEXT, "minItems": 1}
        return schema

    def as_dict(self) -> dict[str, Any]:
        return {"kind": self.kind} | super().as_dict()

    def placed(self, name: str, output: str) -> "Source":
        """With the defaults that follow from the dataset's name and the output folder."""
        return self

    def set_names(self) -> list[str]:
        """Of its feature sets."""
        return ["all"]

    def headline_set(self, with_data: Sequence[str] = ()) -> str:
        """If it proves not to be among the sets `with_data`, the first of those leads."""
        leading = next((name for name in self.headline_sets if name in self.set_names()), self.set_names()[0])
        return with_data[0] if with_data and leading not in with_data else leading

    def is_scaled(self, features: str, protocol: str) -> bool:
        """What `scale: auto` means."""
        return True

    def disease_directions(self) -> dict[str, Any] | None:
        """The user's directions by feature; empty if the features' names tell them, and None if nothing does."""
        return None

    def default_tasks(self, labels: list[str]) -> list[dict[str, Any]] | None:
        """None lets each label take its turn as the target."""
        return None

    def label_file(self) -> str:
        """Where the labels come from, for messages."""
        return str(self.path)

    def tables(self) -> list[Path]:
        """The tables and sheets that the config names one by one."""
        return []

    def files(self) -> list[Path]:
        """Every other file that is read, such as those inside a folder."""
        return []

    def case_files(self, cases: Cases) -> list[Path]:
        """Every file that is read for the cases, apart from their sheet."""
        return list(map(Path, cases.path))

    def must_fetch(self) -> bool:
        """Whether files are still to be downloaded."""
        return False

    def samples_to_download(self) -> int:
        """Roughly, if only a download can tell how many there are."""
        return 0

    def fetch(self) -> None:
        raise NotImplementedError

    def to_extract(self, files: list[Path]) -> list[Path]:
        """Those of `files` whose features take long enough to need jobs of their own."""
        return []

    def takes_long(self, path: Path) -> bool:
        """Whether one file, of the dataset or among new cases, is work enough for a job of its own."""
        return False

    def extract_case(self, path: Path, recipe: Recipe, workers: int) -> Shard:
        """For `Cases.extracted`."""
        raise NotImplementedError

    def for_extraction(self) -> "Source":
        """With only the keys that `extract` uses, so that a change to another does not repeat it."""
        return self

    def extraction_modules(self) -> list[str]:
        """The code that `extract` runs."""
        return []

    def extractors(self) -> dict[str, dict[str, Any]]:
        """The user's own feature sets by name, each with its `function` or its `network`."""
        return {}

    def networks(self) -> list[str]:
        return [entry["network"] for entry in self.extractors().values() if "network" in entry]

    def network_files(self) -> list[Path]:
        """Of the networks that are given as folders."""
        return []

    def fetch_networks(self) -> list[Path]:
        """Download those that this machine lacks. Returns the files of all."""
        return []

    def extract(self, paths: list[Path], workers: int, progress: Callable[[], object] | None = None) -> Shard:
        raise NotImplementedError

    def examples(self, samples: "pd.DataFrame", ends: dict[str, "pd.DataFrame"]) -> Iterator[Example]:
        """Pictures of samples from the `typical` and the `unusual` end of the tested ones."""
        return iter(())

    @staticmethod
    def map_pictures(source: str, side: int, boxes: list[list[int]]) -> tuple[float, "Array", list["Array"]]:
        """Of a case that was cut: how many times smaller its overview is, the overview, and each box's picture."""
        raise NotImplementedError

    @staticmethod
    def case_picture(source: str) -> "Array | None":
        """A small picture of a new case, for its patient's page."""
        return None

    def facts(self, cohort: "Cohort") -> "Facts":
        from dkrlvoc.datasets.facts import Facts

        return Facts(names_patients=cohort.names_patients)


@dataclass(frozen=True, kw_only=True)
class SheetSource(Source, WithSheets):
    """A dataset whose samples a sheet can describe."""

    covariates: list[str] | dict[str, str] | None = key(
        TEXTS | {"type": ["array", "object"], "additionalProperties": {"enum": ["category", "number"]}}
    )
    where: dict[str, Any] = key(
        {"type": "object", "additionalProperties": {"type": ["array", "string", "number", "boolean"], "minItems": 1}},
        {},
    )

    def covariate_types(self) -> dict[str, str]:
        """Each is "number", "text", or "" to go by its cells."""
        if isinstance(self.covariates, dict):
            return {name: "text" if given == "category" else given for name, given in self.covariates.items()}
        return dict.fromkeys(self.covariates or (), "")

    def wanted_columns(self) -> dict[str, str]:
        """The covariates, and the columns that `where` chooses by, which are read as covariates are."""
        types = self.covariate_types()
        return types | {name: "" for name in self.where if name not in types}

    def label_file(self) -> str:
        return ", ".join(map(str, self.sheets)) or str(self.path)

    def tables(self) -> list[Path]:
        return list(map(Path, self.sheets))


def is_absent(path: str) -> bool:
    """Whether there is nothing at a path, or only an empty folder."""
    return not Path(path).exists() or (Path(path).is_dir() and not any(Path(path).iterdir()))
