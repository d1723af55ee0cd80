"""The parts that a report is made of. They hold plain text, which the template escapes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import isnan

from PIL.Image import Image

from dkrlvoc.report import words
from dkrlvoc.report.results import Dataset, Result

# With more than this many, the parts of a section start folded.
MOST_UNFOLDED = 4
UNCALIBRATED = "†"


@dataclass
class Text:
    text: str
    # A CSS class: lead, caution or paste.
    style: str = ""


@dataclass
class Heading:
    text: str


@dataclass
class Bullets:
    items: list[str]
    style: str = ""


@dataclass
class Code:
    text: str


@dataclass
class Cell:
    text: str
    detail: str = ""
    # From 0 to 1, for a heat map.
    shade: float | None = None


@dataclass
class Table:
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    # The first columns hold words, and the others numbers.
    word_columns: int = 1
    # A header row above `columns`: titles, and how many columns each spans.
    groups: Sequence[tuple[str, int]] = ()
    strong_rows: Sequence[int] = ()

    @property
    def has_uncalibrated(self) -> bool:
        return any(isinstance(cell, Cell) and cell.text.endswith(UNCALIBRATED) for row in self.rows for cell in row)


@dataclass
class Figure:
    # Its file in figures/, without the suffix.
    name: str
    caption: str
    image: Image
    photographic: bool = False


@dataclass
class Fold:
    title: str
    blocks: list["Block"]
    unfolded: bool = False
    # Many folded parts stand side by side, to keep the page short.
    one_of_many: bool = False


Block = Text | Heading | Bullets | Code | Table | Figure | Fold


@dataclass
class Section:
    anchor: str
    title: str
    blocks: list[Block] = field(default_factory=list)


def folds(parts: Iterable[tuple[str, list[Block]]], unfold: bool = True) -> list[Block]:
    """A fold for each title that has anything to show."""
    filled = [(title, blocks) for title, blocks in parts if blocks]
    many = len(filled) > MOST_UNFOLDED
    return [Fold(title, blocks, unfold and not many, many) for title, blocks in filled]


def per_dataset(datasets: list[Dataset], build: Callable[[Dataset], list[Block]], unfold: bool = True) -> list[Block]:
    return folds(((dataset.title, build(dataset)) for dataset in datasets), unfold)


def introduced(opening: Sequence[Block], blocks: Sequence[Block]) -> list[Block]:
    """An introduction to nothing is left out."""
    return [*opening, *blocks] if blocks else []


def metric_cell(result: Result, metric: str) -> Cell:
    marked = result.uncalibrated and metric != "auroc" and not isnan(result[metric])
    return Cell(words.estimate(result, metric) + UNCALIBRATED * marked, words.interval(result, metric))


def metric_cells(result: Result) -> list[Cell]:
    return [metric_cell(result, metric) for metric in words.HEADLINE_METRICS]


def heat_cell(percent: float, detail: str = "") -> Cell:
    if isnan(percent):
        return Cell(words.MISSING, detail)
    return Cell(f"{percent:.1f}", detail, min(1, max(0, (percent - 40) / 60)))


METRIC_COLUMNS = [words.METRIC_NAMES[metric] for metric in words.HEADLINE_METRICS]
