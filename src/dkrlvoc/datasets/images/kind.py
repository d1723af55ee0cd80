"""`kind: images`, any folder of images, and `kind: breakhis`, whose file names give the labels and patients."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dkrlvoc.datasets.images.features.registry import DEFAULT_IMAGE_FEATURES, IMAGE_FEATURES
from dkrlvoc.datasets.images.files import breakhis_name, files_under, is_image, takes_long
from dkrlvoc.datasets.images.reasons import ImageReason
from dkrlvoc.datasets.images.weights import files_in_folder, weight_files
from dkrlvoc.datasets.keys import COUNT, TEXT, TEXTS, Cases, key, required
from dkrlvoc.datasets.kind import Example, Recipe, Shard, SheetSource, Source, is_absent
from dkrlvoc.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from dkrlvoc.arrays import Array
    from dkrlvoc.datasets.cohort import Cohort
    from dkrlvoc.datasets.facts import Facts
    from dkrlvoc.datasets.images.tiling import Tiling

BENIGN, MALIGNANT = ["AN", "FA", "PT", "TA"], ["DC", "LC", "MC", "PC"]

_OWN_SET = {
    "required": ["name"],
    "dependentRequired": {"options": ["network"]},
    "additionalProperties": False,
    "properties": {
        # It becomes part of file names.
        "name": {"type": "string", "pattern": r"^[A-Za-z0-9][A-Za-z0-9_-]*$"},
        "network": TEXT,
        "options": {"type": "object", "additionalProperties": {"type": ["number", "boolean", "string"]}},
        "function": TEXT,
    },
}
_FEATURE_SET = {"if": {"type": "object"}, "then": _OWN_SET, "else": {"enum": list(IMAGE_FEATURES)}}
_TILE_SIZE = {"type": "integer", "minimum": 16, "maximum": 4096}
_TILE = _TILE_SIZE | {
    "type": ["integer", "object"],
    "required": ["size"],
    "additionalProperties": False,
    "properties": {"size": _TILE_SIZE, "microns_per_pixel": {"type": "number", "minimum": 0.02, "maximum": 10}},
}


@dataclass(frozen=True, kw_only=True)
class ImageSource(SheetSource):
    reader_module = "dkrlvoc.datasets.images.reader"
    test_size = 0.2
    strict_repeats = 1
    headline_sets = ("tissue", "stain")
    has_pictures = True
    empty_reasons = (ImageReason.NO_TISSUE,)
    unit = "image"

    path: str = required(TEXT)
    features: list[Any] = key(TEXTS | {"minItems": 1, "items": _FEATURE_SET}, list(DEFAULT_IMAGE_FEATURES))
    shard_size: int = key(COUNT, 256)
    tile: int | dict[str, Any] | None = key(_TILE)

    def __post_init__(self) -> None:
        for name, entry in self.extractors().items():
            if ("network" in entry) == ("function" in entry):
                raise InputError(f"`features`: give '{name}' either a `network` or a `function`.")

    def set_names(self) -> list[str]:
        return [entry if isinstance(entry, str) else entry["name"] for entry in self.features]

    def is_scaled(self, features: str, protocol: str) -> bool:
        return features not in ("wavelet", "wavelet_thumbnail")

    def files(self) -> list[Path]:
        folder = Path(self.path)
        if not folder.is_dir():
            problem = "is a file, not a folder" if folder.exists() else "does not exist"
            download = ", or `download: true` to fetch BreakHis" if isinstance(self, BreakHis) else ""
            raise InputError(f"{folder} {problem}. Set `path` to the folder that holds the images, unpacked{download}.")
        return files_under(folder)

    def case_files(self, cases: Cases) -> list[Path]:
        return [file for path in map(Path, cases.path) for file in (files_under(path) if path.is_dir() else [path])]

    def to_extract(self, files: list[Path]) -> list[Path]:
        return list(filter(is_image, files))

    def takes_long(self, path: Path) -> bool:
        return takes_long(path)

    def tiling(self) -> "Tiling | None":
        from dkrlvoc.datasets.images.tiling import Tiling

        tile: Any = self.tile if isinstance(self.tile, dict) else {"size": self.tile}
        return Tiling(tile["size"], tile["size"], tile.get("microns_per_pixel"), True) if self.tile else None

    def for_extraction(self) -> Source:
        return type(self)(path=self.path, features=self.features, tile=self.tile)

    def extraction_modules(self) -> list[str]:
        sets = [IMAGE_FEATURES[name].rpartition(".")[0] for name in self.features if isinstance(name, str)]
        own = [entry["function"].rpartition(".")[0] for entry in self.extractors().values() if "function" in entry]
        return ["dkrlvoc.datasets.images.tile_features", *sets, *own]

    def network_files(self) -> list[Path]:
        return [path for network in self.networks() for path in files_in_folder(network)]

    def fetch_networks(self) -> list[Path]:
        return [path for network in self.networks() for path in weight_files(network)]

    def extractors(self) -> dict[str, dict[str, Any]]:
        return {entry["name"]: entry for entry in self.features if isinstance(entry, dict)}

    def extract(self, paths: list[Path], workers: int, progress: Callable[[], object] | None = None) -> Shard:
        return self._extract(paths, self.tiling(), workers, progress or (lambda: None))

    def extract_case(self, path: Path, recipe: Recipe, workers: int) -> Shard:
        from dkrlvoc.datasets.images.tiling import tiling_for_cases

        return self._extract([path], tiling_for_cases(recipe), workers, lambda: None)

    def _extract(
        self, paths: list[Path], tiling: "Tiling | None", workers: int, progress: Callable[[], object]
    ) -> Shard:
        from dkrlvoc.datasets.images.feature_sets import open_feature_set
        from dkrlvoc.datasets.images.tile_features import extract_with_tiles

        return extract_with_tiles(paths, list(map(open_feature_set, self.features)), tiling, workers, progress)

    def examples(self, samples: "pd.DataFrame", ends: dict[str, "pd.DataFrame"]) -> Iterator[Example]:
        from dkrlvoc.datasets.images.thumbnails import examples

        return examples(samples, ends)

    @staticmethod
    def map_pictures(source: str, side: int, boxes: list[list[int]]) -> tuple[float, "Array", list["Array"]]:
        from dkrlvoc.datasets.images.large import map_pictures

        return map_pictures(source, side, boxes)

    @staticmethod
    def case_picture(source: str) -> "Array":
        from dkrlvoc.datasets.images.thumbnails import thumbnail

        return thumbnail(source, 300)

    def facts(self, cohort: "Cohort") -> "Facts":
        from dkrlvoc.datasets.images.facts import image_facts

        return image_facts(self, cohort)


@dataclass(frozen=True, kw_only=True)
class Images(ImageSource):
    kind = "images"

    label: str | None = key(TEXT)


@dataclass(frozen=True, kw_only=True)
class BreakHis(ImageSource):
    kind = "breakhis"

    magnification: int = key({"enum": [40, 100, 200, 400]}, 400)
    download: bool = key({"type": "boolean"}, False)
    download_url: str | None = key(TEXT)
    download_sha256: str | None = key(TEXT)

    def default_tasks(self, labels: list[str]) -> list[dict[str, Any]] | None:
        if labels == ["target"]:
            return None
        pairs: list[dict[str, Any]] = [{"target": one, "outlier": other} for one in BENIGN for other in MALIGNANT]
        return [*pairs, {"name": "benign_vs_malignant", "target": BENIGN, "outlier": MALIGNANT}]

    def to_extract(self, files: list[Path]) -> list[Path]:
        return [path for path in files if (name := breakhis_name(path)) and name.magnification == self.magnification]

    def must_fetch(self) -> bool:
        return self.download and is_absent(self.path)

    def samples_to_download(self) -> int:
        return 2000 if self.download else 0

    def fetch(self) -> None:
        from dkrlvoc.datasets.images.breakhis_download import download

        download(self.path, self.download_url, self.download_sha256)
